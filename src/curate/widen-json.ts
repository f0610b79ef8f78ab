import type { ErrorObject } from "ajv";
import { schemaErrors } from "../cases/json-schema.js";
import { matcherIn, matches } from "../checks/matchers.js";
import { type AnyNumber, distanceBetween, isNumber, isWhole } from "../support/exact-number.js";
import { isObject, type JsonObject, mapMembers, objectOf, typeOf } from "../support/json.js";
import { maximumMatching } from "../support/matching.js";
import { asList, withChanges, without } from "./fields.js";

/** Each round mends one keyword. */
const MOST_ROUNDS = 200;

/** A pattern that takes all that `pattern` takes, and `actual`. Only the parts that differ change. */
export function widenPattern(pattern: unknown, actual: unknown): unknown {
  if (matches(pattern, actual)) return pattern;
  if (actual === undefined) return { $optional: pattern };
  const { name, operand } = matcherIn(pattern) ?? {};
  if (name === "$optional") return { $optional: widenPattern(operand, actual) };
  if (name === "$any") return { $any: [...asList(operand), asPattern(actual)] };
  if (name === "$near" && isNumber(actual)) {
    const [value] = operand as [AnyNumber];
    return { $near: [value, distanceBetween(value, actual)] };
  }
  if (name === "$unordered" && Array.isArray(actual) && actual.length === asList(operand).length) {
    const partners = maximumMatching(asList(operand), actual, matches);
    const spare = actual.filter((_, index) => !partners.includes(index));
    const widened = (item: unknown, index: number): unknown =>
      partners[index] === undefined ? widenPattern(item, spare.shift()) : item;
    return { $unordered: asList(operand).map(widened) };
  }
  if (!name && isObject(pattern) && isObject(actual)) {
    const partOf = (key: string): unknown => (Object.hasOwn(actual, key) ? actual[key] : undefined);
    return mapMembers(pattern, (part, key) => widenPattern(part, partOf(key)));
  }
  if (Array.isArray(pattern) && Array.isArray(actual) && pattern.length === actual.length) {
    if (matches({ $unordered: pattern }, actual)) return { $unordered: pattern };
    return pattern.map((item, index) => widenPattern(item, actual[index]));
  }
  if (typeof pattern === "string" && matches({ $ignore_case: pattern }, actual))
    return { $ignore_case: pattern };
  return { $any: [pattern, asPattern(actual)] };
}

/** The pattern that means this very value, even if its keys look like matchers. */
export function asPattern(value: unknown): unknown {
  const looksLikeMatcher = Object.keys(objectOf(value)).some((key) => key.startsWith("$"));
  return looksLikeMatcher ? { $literal: value } : mapMembers(value, asPattern);
}

/** The schema with each keyword that refuses `value` eased just enough, or undefined if that cannot be done. */
export function widenSchema(schema: JsonObject, value: unknown): JsonObject | undefined {
  let widened = schema;
  for (let round = 0; round < MOST_ROUNDS; round += 1) {
    const [error] = schemaErrors(widened, value);
    if (!error) return widened;
    const data = pointerKeys(error.instancePath).reduce((part, key) => (part as JsonObject)[key], value);
    const keys = pointerKeys(decodeURIComponent(error.schemaPath)).slice(0, -1);
    const next = replacedAt(widened, keys, (part) => withChanges(part, eased(part, error, data)));
    if (!isObject(next)) return undefined;
    widened = next;
  }
  return undefined;
}

function eased(schema: JsonObject, { keyword, params }: ErrorObject, data: unknown): JsonObject {
  const current = schema[keyword];
  if (keyword === "required")
    return { required: without(current, [asList(current).indexOf(params.missingProperty)]) };
  if (keyword === "type") return { type: [...asList(current ?? "object"), narrowestType(data)] };
  if (keyword === "enum") return { enum: [...asList(current), data] };
  if (keyword === "const") return { const: undefined, enum: [current, data] };
  if (keyword === "minimum" || keyword === "maximum") return { [keyword]: data };
  if (keyword === "exclusiveMinimum") return { [keyword]: undefined, minimum: data };
  if (keyword === "exclusiveMaximum") return { [keyword]: undefined, maximum: data };
  if (/^m(in|ax)(Length|Items)$/.test(keyword)) return { [keyword]: [...(data as Iterable<unknown>)].length };
  if (keyword === "anyOf") return { anyOf: [...asList(current), { const: data }] };
  const extra: string | undefined = params.additionalProperty ?? params.unevaluatedProperty;
  if (extra === undefined) return { [keyword]: undefined };
  return {
    properties: { ...objectOf(schema.properties), [extra]: { type: narrowestType(objectOf(data)[extra]) } },
  };
}

function narrowestType(data: unknown): string {
  return isNumber(data) && isWhole(data) ? "integer" : typeOf(data);
}

function pointerKeys(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** Undefined if the keys lead to no object, as they may inside a recursive schema. */
function replacedAt(value: unknown, keys: string[], replace: (part: JsonObject) => JsonObject): unknown {
  const [key, ...rest] = keys;
  if (key === undefined) return isObject(value) ? replace(value) : undefined;
  if (!Array.isArray(value) && !isObject(value)) return undefined;
  const inner = replacedAt((value as JsonObject)[key], rest, replace);
  if (inner === undefined) return undefined;
  return Array.isArray(value) ? value.with(Number(key), inner) : { ...value, [key]: inner };
}
