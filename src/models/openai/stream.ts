import { z } from "zod";
import { isObject, type JsonObject } from "../../support/json.js";
import type { HttpClient } from "../http/client.js";
import { HttpError } from "../http/faults.js";
import type { Chunk, Request } from "../model.js";
import { CallJoiner, parseMessage } from "../reply/calls.js";
import { optional } from "../reply/fields.js";
import { assertAnsweredBy } from "./answering-model.js";
import { messagesIn } from "./events.js";
import { bodyOf } from "./request.js";

export { templateOptions } from "../settings.js";

const text = optional(z.string());
const number = optional(z.number());

const deltaSchema = z.object({
  content: z.union([z.string(), z.array(z.unknown())]).nullish(),
  reasoning: text,
  reasoning_content: text,
  tool_calls: z.array(z.unknown()).nullish(),
});

const eventSchema = z.object({
  model: text,
  choices: z
    .array(
      z.object({ text, finish_reason: text, delta: deltaSchema.nullish(), message: deltaSchema.nullish() }),
    )
    .nullish(),
  usage: optional(z.object({ prompt_tokens: number, completion_tokens: number })),
  timings: optional(z.object({ predicted_ms: number })),
});

type StreamEvent = z.infer<typeof eventSchema>;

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
  let { model, usage, timings }: StreamEvent = {};

  for await (const message of messagesIn(client, client.stream(path, { body, signal }))) {
    const event = client.parse(message, eventSchema, parseMessage);
    if (event.model && event.model !== model && typeof body.model === "string")
      await assertAnsweredBy(client, body.model, event.model);
    const choice = event.choices?.[0];
    const delta = choice?.delta ?? choice?.message;
    const reasoning = delta?.reasoning_content || delta?.reasoning;
    if (reasoning) yield { type: "reasoning", text: reasoning };
    yield* partsOf(delta?.content || choice?.text, "answer");
    if (delta?.tool_calls?.length) {
      calls.add(delta.tool_calls);
      yield { type: "activity" };
    }
    ending = choice?.finish_reason || ending;
    model = event.model ?? model;
    usage = event.usage ?? usage;
    timings = event.timings ?? timings;
  }

  if (!ending) throw client.endedEarly();
  const reason = client.endingOf(ending);
  for (const call of calls.calls()) yield { type: "tool_call", call };
  yield {
    type: "finish",
    reason,
    promptTokens: usage?.prompt_tokens ?? null,
    outputTokens: usage?.completion_tokens ?? null,
    generatingMs: timings?.predicted_ms,
  };
}

/** Content is text or a list of parts. A part of type `thinking` holds either again. */
function partsOf(content: unknown, type: "answer" | "reasoning"): Chunk[] {
  if (typeof content === "string") return content === "" ? [] : [{ type, text: content }];
  return (Array.isArray(content) ? content.filter(isObject) : []).flatMap((part) => {
    const isThought = /^(thinking|reasoning)/.test(String(part.type));
    if (isThought && type === "answer") return partsOf(part.thinking ?? part.text, "reasoning");
    return typeof part.text === "string" ? partsOf(part.text, type) : [];
  });
}
