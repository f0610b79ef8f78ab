import { randomUUID } from "node:crypto";
import { ExactNumber, readNumber } from "./exact-number.js";
import { closingQuote } from "./json-text.js";

export type JsonObject = Record<string, unknown>;

/** A double keeps any number of up to 15 digits whose exponent has up to two. */
const LONG_NUMBER = /-?(?=[\d.]{16}|[\d.]+[eE][+-]?\d{3})\d[\d.eE+-]*/;
const QUOTE_OR_LONG_NUMBER = new RegExp(`"|${LONG_NUMBER.source}`, "g");

export function isObject(value: unknown): value is JsonObject {
  return isCollection(value) && !Array.isArray(value);
}

/** Empty where the value is no object. */
export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

/** A copy of an array or object with each of its members changed. Any other value is returned as it is. */
export function mapMembers(value: JsonObject, change: (member: unknown, key: string) => unknown): JsonObject;
export function mapMembers(value: unknown, change: (member: unknown, key: string) => unknown): unknown;
export function mapMembers(value: unknown, change: (member: unknown, key: string) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item, index) => change(item, String(index)));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, change(member, key)]));
}

/** As JSON Schema names it. */
export function typeOf(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return value instanceof ExactNumber ? "number" : typeof value;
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

/**
 * `value` is what `JSON.parse` made of `text`. Node 20 gives a reviver no source text, so a text that holds long
 * numbers is parsed again with each of them as a marked string.
 */
export function withExactNumbers(value: unknown, text: string): unknown {
  if (!LONG_NUMBER.test(text)) return value;
  const mark = randomUUID();
  let [marked, copied] = ["", 0];
  const tokens = new RegExp(QUOTE_OR_LONG_NUMBER);
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    if (match[0] === '"') tokens.lastIndex = closingQuote(text, match.index) + 1;
    else if (readNumber(match[0]) instanceof ExactNumber) {
      marked += `${text.slice(copied, match.index)}"${mark}${match[0]}"`;
      copied = tokens.lastIndex;
    }
  }
  if (copied === 0) return value;
  try {
    return JSON.parse(marked + text.slice(copied), (_key, item: unknown) =>
      typeof item === "string" && item.startsWith(mark) ? readNumber(item.slice(mark.length)) : item,
    );
  } catch (error) {
    // The text is nested thousands deep, and callers refuse it for that.
    if (error instanceof RangeError) return value;
    throw error;
  }
}

/** As `JSON.stringify`, with every digit of an `ExactNumber`. Node 20 has no `JSON.rawJSON`. */
export function stringifyJson(
  value: unknown,
  indent?: number,
  replacer?: (key: string, item: unknown) => unknown,
): string {
  if (!holdsExactNumber(value)) return JSON.stringify(value, replacer, indent);
  const mark = randomUUID();
  const marked = mapExactNumbers(value, ({ digits }) => mark + digits);
  return JSON.stringify(marked, replacer, indent).replace(new RegExp(`"${mark}([^"]+)"`, "g"), "$1");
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
  const copy = mapMembers(value, (item) => mapExactNumbers(item, replace, onCopy)) as object;
  onCopy?.(copy, value);
  return copy;
}

/** One text for equal values, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  return stringifyJson(value, 0, (_key, item) => (isObject(item) ? sortKeys(item) : item));
}

export function isSameJson(a: unknown, b: unknown): boolean {
  return a === b || canonicalJson(a) === canonicalJson(b);
}

function sortKeys(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(object).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (!isCollection(value)) return false;
  return levels === 0 || Object.values(value).some((item) => nestsDeeperThan(item, levels - 1));
}
