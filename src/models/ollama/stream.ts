import { z } from "zod";
import type { JsonObject } from "../../support/json.js";
import { splitLines } from "../../support/lines.js";
import type { HttpClient } from "../http/client.js";
import { type Chunk, type Finish, ModelError } from "../model.js";

const lineSchema = z.object({
  response: z.string().optional(),
  thinking: z.string().optional(),
  message: z
    .object({
      content: z.string().optional(),
      thinking: z.string().optional(),
      tool_calls: z
        .array(z.object({ function: z.object({ name: z.string(), arguments: z.unknown() }) }))
        .nullish(),
    })
    .optional(),
  done: z.boolean(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().optional(),
  eval_count: z.number().optional(),
  load_duration: z.number().optional(),
});

/** After this many identical chunks Ollama ends the reply, with no error and no final message. */
const LOOP_CUT_OFF = 30;
const LOOPED: Finish = { type: "finish", reason: "repetition", promptTokens: null, outputTokens: null };

export async function* streamOllama(
  client: HttpClient,
  path: string,
  body: JsonObject,
  signal: AbortSignal | undefined,
): AsyncGenerator<Chunk> {
  let calledTool = false;
  let last = { text: "", times: 0 };

  try {
    for await (const text of splitLines(client.stream(path, { body, signal }))) {
      if (text.trim() === "") continue;
      const line = client.parse(text, lineSchema);
      const reasoning = line.message?.thinking ?? line.thinking ?? "";
      const answer = line.message?.content ?? line.response ?? "";
      if (reasoning) yield { type: "reasoning", text: reasoning };
      if (answer) yield { type: "answer", text: answer };
      for (const { function: call } of line.message?.tool_calls ?? []) {
        calledTool = true;
        yield { type: "tool_call", call: { name: call.name, arguments: call.arguments ?? {} } };
      }
      if (line.done) return yield finishOf(line, calledTool);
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

function finishOf(line: z.infer<typeof lineSchema>, calledTool: boolean): Finish {
  const stopped = calledTool ? "tool_calls" : "stop";
  return {
    type: "finish",
    reason: line.done_reason === "length" ? "length" : stopped,
    promptTokens: line.prompt_eval_count ?? null,
    outputTokens: line.eval_count ?? null,
    loadMs: (line.load_duration ?? 0) / 1e6,
  };
}
