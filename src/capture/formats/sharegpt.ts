import { isObject, type JsonObject } from "../../support/json.js";
import type { Format, Found, StoredAnswer } from "../exchange.js";
import { asText, decoded, firstText, listIn, objectsIn } from "../values.js";
import { IMAGE_MISSING } from "../wire/content.js";
import { exchangesOfChat } from "../wire/conversation.js";
import { answerFrom } from "../wire/reply.js";
import { requestWith, setupOf } from "../wire/request.js";
import { turnsOf } from "../wire/turns.js";

const ROLES = new Map([
  ...["gpt", "chatgpt", "bard", "bing"].map((name) => [name, "assistant"] as const),
  ...["observation", "function_response"].map((name) => [name, "tool"] as const),
]);

export const shareGpt: Format = {
  name: "sharegpt",
  recognises: (record) => itemsOf(record).some((item) => "from" in item || "role" in item),
  read,
};

function itemsOf(record: JsonObject): JsonObject[] {
  return objectsIn(record.conversations ?? record.conversation);
}

function read(record: JsonObject): Iterable<Found> {
  if (record.image || listIn(record.images).length > 0) throw IMAGE_MISSING;
  const [system, setup] = [firstText(record.system), setupOf(record)];
  const turns = turnsOf(itemsOf(record).flatMap(asMessages));
  const chat = turns.map((turn) => ({ turn }));
  if (!record.chosen) return exchangesOfChat(system, chat, setup);
  const answers = [...ratedAnswer(record.chosen, "good"), ...ratedAnswer(record.rejected, "bad")];
  return [{ request: requestWith(system, turns, setup), answers }];
}

/** `given` is a text, a turn, or a conversation that ends with the answer. */
function ratedAnswer(given: unknown, rating: StoredAnswer["rating"]): StoredAnswer[] {
  if (!given) return [];
  const last = [given].flat().at(-1);
  const [turn] = turnsOf(asMessages(isObject(last) ? last : { from: "gpt", value: last }));
  const answer = turn && answerFrom(turn);
  return answer ? [{ ...answer, rating }] : [];
}

function asMessages(item: JsonObject, index = 0, items: JsonObject[] = []): JsonObject[] {
  const speakerOf = (one: JsonObject): string => asText(one.from ?? one.role).toLowerCase();
  const saidBy = (one: JsonObject): unknown => one.value ?? one.content;
  const [speaker, content] = [speakerOf(item), saidBy(item)];
  if (speaker === "function_call") return [{ role: "assistant", tool_calls: [decoded(content)].flat() }];
  const role = ROLES.get(speaker) ?? speaker;
  // One observation may list the results of several calls.
  const before = items[index - 1];
  const calls = role === "tool" && before ? listIn(saidBy(before)).length : 0;
  if (calls > 1 && listIn(content).length === calls)
    return listIn(content).map((result) => ({ role, content: asText(result) }));
  return [{ ...item, role, content }];
}
