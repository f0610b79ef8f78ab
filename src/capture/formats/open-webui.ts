import { isObject, type JsonObject } from "../../support/json.js";
import { type Format, type Found, Skip, type StoredAnswer } from "../exchange.js";
import { asText, firstText, listIn, objectAt, objectsIn } from "../values.js";
import { imageOf } from "../wire/content.js";
import { type ChatTurn, exchangeOf, exchangesOfChat, UNFINISHED } from "../wire/conversation.js";
import { answerFrom, promptTokensIn, withoutReasoning } from "../wire/reply.js";
import { type Setup, setupOf } from "../wire/request.js";
import { type Turn, turnsOf } from "../wire/turns.js";

/** The opening of a block that the app adds to an answer for display. */
const DISPLAY_BLOCK = /<details\s+type="(?:reasoning|tool_calls|code_interpreter)"/;

/** Exports of chats and of feedback. */
export const openWebUi: Format = {
  name: "open-webui",
  recognises: (record) =>
    isFeedback(record) ||
    isObject(objectAt(record.chat ?? record, "history").messages) ||
    Array.isArray(objectAt(record.chat).messages),
  read: (record) => (isFeedback(record) ? readFeedback(record) : readChat(objectAt(record.chat ?? record))),
};

function isFeedback(record: JsonObject): boolean {
  return record.type === "rating" && isObject(record.data);
}

function readChat(chat: JsonObject): Iterable<Found> {
  const setup = setupIn(chat);
  return exchangesOfChat(systemIn(chat), chatTurns(chat, objectAt(chat.history).currentId, setup), setup);
}

/** Feedback is about one answer, which need not be on the branch that was open. */
function readFeedback(feedback: JsonObject): Found[] {
  const snapshot = objectAt(feedback, "snapshot", "chat");
  const chat = objectAt(snapshot.chat ?? snapshot);
  const id = asText(objectAt(feedback.meta).message_id);
  if (!Object.hasOwn(objectAt(chat, "history", "messages"), id))
    throw new Skip("the feedback does not hold its chat");
  const setup = setupIn(chat);
  const entries = [...chatTurns(chat, id, setup)];
  const rated = entries.pop();
  if (rated?.turn.role !== "assistant") throw UNFINISHED;
  const about = { ...rated.about, rating: ratingOf(feedback.data) };
  const history = entries.map(({ turn }) => turn);
  return [exchangeOf(systemIn(chat), history, { setup, ...rated, about })];
}

function systemIn(chat: JsonObject): string | undefined {
  return firstText(objectAt(chat.params).system, chat.system);
}

function setupIn(chat: JsonObject): Setup {
  const params = { ...objectAt(chat.options), ...objectAt(chat.params) };
  const stop =
    typeof params.stop === "string" ? params.stop.split(",").map((one) => one.trim()) : params.stop;
  return setupOf({ ...params, ...objectAt(params.custom_params), stop });
}

/** Messages form a tree; the flat list beside it may be stale, and serves only where there is no tree. */
function branchTo(chat: JsonObject, leaf: unknown): JsonObject[] {
  const tree = objectAt(chat, "history", "messages");
  const at = (id: unknown): unknown => (Object.hasOwn(tree, asText(id)) ? tree[asText(id)] : undefined);
  const branch = new Set<JsonObject>();
  for (
    let node = at(leaf) ?? Object.values(tree).at(-1);
    isObject(node) && !branch.has(node);
    node = at(node.parentId)
  )
    branch.add(node);
  return branch.size > 0 ? [...branch].reverse() : objectsIn(chat.messages);
}

function* chatTurns(chat: JsonObject, leaf: unknown, setup: Setup): Generator<ChatTurn> {
  const branch = branchTo(chat, leaf);
  const tree = objectAt(chat, "history", "messages");
  for (const [index, message] of branch.entries()) {
    if (message.role !== "assistant") {
      yield { turn: userTurn(message) };
      continue;
    }
    const steps = stepsOf(message);
    const turn = steps.pop() ?? { role: "assistant", content: "" };
    for (const step of steps) yield { turn: step };
    const documents = documentsOf(message);
    const siblings = listIn(branch[index - 1]?.childrenIds).map((id) => objectAt(tree[asText(id)]));
    yield {
      turn,
      setup: documents.length > 0 && steps.length === 0 ? { ...setup, documents } : setup,
      about: aboutOf(message),
      others: siblings.filter((sibling) => sibling !== message).flatMap(ratedAnswer),
      skip: message.done === false || message.error ? UNFINISHED : undefined,
    };
  }
}

function userTurn({ role, content, files }: JsonObject): Turn {
  const images = objectsIn(files)
    .filter(({ type, content_type }) => type === "image" || asText(content_type).startsWith("image/"))
    .map(({ url }) => imageOf(url));
  return {
    role: role === "system" ? role : "user",
    content: asText(content),
    images: images.length > 0 ? images : undefined,
  };
}

/** An answer's calls, their results and its text. `content` joins the text of every step, so `output` is preferred. */
function stepsOf({ output, content }: JsonObject): Turn[] {
  const items = objectsIn(output).filter(({ type }) =>
    /^(message|function_call(_output)?)$/.test(asText(type)),
  );
  const steps = turnsOf(items.map((item) => ({ role: "assistant", ...item })));
  // Two messages in a row are one answer, interrupted by reasoning; the last is its conclusion.
  const kept = steps.filter(
    (step, index) => step.role !== "assistant" || step.tool_calls || steps[index + 1]?.role !== "assistant",
  );
  if (kept.at(-1)?.role === "assistant") return kept;
  const [start = "", ...blocks] = asText(content).split(DISPLAY_BLOCK);
  const afterBlocks = blocks.map((block) => block.split("</details>").slice(1).join("</details>"));
  return [{ role: "assistant", content: withoutReasoning(start + afterBlocks.join("")) }];
}

function documentsOf({ sources, citations }: JsonObject): { name: string; text: string }[] {
  const texts = new Map<string, string[]>();
  for (const { source, document } of objectsIn(sources ?? citations)) {
    const name = firstText(objectAt(source).name, objectAt(source).id) ?? "source";
    texts.set(name, [...(texts.get(name) ?? []), ...listIn(document).map(asText)]);
  }
  return [...texts].map(([name, pieces]) => ({ name, text: pieces.join("\n\n") })).filter(({ text }) => text);
}

function aboutOf(message: JsonObject): ChatTurn["about"] {
  return {
    model: firstText(message.model),
    rating: ratingOf(message.annotation),
    promptTokens: promptTokensIn(message),
  };
}

/** A regenerated answer is kept only if someone rated it. */
function ratedAnswer(message: JsonObject): StoredAnswer[] {
  const turn = ratingOf(message.annotation) && stepsOf(message).at(-1);
  const answer = turn && answerFrom(turn);
  return answer ? [{ ...answer, ...aboutOf(message) }] : [];
}

function ratingOf(holder: unknown): StoredAnswer["rating"] {
  const rating = Number(asText(objectAt(holder).rating));
  if (rating === 1) return "good";
  return rating === -1 ? "bad" : undefined;
}
