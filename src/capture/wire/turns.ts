import { newCallId } from "../../cases/history.js";
import { openCalls } from "../../cases/open-calls.js";
import type { Message, ToolCall } from "../../models/message.js";
import { isObject, type JsonObject } from "../../support/json.js";
import { Skip } from "../exchange.js";
import { asText, listIn, objectAt } from "../values.js";
import { callOf, contentOf, imageOf, resultOf, type ToolResult } from "./content.js";

/** A tool turn may name its tool where it has no id. */
export type Turn = Message & { tool_name?: string };

const ROLES = new Map<string, Message["role"]>([
  ...["system", "developer"].map((name) => [name, "system"] as const),
  ...["user", "human"].map((name) => [name, "user"] as const),
  ...["assistant", "ai", "model"].map((name) => [name, "assistant"] as const),
  ...["tool", "function"].map((name) => [name, "tool"] as const),
]);

/** Reads a conversation in any common dialect. Reasoning is left out, as clients leave it out of a history. */
export function turnsOf(items: readonly unknown[]): Turn[] {
  const turns: Turn[] = [];
  for (const item of items) {
    for (const turn of turnsOfItem(isObject(item) ? item : { role: "user", content: item })) {
      const last = turns.at(-1);
      // The Responses API, and some clients, give the text and each call of one reply a turn of its own.
      if (turn.tool_calls && !turn.content && last?.role === "assistant") {
        last.tool_calls ??= [];
        for (const call of turn.tool_calls) last.tool_calls.push(call);
      } else turns.push(turn);
    }
  }
  return turns;
}

function turnsOfItem(item: JsonObject): Turn[] {
  if (item.type === "reasoning") return [];
  if (item.type === "function_call") return [{ role: "assistant", content: "", tool_calls: [callOf(item)] }];
  if (item.type === "function_call_output") return [toolTurn(resultOf(item))];
  const role = ROLES.get(asText(item.role ?? item.type).toLowerCase());
  if (!role) throw new Skip("it has a turn of an unknown kind");
  const parts = item.parts ?? item.content;
  const holdsResults = (part: unknown): boolean =>
    isObject(part) && /^tool[-_](result|call_response)$/.test(asText(part.type));
  if (role === "tool" && !item.parts && ![parts].flat().some(holdsResults)) return [toolTurn(resultOf(item))];

  const { texts, images, calls, results } = contentOf(parts);
  const extra = objectAt(item.additional_kwargs);
  const listed = [item.tool_calls, item.toolCalls, extra.tool_calls].map(listIn).find((list) => list.length);
  const single = item.function_call ?? extra.function_call;
  const turn: Turn = { role, content: texts.join("\n") };
  const allImages = [...images, ...listIn(item.images).map(imageOf)];
  const allCalls = listed?.map(callOf) ?? (single ? [callOf(single)] : calls);
  if (role === "user" && allImages.length > 0) turn.images = allImages;
  if (role === "assistant" && allCalls.length > 0) turn.tool_calls = allCalls;
  const isOnlyResults = results.length > 0 && !turn.content && !turn.images && !turn.tool_calls;
  return [...results.map(toolTurn), ...(isOnlyResults ? [] : [turn])];
}

export function toolTurn({ id, name, content }: ToolResult): Turn {
  return { role: "tool", content, tool_call_id: id, tool_name: name };
}

/**
 * Gives each call an id of its own and each result that of its call: found by id, then name, then position.
 * The ids are new, since logs repeat them or have none, and equal requests would differ in them.
 */
export function withPairedCalls(turns: readonly Turn[]): Message[] {
  let open = openCalls<ToolCall & { newId: string }>([]);
  const taken = new Set<string>();
  const messages = turns.map((turn): Message => {
    if (turn.role === "tool") {
      const call = open.takeById(turn.tool_call_id) ?? open.takeByName(turn.tool_name) ?? open.takeNext();
      if (!call) throw new Skip("it has a tool's result without the call");
      return { role: "tool", content: turn.content, tool_call_id: call.newId };
    }
    if (open.left.size > 0) throw CALL_UNANSWERED;
    if (!turn.tool_calls) return turn;
    const calls = turn.tool_calls.map((call) => ({ ...call, newId: newCallId(taken) }));
    open = openCalls(calls);
    return { ...turn, tool_calls: calls.map(({ newId, ...call }) => ({ ...call, id: newId })) };
  });
  if (open.left.size > 0) throw CALL_UNANSWERED;
  return messages;
}

const CALL_UNANSWERED = new Skip("it has a tool call without the result");
