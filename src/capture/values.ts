import { isObject, type JsonObject, parseExactJson, stringifyJson } from "../support/json.js";
import { excessOf } from "../support/json-text.js";

/** Logs often hold JSON inside a string, and some do it twice. Any other value is returned as it is. */
export function decoded(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*"?[[{]/.test(value) || excessOf(value)) return value;
  const parsed = parseExactJson(value);
  if (typeof parsed === "string") return decoded(parsed);
  return parsed ?? value;
}

/** Empty where the value is no object, so that a path through foreign data needs no test at each step. */
export function objectAt(value: unknown, ...keys: string[]): JsonObject {
  const object = decoded(value);
  if (!isObject(object)) return {};
  const [key, ...rest] = keys;
  return key === undefined ? object : objectAt(object[key], ...rest);
}

export function listIn(value: unknown): unknown[] {
  const list = decoded(value);
  return Array.isArray(list) ? list : [];
}

export function objectsIn(value: unknown): JsonObject[] {
  return listIn(value).filter(isObject);
}

/** The first of these that is a text with something in it. */
export function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value !== "");
}

export function asText(value: unknown): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : stringifyJson(value);
}
