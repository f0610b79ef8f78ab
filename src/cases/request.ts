import type { Message } from "../models/message.js";
import type { Request } from "../models/model.js";
import type { Settings } from "../models/settings.js";
import type { Case } from "./case.js";
import { demandObjects } from "./json-schema.js";

/** Part of every retrieval case's prompt hash: rewording it makes all of them drift. */
const DOCUMENTS_INSTRUCTION =
  "Answer using only the documents below. Cite each document that you use by its name, in square brackets. " +
  'If the documents do not hold the answer, reply "The documents do not say."';

export function messagesOf({ system, messages = [], prompt, documents = [] }: Case): Message[] {
  const turns: Message[] = [
    ...(system === undefined ? [] : [{ role: "system" as const, content: system }]),
    ...messages,
    ...(prompt === undefined ? [] : [{ role: "user" as const, content: prompt }]),
  ];
  if (documents.length === 0) return turns;
  const sources = documents.map(({ name, text }) => `<document name="${name}">\n${text}\n</document>`);
  const content = [DOCUMENTS_INSTRUCTION, ...sources, `Question: ${turns.at(-1)?.content}`].join("\n\n");
  return turns.with(-1, { role: "user", content });
}

export function formatOf({ response_format: format, json_schema = {} }: Case): Request["format"] {
  if (format === undefined || format === "json") return format;
  return demandObjects(format === "schema" ? json_schema : format);
}

export function requestOf(testCase: Case, settings: Settings): Request {
  return {
    input: messagesOf(testCase),
    settings: { ...settings, ...testCase.settings },
    tools: testCase.tools?.length ? testCase.tools : undefined,
    format: formatOf(testCase),
  };
}

/** Everything that the user gave the model, without swapgate's own instruction. */
export function sourceOf({ system, messages = [], prompt, documents = [] }: Case): string {
  const parts = [system, ...messages.map(({ content }) => content), prompt];
  return [...parts, ...documents.flatMap(({ name, text }) => [name, text])].join("\n\n");
}
