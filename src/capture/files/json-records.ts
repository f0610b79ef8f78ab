import { InputError, messageOf } from "../../support/errors.js";
import { tooDeep } from "../../support/files/text.js";
import { nestsDeeperThan, parseJson, withExactNumbers } from "../../support/json.js";
import { LIMITS, MEBIBYTE } from "../../support/limits.js";
import { excerpt } from "../../support/text.js";
import type { TextWindow } from "./text-window.js";

/** Keys under which an export lists its records. */
export const LIST_KEYS = [
  ...["resourceSpans", "batches", "scopeSpans", "instrumentationLibrarySpans", "spans"],
  ...["observations", "data", "items", "results", "logs", "records", "requests", "chats", "log", "entries"],
];

/** An object longer than this is read member by member, in case it only wraps the list of records. */
const WHOLE_CHARACTERS = 4 * MEBIBYTE;
const RECORD_CHARACTERS = LIMITS.fileBytes;

/** `value` is undefined for a line that is not JSON. */
export interface JsonRecord {
  value: unknown;
  line: number;
}

/**
 * The records of a JSON file of any size: its lines, the items of its array, or values in a row.
 * A damaged line costs only itself. Damage in a document is an error, since nothing marks where to go on.
 */
export function* jsonRecords(window: TextWindow): Generator<JsonRecord> {
  let hasLines = false;
  while (window.peek() !== "") {
    if (!hasLines && /^\[\s*\{/.test(window.text)) {
      yield* recordsOfValue(window, 0);
      continue;
    }
    const { line } = window;
    const length = window.lineLength(WHOLE_CHARACTERS);
    const text = window.text.slice(0, length ?? 100);
    const value = length === undefined ? undefined : valueOnLine(window, text);
    const opensDocument =
      /^(\{|\[\s*([{["\]]|$))/.test(text) && !(hasLines && /^\{\s*"/.test(text) && length);
    if (value === undefined && opensDocument && !startsLines(window, length)) {
      yield* recordsOfValue(window, 0);
      continue;
    }
    hasLines ||= value !== undefined;
    if (length === undefined) throw new InputError(`${window.place}: this line is not JSON.`, AGAIN);
    window.take(length);
    yield { value, line };
  }
}

const AGAIN = "Export the file again.";

/** A logger may put a time and a level before the object. */
function valueOnLine(window: TextWindow, line: string): unknown {
  for (const text of /^\{/.test(line) ? [line] : [line, line.slice(Math.max(0, line.indexOf('{"')))]) {
    const value = /^[[{].*[\]}]\s*$/s.test(text) ? parseJson(text) : undefined;
    if (value !== undefined) return checked(window, value, text);
  }
  return undefined;
}

/** Whether this line, which is no JSON, is only the damaged first one of many. */
function startsLines(window: TextWindow, length: number | undefined): boolean {
  if (length === undefined) return false;
  if (window.text.length < length + 2) window.extend();
  return window.text[length + 1] === "{" && /^\{.*[^[\s]\s*$/s.test(window.text.slice(0, length));
}

function* recordsOfValue(window: TextWindow, depth: number): Generator<JsonRecord> {
  if (depth > LIMITS.nesting) throw tooDeep(window.path);
  const first = window.peek();
  const { line } = window;
  if (first === "[") {
    for (const _ of items(window, "]")) yield* recordsOfValue(window, depth + 1);
    return;
  }
  const length = lengthOfValue(window, WHOLE_CHARACTERS);
  if (length !== undefined || first !== "{") return yield { value: takeValue(window, length), line };

  const members: [string, unknown][] = [];
  const start = window.bytesRead;
  let wrapsList = false;
  for (const _ of items(window, "}")) {
    const key = String(takeValue(window));
    expect(window, ":");
    if (LIST_KEYS.includes(key) && window.peek() === (key === "log" ? "{" : "[")) {
      wrapsList = true;
      yield* recordsOfValue(window, depth + 1);
    } else {
      const value = takeValue(window);
      if (wrapsList) continue;
      if (window.bytesRead - start > RECORD_CHARACTERS) throw tooLong(window);
      members.push([key, value]);
    }
  }
  if (!wrapsList) yield { value: Object.fromEntries(members), line };
}

/** Stops before each item of the array or object that opens here. */
function* items(window: TextWindow, closing: string): Generator<void> {
  window.take(1);
  while (window.peek() !== closing) {
    yield;
    if (window.peek() !== closing) expect(window, ",");
  }
  window.take(1);
}

function expect(window: TextWindow, character: string): void {
  const found = window.peek();
  if (found === "") throw cutOff(window);
  if (found !== character)
    throw new InputError(`${window.place}: not valid JSON ("${character}" is missing).`, AGAIN);
  window.take(1);
}

function takeValue(window: TextWindow, length = lengthOfValue(window, RECORD_CHARACTERS)): unknown {
  if (length === undefined) throw tooLong(window);
  const { place } = window;
  const text = window.take(length);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const cause = excerpt(messageOf(error), 100);
    throw new InputError(`${place}: the record that starts here is not valid JSON (${cause}).`, AGAIN);
  }
  return checked(window, value, text);
}

function checked(window: TextWindow, value: unknown, text: string): unknown {
  if (nestsDeeperThan(value, LIMITS.nesting)) throw tooDeep(window.path);
  return withExactNumbers(value, text);
}

/** Finds where the next value ends by its brackets and quotes alone. Undefined if it is longer than `limit`. */
function lengthOfValue(window: TextWindow, limit: number): number | undefined {
  const marks = /[[{"]/.test(window.peek()) ? /["[\]{}]/g : /[,\]}]/g;
  let [at, depth] = [0, 0];
  while (at <= limit) {
    const { text } = window;
    marks.lastIndex = at;
    const mark = marks.test(text) ? text[marks.lastIndex - 1] : undefined;
    const end = mark === '"' ? endOfString(text, marks.lastIndex) : marks.lastIndex;
    if (end === 0) {
      if (text.length > limit) return undefined;
      if (!window.extend()) throw cutOff(window);
      continue;
    }
    if (mark === "[" || mark === "{") depth += 1;
    else if (mark !== '"') depth -= 1;
    if (depth > LIMITS.nesting) throw tooDeep(window.path);
    if (depth <= 0) return end + depth;
    at = end;
  }
  return undefined;
}

/** The index after the closing quote, or 0 if the text ends first. */
function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - 1 - backslashes] === "\\") backslashes += 1;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return 0;
}

function cutOff(window: TextWindow): InputError {
  return new InputError(`${window.place}: the file ends in the middle of its JSON; it was cut off.`, AGAIN);
}

function tooLong(window: TextWindow): InputError {
  return new InputError(
    `${window.place}: one record is over the limit of ${RECORD_CHARACTERS / MEBIBYTE} MB.`,
    "Leave it out of the export.",
  );
}
