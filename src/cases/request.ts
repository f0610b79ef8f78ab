import type { Message } from "../models/message.js";
import type { Request, Tool } from "../models/model.js";
import type { Settings } from "../models/settings.js";
import { defined } from "../support/collections.js";
import { stringifyJson } from "../support/json.js";
import type { Case, FollowUp } from "./case.js";
import type { Turn } from "./history.js";
import { loadImage } from "./images.js";
import { layOut } from "./layout.js";
import { demandObjects } from "./schema-dialects.js";

/** The turns before the model's first reply. Documents and `images` join the last turn of the user. */
export function messagesOf(testCase: Case): Turn[] {
  const { system, messages = [], prompt, images = [] } = testCase;
  const turns: Turn[] = [
    ...(system === undefined ? [] : [{ role: "system" as const, content: system }]),
    ...messages,
    ...(prompt === undefined ? [] : [{ role: "user" as const, content: prompt }]),
  ];
  const question = turns.findLastIndex(({ role }) => role === "user");
  return withDocuments(turns, question, testCase).map((turn, index) =>
    index === question && images.length > 0 ? { ...turn, images: [...(turn.images ?? []), ...images] } : turn,
  );
}

function withDocuments(turns: Turn[], question: number, testCase: Case): Turn[] {
  const { documents = [], documents_layout: layout = {}, cite_by } = testCase;
  if (documents.length === 0 || layout === "none") return turns;
  const target = layout.role === "system" ? 0 : question;
  return turns.map((turn, index) =>
    index === target
      ? { ...turn, content: layOut(turn.content, documents, layout, cite_by === "number") }
      : turn,
  );
}

/** What the user last asked, without the documents. */
export function questionOf({ prompt, messages }: Case): string {
  return prompt ?? messages?.findLast(({ role }) => role === "user")?.content ?? "";
}

export function turnOf({ prompt, images }: FollowUp): Turn {
  return { role: "user", content: prompt, ...defined({ images }) };
}

/** A turn as it is sent, with the bytes of its images. */
export function messageOf({ images, ...turn }: Turn): Message {
  return images ? { ...turn, images: images.map(loadImage) } : turn;
}

export function formatOf({ response_format: format, json_schema = {} }: Case): Request["format"] {
  if (format === undefined || format === "json") return format;
  return demandObjects(format === "schema" ? json_schema : format);
}

/** The tools as the model sees them, without their results. */
export function toolsOf({ tools = [] }: Case): Tool[] {
  return tools.map(({ results, ...definition }) => definition);
}

/** What every request of a case has in common. */
export function optionsOf(testCase: Case, settings: Settings): Omit<Request, "input"> {
  return {
    settings: { ...settings, ...testCase.settings },
    tools: testCase.tools?.length ? toolsOf(testCase) : undefined,
    format: formatOf(testCase),
  };
}

/** A case's first request. */
export function requestOf(testCase: Case, settings: Settings): Request & { input: Message[] } {
  return { input: messagesOf(testCase).map(messageOf), ...optionsOf(testCase, settings) };
}

/** Everything that the user gave the model, without swapgate's own instruction. */
export function sourceOf({ system, messages = [], prompt, documents = [], documents_layout }: Case): string {
  const turns = messages.flatMap(({ content, tool_calls = [] }) => [
    content,
    ...tool_calls.map((call) => stringifyJson(call.arguments)),
  ]);
  const wording = typeof documents_layout === "object" ? [documents_layout.all, documents_layout.each] : [];
  const sources = documents.flatMap(({ name, text }) => [name, text]);
  return [system, ...turns, prompt, ...sources, ...wording].join("\n\n");
}
