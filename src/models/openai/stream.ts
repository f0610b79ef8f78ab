import { createParser } from "eventsource-parser";
import { z } from "zod";
import { type JsonObject, parseJson } from "../../support/json.js";
import type { HttpClient } from "../http/client.js";
import { type Chunk, type Finish, ModelError, type Request } from "../model.js";
import { openAiMessages } from "./messages.js";

const text = z.string().nullish();

const eventSchema = z.object({
  choices: z.array(
    z.object({
      text,
      finish_reason: text,
      delta: z
        .object({
          content: text,
          reasoning: text,
          reasoning_content: text,
          tool_calls: z
            .array(
              z.object({
                index: z.int().optional(),
                function: z.object({ name: text, arguments: text }).nullish(),
              }),
            )
            .nullish(),
        })
        .nullish(),
    }),
  ),
  usage: z.object({ prompt_tokens: z.number().nullish(), completion_tokens: z.number().nullish() }).nullish(),
});

type StreamEvent = z.infer<typeof eventSchema>;

/** Streams from the OpenAI routes. `extra` holds what only one kind of server understands. */
export async function* streamOpenAi(
  client: HttpClient,
  request: Request,
  extra: JsonObject,
): AsyncGenerator<Chunk> {
  const path = typeof request.input === "string" ? "/v1/completions" : "/v1/chat/completions";
  const calls = new Map<number, { name: string; json: string }>();
  let reason: string | undefined;
  let usage: StreamEvent["usage"];

  for await (const event of events(client, path, { ...bodyOf(request), ...extra }, request.signal)) {
    const [choice] = event.choices;
    const reasoning = choice?.delta?.reasoning_content || choice?.delta?.reasoning;
    const answer = choice?.delta?.content || choice?.text;
    if (reasoning) yield { type: "reasoning", text: reasoning };
    if (answer) yield { type: "answer", text: answer };
    for (const { index = calls.size, function: part } of choice?.delta?.tool_calls ?? []) {
      const call = calls.get(index);
      calls.set(index, {
        name: call?.name || (part?.name ?? ""),
        json: (call?.json ?? "") + (part?.arguments ?? ""),
      });
      yield { type: "activity" };
    }
    reason = choice?.finish_reason || reason;
    usage = event.usage ?? usage;
  }

  if (!reason) throw client.endedEarly();
  for (const { name, json } of calls.values()) {
    yield { type: "tool_call", call: { name, arguments: parseJson(json || "{}") ?? json } };
  }
  yield {
    type: "finish",
    reason: finishReason(reason, client.host),
    promptTokens: usage?.prompt_tokens ?? null,
    outputTokens: usage?.completion_tokens ?? null,
  };
}

export function templateOptions({ think }: Request["settings"]): JsonObject | undefined {
  return think === "default" ? undefined : { enable_thinking: think === "on" };
}

function bodyOf({ input, settings, tools, format }: Request): JsonObject {
  return {
    ...(typeof input === "string" ? { prompt: input } : { messages: openAiMessages(input) }),
    stream: true,
    stream_options: { include_usage: true },
    temperature: settings.temperature,
    seed: settings.seed,
    top_p: settings.top_p,
    top_k: settings.top_k,
    min_p: 0,
    repeat_penalty: settings.repeat_penalty,
    max_tokens: settings.max_tokens,
    stop: settings.stop.length > 0 ? settings.stop : undefined,
    chat_template_kwargs: templateOptions(settings),
    tools: tools?.map((tool) => ({ type: "function", function: tool })),
    // llama-server ignores `json_object`, and LM Studio refuses it; both honour a schema.
    response_format: format && {
      type: "json_schema",
      json_schema: { name: "answer", schema: format === "json" ? { type: "object" } : format },
    },
  };
}

async function* events(
  client: HttpClient,
  path: string,
  body: JsonObject,
  signal: AbortSignal | undefined,
): AsyncGenerator<StreamEvent> {
  const messages: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => messages.push(data) });
  let beforeAnyEvent: string | null = "";
  for await (const piece of client.stream(path, { body, signal })) {
    parser.feed(piece);
    beforeAnyEvent = messages.length > 0 || beforeAnyEvent === null ? null : beforeAnyEvent + piece;
    for (const data of messages.splice(0)) {
      if (data === "[DONE]") return;
      yield client.parse(data, eventSchema);
    }
  }
  if (beforeAnyEvent) throw client.unexpected(beforeAnyEvent);
}

function finishReason(reason: string, host: string): Finish["reason"] {
  if (reason === "length" || reason === "tool_calls" || reason === "repetition") return reason;
  if (!["abort", "error", "content_filter"].includes(reason)) return "stop";
  throw new ModelError(
    "broken_stream",
    `${host} ended the reply with "${reason}".`,
    "Look at the server's log.",
  );
}
