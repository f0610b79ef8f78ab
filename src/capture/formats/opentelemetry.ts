import { groupBy } from "../../support/collections.js";
import { isObject, type JsonObject } from "../../support/json.js";
import { FAILED, type Format, type Found, Skip } from "../exchange.js";
import { asText, decoded, listIn, objectAt, objectsIn } from "../values.js";
import { answersIn } from "../wire/reply.js";
import { NO_CHAT, requestOf } from "../wire/request.js";

export const MESSAGE_EVENT = /^gen_ai\.(?:(system|user|assistant|tool)\.message|choice)$/;

/** A span. The lists of `resourceSpans` or `batches` around it are opened by the file's reader. */
export const openTelemetry: Format = {
  name: "opentelemetry",
  recognises: (record) => "spanId" in record || "span_id" in record || "span_id" in objectAt(record.context),
  read: readSpan,
};

export function readSpan(span: JsonObject): Found[] {
  const flat = attributesOf(span.attributes);
  for (const event of objectsIn(span.events)) Object.assign(flat, attributesOf(event.attributes));
  const under = (prefix: string): unknown => decoded(flat[prefix]) ?? nested(flat, prefix);
  const first = (...prefixes: string[]): unknown => prefixes.map(under).find((value) => value !== undefined);

  const model = flat["gen_ai.response.model"] ?? flat["gen_ai.request.model"] ?? flat["llm.model_name"];
  if (/embed/i.test(asText(flat["gen_ai.operation.name"] ?? flat["llm.request.type"]))) throw NO_CHAT;
  const logged = messagesInEvents(span);
  const input =
    first("gen_ai.input.messages", "gen_ai.prompt", "llm.input_messages", "ai.prompt.messages") ??
    logged.input;
  if (!input)
    throw new Skip(model ? "the trace does not hold the prompt" : "a span that is no call of a model");
  if (/^2$|ERROR/.test(asText(objectAt(span.status).code ?? objectAt(span.status).status_code))) throw FAILED;

  const tools = first("gen_ai.tool.definitions", "llm.request.functions", "llm.tools", "ai.prompt.tools");
  const request = requestOf({
    ...objectAt(flat["llm.invocation_parameters"]),
    ...objectAt(nested(flat, "gen_ai.request")),
    ...(flat["gen_ai.output.type"] === "json" && { format: "json" }),
    ...(tools !== undefined && {
      tools: listIn(tools).map((tool) => objectAt(objectAt(tool).json_schema ?? tool)),
    }),
    system: under("gen_ai.system_instructions"),
    messages: [objectAt(input).messages ?? input].flat().map((turn) => asMessage(turn, "user")),
  });
  const output = first("gen_ai.output.messages", "gen_ai.completion", "llm.output_messages") ?? logged.output;
  const reply = Array.isArray(output)
    ? output.slice(0, 1).map((turn) => asMessage(turn, "assistant"))
    : output;
  return [{ request, answers: answersIn(reply ?? flat["ai.response.text"], model) }];
}

/** The dialect with one event for each message, whose body is the event's attributes or JSON in one of them. */
function messagesInEvents(span: JsonObject): { input?: JsonObject[]; output?: JsonObject[] } {
  const messages: ReturnType<typeof messagesInEvents> = {};
  for (const event of objectsIn(span.events)) {
    const [name, role] = MESSAGE_EVENT.exec(asText(event.name)) ?? [];
    if (!name) continue;
    const attributes = attributesOf(event.attributes);
    const body = bodyIn(
      attributes["gen_ai.event.content"] ?? attributes,
      role ? ["content", "tool_calls"] : ["message"],
    );
    const message = role ? body : bodyIn(body.message ?? body, ["content", "tool_calls"]);
    const parts = objectsIn(message.content);
    const isParts = parts.length > 0 && parts.every(isUntypedPart);
    const side = role ? "input" : "output";
    messages[side] ??= [];
    messages[side].push({
      ...message,
      role: role ?? "assistant",
      content: isParts ? parts : message.content,
    });
  }
  return messages;
}

/** JSON text without any of these keys is what the user or the model wrote. */
function bodyIn(value: unknown, keys: string[]): JsonObject {
  const body = objectAt(value);
  return isObject(value) || keys.some((key) => key in body) ? body : { content: value };
}

/** Bedrock names a part's type by its only key. */
function isUntypedPart(part: JsonObject): boolean {
  return /^(text|toolUse|toolResult)$/.test(Object.keys(part).join());
}

/** Numbered attributes may lack the role, and hold a list of parts as JSON text or under `contents`. */
function asMessage(turn: unknown, role: string): unknown {
  if (!isObject(turn)) return turn;
  const parts = objectsIn(turn.content);
  const isParts =
    parts.length > 0 && parts.every(({ type }) => /^(text|image|tool_|input_|output_)/.test(asText(type)));
  return { role, ...turn, content: turn.contents ?? (isParts ? parts : turn.content) };
}

export function attributesOf(attributes: unknown): JsonObject {
  if (isObject(attributes)) return { ...attributes };
  return Object.fromEntries(objectsIn(attributes).map(({ key, value }) => [asText(key), plainValue(value)]));
}

/** OTLP wraps each value in an object that names its type. */
export function plainValue(value: unknown): unknown {
  if (!isObject(value)) return value;
  if (value.arrayValue) return listIn(objectAt(value.arrayValue).values).map(plainValue);
  return value.kvlistValue ? attributesOf(objectAt(value.kvlistValue).values) : Object.values(value)[0];
}

/** OpenInference repeats the name of a list in each of its items. */
const FILLER_KEYS = new Set(["message", "message_content", "tool_call", "tool"]);
const DEEPEST_KEY = 12;

/** Turns `prefix.0.role` and its like into the lists and objects that they stand for. */
function nested(flat: JsonObject, prefix: string): unknown {
  const entries = Object.entries(flat)
    .filter(([key]) => key.startsWith(`${prefix}.`))
    .map(([key, value]) => ({
      keys: key
        .slice(prefix.length + 1)
        .split(".", DEEPEST_KEY)
        .filter((one) => !FILLER_KEYS.has(one)),
      value,
    }));
  return entries.length > 0 ? assemble(entries, 0) : undefined;
}

function assemble(entries: { keys: string[]; value: unknown }[], depth: number): unknown {
  const leaf = entries.find(({ keys }) => keys.length === depth);
  if (leaf) return leaf.value;
  const members = [...groupBy(entries, ({ keys }) => keys[depth] ?? "")].map(
    ([key, inner]) => [key, assemble(inner, depth + 1)] as const,
  );
  const numbered = members.filter(([key]) => /^\d+$/.test(key)).sort(([a], [b]) => Number(a) - Number(b));
  return numbered.length > 0 ? numbered.map(([, value]) => value) : Object.fromEntries(members);
}
