import { z } from "zod";
import type { JsonObject } from "../../support/json.js";
import { splitLines } from "../../support/lines.js";
import type { HttpClient } from "../http/client.js";
import { type Chunk, type Finish, ModelError } from "../model.js";
import { parseMessage, wholeCalls } from "../reply/calls.js";
import { optional } from "../reply/fields.js";

const text = optional(z.string());
const number = optional(z.number());

const lineSchema = z.object({
  response: z.string().nullish(),
  thinking: text,
  message: z
    .object({ content: z.string().nullish(), thinking: text, tool_calls: z.array(z.unknown()).nullish() })
    .nullish(),
  done: optional(z.boolean()),
  done_reason: text,
  prompt_eval_count: number,
  eval_count: number,
  eval_duration: number,
  load_duration: number,
});

/** After this many identical chunks Ollama ends the reply, with no error and no final message. */
const LOOP_CUT_OFF = 30;
const LOOPED: Finish = { type: "finish", reason: "repetition", promptTokens: null, outputTokens: null };
const NANOSECONDS_IN_A_MS = 1e6;

export async function* streamOllama(
  client: HttpClient,
  path: string,
  body: JsonObject,
  signal: AbortSignal | undefined,
): AsyncGenerator<Chunk> {
  let last = { text: "", times: 0 };

  try {
    for await (const text of splitLines(withoutBlankLines(client.stream(path, { body, signal })))) {
      if (text.trim() === "") continue;
      const line = client.parse(text, lineSchema, parseMessage);
      const reasoning = line.message?.thinking ?? line.thinking ?? "";
      const answer = line.message?.content ?? line.response ?? "";
      if (reasoning) yield { type: "reasoning", text: reasoning };
      if (answer) yield { type: "answer", text: answer };
      for (const call of wholeCalls(line.message?.tool_calls ?? [])) yield { type: "tool_call", call };
      if (line.done) return yield finishOf(client, line);
      if (reasoning + answer === "") continue;
      const token = (reasoning + answer).trim();
      last = { text: token, times: token === last.text ? last.times + 1 : 1 };
    }
  } catch (error) {
    if (!(error instanceof ModelError && error.message.includes("token repeat limit"))) throw error;
    return yield LOOPED;
  }

  if (last.times < LOOP_CUT_OFF) throw client.endedEarly();
  yield LOOPED;
}

/** No limit counts blank lines, so a flood of them must cost no more than its bytes. */
async function* withoutBlankLines(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const piece of pieces) yield piece.replace(/\n\s+/g, "\n");
}

function finishOf(client: HttpClient, line: z.infer<typeof lineSchema>): Finish {
  // Early versions give no reason, but they count the tokens of a reply that came to its end.
  const ending = line.done_reason ?? (line.eval_count ? "stop" : "");
  return {
    type: "finish",
    reason: client.endingOf(ending),
    promptTokens: line.prompt_eval_count ?? null,
    outputTokens: line.eval_count ?? null,
    loadMs: (line.load_duration ?? 0) / NANOSECONDS_IN_A_MS,
    generatingMs: line.eval_duration && line.eval_duration / NANOSECONDS_IN_A_MS,
  };
}
