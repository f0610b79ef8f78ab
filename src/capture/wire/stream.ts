import { createParser } from "eventsource-parser";
import { CallJoiner } from "../../models/reply/calls.js";
import { isObject, type JsonObject } from "../../support/json.js";
import { decoded, firstText, listIn, objectAt, objectsIn } from "../values.js";

const SERVER_SENT = /^\s*(:[^\r\n]*[\r\n]\s*)*(data: ?\{|event: ?\w+\s+data:)/;
const DONE = { done: true };

/** The events of a stored stream: server-sent, a JSON object on each line, or a list. Undefined for anything else. */
export function eventsIn(value: unknown): JsonObject[] | undefined {
  if (typeof value === "string" && SERVER_SENT.test(value.slice(0, 2000))) {
    const events: unknown[] = [];
    const parser = createParser({
      onEvent: ({ data }) => events.push(data === "[DONE]" ? DONE : decoded(data)),
    });
    parser.feed(`${value.trimStart()}\n\n`);
    return events.filter(isObject);
  }
  const items =
    typeof value === "string" && value.startsWith("{") ? value.split("\n").map(decoded) : [value].flat();
  const [first] = items;
  const isEvent =
    isObject(first) && (first.done === false || objectsIn(first.choices)[0]?.delta !== undefined);
  return isEvent ? items.filter(isObject) : undefined;
}

/** The response that the same request would have had without a stream. Undefined if the stream was cut off. */
export function joinStream(events: readonly JsonObject[]): JsonObject | undefined {
  const failure = events.find(({ error }) => error);
  if (failure) return failure;
  const completed = events.find(({ type }) => type === "response.completed");
  if (completed) return objectAt(completed.response);

  const joiner = new CallJoiner();
  const wholeCalls: unknown[] = [];
  const summary: JsonObject = {};
  let [content, isFinished] = ["", false];
  for (const event of events) {
    const choice = objectsIn(event.choices).find(({ index }) => !index) ?? {};
    const delta = objectAt(choice.delta ?? event.delta);
    const [message, block] = [objectAt(event.message), objectAt(event.content_block)];
    content += firstText(delta.content, delta.text, message.content, event.response) ?? "";
    for (const call of listIn(message.tool_calls)) wholeCalls.push(call);
    joiner.add(delta.tool_calls);
    if (block.type === "tool_use" || delta.partial_json)
      joiner.add([{ index: event.index, function: { name: block.name, arguments: delta.partial_json } }]);
    summary.done_reason = firstText(
      event.done_reason,
      choice.finish_reason,
      delta.stop_reason,
      summary.done_reason,
    );
    isFinished ||= Boolean(event.done || choice.finish_reason || delta.stop_reason);
    for (const key of ["model", "usage", "prompt_eval_count"]) summary[key] = event[key] ?? summary[key];
  }
  if (!isFinished) return undefined;
  return { ...summary, message: { content, tool_calls: [...wholeCalls, ...joiner.calls()] } };
}
