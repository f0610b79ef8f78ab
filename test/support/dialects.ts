// The messages of real servers (Ollama 0.24.0, llama-server b9222), replayed with other words in them.
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const recorded = (name) =>
  JSON.parse(readFileSync(join(import.meta.dirname, `../fixtures/recorded/${name}.json`), "utf8"));

const ollama = recorded("ollama");
const llama = recorded("llama-server");
const words = (text = "") => text.match(/\s*\S+|\s+/g) ?? [];
const outputTokens = (reply) => reply.tokens ?? words(reply.reasoning).length + words(reply.text).length + 1;

/** The pieces of one reply: a piece for each word, then the end. */
export function ollamaStream(reply, isRaw) {
  const [chunk, , last] = isRaw ? ollama.generate : ollama.chat;
  const line = (fields) =>
    isRaw
      ? { ...chunk, response: fields.content ?? "" }
      : { ...chunk, message: { ...chunk.message, content: "", ...fields } };
  return [
    ...words(reply.reasoning).map((thinking) => line({ thinking })),
    ...words(reply.text).map((content) => line({ content })),
    ...(reply.calls ?? []).map((call) => line({ tool_calls: [{ function: call }] })),
    {
      ...last,
      done_reason: reply.finish ?? "stop",
      eval_count: outputTokens(reply),
      prompt_eval_count: reply.promptTokens ?? last.prompt_eval_count,
      load_duration: (reply.loadMs ?? 1) * 1e6,
    },
  ].map((message) => `${JSON.stringify(message)}\n`);
}

export function openAiStream(reply, isRaw) {
  const [, chunk, , , counts] = llama.chat;
  const event = (delta, finish_reason = null) =>
    isRaw
      ? { ...llama.completion[0], choices: [{ index: 0, text: delta.content ?? "", finish_reason }] }
      : { ...chunk, choices: [{ index: 0, delta, finish_reason }] };
  const callParts = (reply.calls ?? []).flatMap((call, index) =>
    [
      { name: call.name },
      ...JSON.stringify(call.arguments)
        .match(/.{1,5}/gs)
        .map((part) => ({ arguments: part })),
    ].map((part) => event({ tool_calls: [{ index, function: part }] })),
  );
  const pieces = [
    ...words(reply.reasoning).map((reasoning_content) => event({ reasoning_content })),
    ...words(reply.text).map((content) => event({ content })),
    ...callParts,
  ];
  const usage = {
    completion_tokens: outputTokens(reply),
    prompt_tokens: reply.promptTokens ?? counts.usage.prompt_tokens,
  };
  const end = [event({}, reply.finish ?? (reply.calls ? "tool_calls" : "stop")), { ...counts, usage }];
  const frame = (message) => `data: ${JSON.stringify(message)}\n\n`;
  return [...pieces.map(frame), `${end.map(frame).join("")}data: [DONE]\n\n`];
}
