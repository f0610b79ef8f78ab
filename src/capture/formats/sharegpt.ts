import { isObject, type JsonObject } from "../../support/json.js";
import { type Format, type Found, Skip } from "../exchange.js";
import { asText, decoded, firstText, listIn, objectsIn } from "../values.js";
import { IMAGE_MISSING } from "../wire/content.js";
import { type ChatTurn, exchangesOfChat } from "../wire/conversation.js";
import { answerFrom } from "../wire/reply.js";
import { requestWith, setupOf } from "../wire/request.js";
import { type Turn, turnsOf } from "../wire/turns.js";

const ROLES = new Map([
  ...["gpt", "chatgpt", "bard", "bing"].map((name) => [name, "assistant"] as const),
  ...["observation", "function_response"].map((name) => [name, "tool"] as const),
]);

export const shareGpt: Format = {
  name: "sharegpt",
  recognises: (record) => itemsOf(record).some((item) => "from" in item || "role" in item),
  reader: () => read,
};

function itemsOf(record: JsonObject): JsonObject[] {
  return objectsIn(record.conversations ?? record.conversation);
}

function read(record: JsonObject): Iterable<Found> {
  if (record.image || listIn(record.images).length > 0) throw IMAGE_MISSING;
  const [system, setup] = [firstText(record.system), setupOf(record)];
  const turns = turnsOf(itemsOf(record).flatMap(asMessages));
  if (!record.chosen) {
    if (turns.every(({ role }) => role === "system")) throw new Skip("it has no user turn");
    return exchangesOfChat(
      system,
      turns.map((turn): ChatTurn => ({ turn })),
      setup,
    );
  }
  const answers = (
    [
      ["good", record.chosen],
      ["bad", record.rejected],
    ] as const
  ).flatMap(([rating, given]) => {
    const answer = given ? answerFrom(lastTurn(given)) : undefined;
    return answer ? [{ ...answer, rating }] : [];
  });
  return [{ request: requestWith(system, turns, setup), answers }];
}

function lastTurn(given: unknown): Turn {
  const last = [given].flat().at(-1);
  const [turn] = turnsOf(asMessages(isObject(last) ? last : { from: "gpt", value: last }));
  return turn ?? { role: "assistant", content: "" };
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
