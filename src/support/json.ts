import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { ExactNumber, readNumber } from "./exact-number.js";

export type JsonObject = Record<string, unknown>;

/** A double keeps any number of up to 15 digits whose exponent has up to two. */
const LONG_NUMBER = /(?:^|[\s:,[])(-?(?=[\d.]{16}|[\d.]+[eE][+-]?\d{3})\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)/g;

const require = createRequire(import.meta.url);

export function isObject(value: unknown): value is JsonObject {
  return isCollection(value) && !Array.isArray(value);
}

function isCollection(value: unknown): value is object {
  return typeof value === "object" && value !== null && !(value instanceof ExactNumber);
}

/** The parsed value, or `undefined` (which JSON cannot express) when the text is not JSON. */
export function parseJson(text: string): unknown {
  // Most answers are prose, and an exception is slow to make.
  if (!/^\s*[[{"\dtfn-]/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** As `parseJson`, with an `ExactNumber` wherever a double would change a number. For whatever checks compare. */
export function parseExactJson(text: string): unknown {
  const value = parseJson(text);
  return value === undefined ? undefined : withExactNumbers(value, text);
}

/** `value` is what `JSON.parse` made of `text`. Only a text that holds a long number is parsed again. */
export function withExactNumbers(value: unknown, text: string): unknown {
  if (!holdsLongNumber(text)) return value;
  const { parse }: typeof import("lossless-json") = require("lossless-json");
  try {
    return parse(text, null, { parseNumber: readNumber, onDuplicateKey: ({ newValue }) => newValue });
  } catch (error) {
    // Nested thousands deep, which callers refuse by its depth.
    if (error instanceof RangeError) return value;
    throw error;
  }
}

function holdsLongNumber(text: string): boolean {
  for (const [, written = ""] of text.matchAll(LONG_NUMBER))
    if (readNumber(written) instanceof ExactNumber) return true;
  return false;
}

/** As `JSON.stringify`, with every digit of an `ExactNumber`. Node 20 has no `JSON.rawJSON`. */
export function stringifyJson(value: unknown, indent?: number): string {
  if (!holdsExactNumber(value)) return JSON.stringify(value, null, indent);
  const mark = randomUUID();
  const marked = mapExactNumbers(value, ({ digits }) => mark + digits);
  return JSON.stringify(marked, null, indent).replace(new RegExp(`"${mark}([^"]+)"`, "g"), "$1");
}

export function holdsExactNumber(value: unknown): boolean {
  return isCollection(value) ? Object.values(value).some(holdsExactNumber) : value instanceof ExactNumber;
}

/** For code that knows only doubles, such as a user's own check or a chat template. */
export function withRoundedNumbers<T>(value: T): T {
  return mapExactNumbers(value, ({ digits }) => Number(digits)) as T;
}

/** Copies only the collections that hold an `ExactNumber`, and tells `onCopy` of each. */
export function mapExactNumbers(
  value: unknown,
  replace: (number: ExactNumber) => unknown,
  onCopy?: (copy: object, original: object) => void,
): unknown {
  if (value instanceof ExactNumber) return replace(value);
  if (!isCollection(value) || !holdsExactNumber(value)) return value;
  const inner = (item: unknown): unknown => mapExactNumbers(item, replace, onCopy);
  const copy = Array.isArray(value)
    ? value.map(inner)
    : Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item)]));
  onCopy?.(copy, value);
  return copy;
}

/** One text for equal values, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  if (holdsExactNumber(value)) return stringifyJson(withSortedKeys(value));
  return JSON.stringify(value, (_key, item: unknown) => (isObject(item) ? sortKeys(item) : item));
}

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(sortKeys(value)).map(([key, item]) => [key, withSortedKeys(item)]),
  );
}

function sortKeys(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(object).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (!isCollection(value)) return false;
  return levels === 0 || Object.values(value).some((item) => nestsDeeperThan(item, levels - 1));
}
