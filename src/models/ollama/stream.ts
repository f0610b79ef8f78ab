import { type JsonObject, objectOf } from "../../support/json.js";
import { numberedLines } from "../../support/lines.js";
import type { HttpClient } from "../http/client.js";
import { type Chunk, type Finish, ModelError } from "../model.js";
import { wholeCalls } from "../reply/calls.js";
import { numberOf, textOf } from "../reply/fields.js";

/** After this many identical chunks Ollama ends the reply, with no error and no final message. */
const LOOP_CUT_OFF = 30;
const LOOPED: Finish = { type: "finish", reason: "repetition", promptTokens: null, outputTokens: null };

export async function* streamOllama(
  client: HttpClient,
  path: string,
  body: JsonObject,
  signal: AbortSignal | undefined,
): AsyncGenerator<Chunk> {
  let last = { text: "", times: 0 };

  try {
    for await (const { text } of numberedLines(client.stream(path, { body, signal }))) {
      const line = client.message(text);
      const message = objectOf(line.message);
      const reasoning = textOf(message.thinking ?? line.thinking) ?? "";
      const answer = textOf(message.content ?? line.response) ?? "";
      if (reasoning) yield { type: "reasoning", text: reasoning };
      if (answer) yield { type: "answer", text: answer };
      for (const call of wholeCalls(message.tool_calls)) yield { type: "tool_call", call };
      if (line.done === true) return yield finishOf(client, line);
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

function finishOf(client: HttpClient, line: JsonObject): Finish {
  const outputTokens = numberOf(line.eval_count) ?? null;
  // Early versions give no reason, but they count the tokens of a reply that came to its end.
  const ending = line.done_reason ?? (outputTokens ? "stop" : "");
  return {
    type: "finish",
    reason: client.endingOf(textOf(ending) ?? ""),
    promptTokens: numberOf(line.prompt_eval_count) ?? null,
    outputTokens,
    loadMs: milliseconds(line.load_duration),
    generatingMs: milliseconds(line.eval_duration),
  };
}

function milliseconds(nanoseconds: unknown): number | undefined {
  return typeof nanoseconds === "number" ? nanoseconds / 1e6 : undefined;
}
