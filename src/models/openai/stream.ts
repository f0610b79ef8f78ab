import { isObject, type JsonObject, objectOf } from "../../support/json.js";
import type { HttpClient } from "../http/client.js";
import { HttpError } from "../http/faults.js";
import type { Chunk, Request } from "../model.js";
import { CallJoiner } from "../reply/calls.js";
import { listOf, numberOf, textOf } from "../reply/fields.js";
import { assertAnsweredBy } from "./answering-model.js";
import { messagesIn } from "./events.js";
import { bodyOf } from "./request.js";

/** Servers that have refused the `reasoning_effort` that stands for on or off. The template's switch remains. */
const refusesEffort = new WeakSet<HttpClient>();

/** Streams from the OpenAI routes. `extra` holds what only one kind of server understands. */
export async function* streamOpenAi(
  client: HttpClient,
  request: Request,
  extra: JsonObject,
): AsyncGenerator<Chunk> {
  const isSwitch = request.settings.think === "on" || request.settings.think === "off";
  if (!isSwitch || !refusesEffort.has(client)) {
    try {
      return yield* chunksOf(client, request, bodyOf(request, extra));
    } catch (error) {
      if (!(isSwitch && error instanceof HttpError && error.refusedFields.includes("reasoning_effort")))
        throw error;
      refusesEffort.add(client);
    }
  }
  yield* chunksOf(client, request, bodyOf(request, { ...extra, reasoning_effort: undefined }));
}

async function* chunksOf(
  client: HttpClient,
  { input, signal }: Request,
  body: JsonObject,
): AsyncGenerator<Chunk> {
  const path = typeof input === "string" ? "/v1/completions" : "/v1/chat/completions";
  const calls = new CallJoiner();
  let ending: string | undefined;
  let model: string | undefined;
  let usage: JsonObject = {};
  let timings: JsonObject = {};

  for await (const message of messagesIn(client, client.stream(path, { body, signal }))) {
    const event = client.message(message);
    const answering = textOf(event.model) ?? model;
    if (answering && answering !== model && typeof body.model === "string")
      await assertAnsweredBy(client, body.model, answering);
    model = answering;
    const [choice = {}] = listOf(event.choices);
    const delta = objectOf(choice.delta ?? choice.message);
    const reasoning = textOf(delta.reasoning_content) ?? textOf(delta.reasoning);
    if (reasoning) yield { type: "reasoning", text: reasoning };
    for (const part of partsOf(delta.content || choice.text, "answer")) yield part;
    if (listOf(delta.tool_calls).length > 0) {
      calls.add(delta.tool_calls);
      yield { type: "activity" };
    }
    ending = textOf(choice.finish_reason) ?? ending;
    if (isObject(event.usage)) usage = event.usage;
    if (isObject(event.timings)) timings = event.timings;
  }

  if (!ending) throw client.endedEarly();
  const reason = client.endingOf(ending);
  for (const call of calls.calls()) yield { type: "tool_call", call };
  yield {
    type: "finish",
    reason,
    promptTokens: numberOf(usage.prompt_tokens) ?? null,
    outputTokens: numberOf(usage.completion_tokens) ?? null,
    generatingMs: numberOf(timings.predicted_ms),
  };
}

/** Content is text or a list of parts. A part of type `thinking` holds either again. */
function partsOf(content: unknown, type: "answer" | "reasoning"): Chunk[] {
  if (typeof content === "string") return content === "" ? [] : [{ type, text: content }];
  return listOf(content).flatMap((part) => {
    const isThought = /^(thinking|reasoning)/.test(textOf(part.type) ?? "");
    if (isThought && type === "answer") return partsOf(part.thinking ?? part.text, "reasoning");
    return typeof part.text === "string" ? partsOf(part.text, type) : [];
  });
}
