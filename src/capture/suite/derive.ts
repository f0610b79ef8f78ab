import { WHOLE_FENCE } from "../../checks/json.js";
import { isObject, type JsonObject, stringifyJson, typeOf } from "../../support/json.js";
import { countWords } from "../../support/text.js";
import type { Exchange, StoredAnswer } from "../exchange.js";
import { decoded } from "../values.js";

/** A right answer may be this many times as long as the longest stored one, and this long in any event. */
const LENGTH = { times: 3, leastWords: 100, step: 50 };
const SHAPE_DEPTH = 3;

/** The answers that checks may be made from: those rated good if there are any, and never one rated bad. */
export function trustedAnswers({ answers }: Exchange): StoredAnswer[] {
  const good = answers.filter(({ rating }) => rating === "good");
  return good.length > 0 ? good : answers.filter(({ rating }) => rating !== "bad");
}

/** The object or array that is the whole answer, fenced or not. */
export function jsonIn({ answer }: StoredAnswer): object | undefined {
  const text = WHOLE_FENCE.exec(answer)?.[1] ?? answer;
  const value = /^\s*[[{]/.test(text) ? decoded(text) : undefined;
  return isObject(value) || Array.isArray(value) ? value : undefined;
}

/**
 * The checks that any right answer should pass, given that the stored ones have the right form.
 * `jobValues` are the JSON answers of the whole job, which show what is optional.
 */
export function formChecks(exchange: Exchange, jobValues: readonly object[]): JsonObject {
  const { tools, format, messages } = exchange.request;
  const answers = trustedAnswers(exchange);
  if (answers.length === 0) return {};
  if (answers.some(({ calls }) => calls.length > 0)) {
    const names = [...new Set(answers.flatMap(({ calls }) => calls.map(({ name }) => name)))];
    const offered = names.filter((name) => tools.some((tool) => tool.name === name));
    if (offered.length < names.length || answers.some(({ calls }) => calls.length === 0)) return {};
    // Calls that one model makes at once, another makes one after the other, in any order.
    return { expect_calls: [offered.length === 1 ? offered[0] : { any_of: offered }], other_calls: "allow" };
  }
  const values = answers.map(jsonIn).filter((value) => value !== undefined);
  if (isObject(format)) return {};
  if (values.length < answers.length) return format ? {} : { max_words: wordLimit(answers) };

  const peers = jobValues.filter((value) => Array.isArray(value) === Array.isArray(values[0]));
  const pooled = shapeOf([...values, ...peers]);
  // Where the job's answers have no key in common, each request asks for its own.
  const asked = messages.map(({ content }) => content).join("\n");
  const shape =
    pooled.type === "object" && !pooled.required ? shapeOf(values, (key) => asked.includes(key)) : pooled;
  return {
    json_schema: shape,
    ...(answers.some(({ answer }) => answer.startsWith("```")) && { allow_fence: true }),
  };
}

function wordLimit(answers: readonly StoredAnswer[]): number {
  const longest = Math.max(...answers.map(({ answer }) => countWords(answer)));
  return Math.max(LENGTH.leastWords, Math.ceil((longest * LENGTH.times) / LENGTH.step) * LENGTH.step);
}

/** A schema that all these values fit: their types, and the keys that every one of them has. */
function shapeOf(
  values: readonly unknown[],
  mayRequire = (_key: string): boolean => true,
  depth = 0,
): JsonObject {
  const types = [...new Set(values.map(typeOf))];
  // A key that was only ever null may have any type in another answer.
  if (types.every((type) => type === "null")) return {};
  const shape: JsonObject = { type: types.length === 1 ? types[0] : types };
  if (depth >= SHAPE_DEPTH) return shape;
  const objects = values.filter(isObject);
  const required = Object.keys(objects[0] ?? {}).filter(
    (key) =>
      /^\p{L}[\p{L}\d_ -]*$/u.test(key) &&
      mayRequire(key) &&
      objects.every((object) => Object.hasOwn(object, key)),
  );
  const propertyOf = (key: string): [string, JsonObject] => {
    const members = objects.map((object) => object[key]);
    return [key, shapeOf(members, mayRequire, depth + 1)];
  };
  if (required.length > 0)
    Object.assign(shape, { required, properties: Object.fromEntries(required.map(propertyOf)) });
  const items = values.filter(Array.isArray).flat();
  return items.length > 0 ? { ...shape, items: shapeOf(items, mayRequire, depth + 1) } : shape;
}

const SUGGESTED_POINTS = 4;
/** What an answer stresses, quotes as code, counts or names in the middle of a sentence. */
const KEY_POINT =
  /\*\*([^*\n:]{2,40})\*\*|(?<!`)`([^`\n]{2,40})`|(?<![\w.,-]|^)(\d[\d.,]{0,20}\d)(?![\w-])|(?<=[\p{Ll},] )(\p{Lu}\p{L}{2,30}(?: \p{Lu}\p{L}{1,30}){0,2})/gmu;

/** Checks of content, made from one answer. They fail many right answers, so a person must accept them. */
export function suggestedChecks(exchange: Exchange): JsonObject {
  const [stored] = trustedAnswers(exchange);
  if (!stored || stored.isCut) return {};
  const { tools } = exchange.request;
  // A key that starts with $ would be read as a matcher.
  const isLiteral = (value: unknown): boolean => !stringifyJson(value).includes('"$');
  if (stored.calls.length > 0) {
    const isUsable = stored.calls.every(
      (call) =>
        isObject(call.arguments) && isLiteral(call.arguments) && tools.some(({ name }) => name === call.name),
    );
    return isUsable ? { expect_calls: stored.calls } : {};
  }
  const json = jsonIn(stored);
  if (json) return isLiteral(json) ? { json_like: json } : { json_equals: json };
  return { ...(tools.length > 0 && { expect_calls: "none" }), ...wordingChecks(stored.answer) };
}

function wordingChecks(answer: string): JsonObject {
  if (/^-?(0|[1-9]\d{0,8})(\.\d{1,6})?$/.test(answer)) return { number: Number(answer) };
  if (answer.length <= 40 && countWords(answer) <= 3) return { equals: [answer] };
  const points = [...answer.slice(0, 4000).matchAll(KEY_POINT)].map((match) =>
    match.slice(1).join("").trim(),
  );
  const covers = [...new Set(points)].filter((point) => /[\p{L}\d]/u.test(point)).slice(0, SUGGESTED_POINTS);
  return covers.length > 0 ? { covers } : {};
}
