import { InputError, messageOf } from "../../support/errors.js";
import { tooDeep } from "../../support/files/text.js";
import { parseExactJson, withExactNumbers } from "../../support/json.js";
import { closingQuote, excessOf, syntaxProblem } from "../../support/json-text.js";
import { LIMITS, MEBIBYTE } from "../../support/limits.js";
import { countLineBreaks } from "../../support/text.js";
import type { TextWindow } from "./text-window.js";

/** Keys under which an export lists its records. */
export const LIST_KEYS = [
  ...["resourceSpans", "batches", "scopeSpans", "instrumentationLibrarySpans", "spans"],
  ...["resourceLogs", "scopeLogs", "logRecords"],
  ...["observations", "data", "items", "results", "logs", "records", "requests", "chats", "log", "entries"],
];

/** An object longer than this is read member by member, in case it only wraps the list of records. */
const WHOLE_CHARACTERS = 4 * MEBIBYTE;
const RECORD_CHARACTERS = LIMITS.fileBytes;

const AGAIN = "Export the file again.";
const LEAVE_OUT = "Leave it out of the export.";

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
    const { line } = window;
    const isArray = !hasLines && /^\[\s*\{/.test(window.text);
    const length = isArray ? undefined : window.lineLength(WHOLE_CHARACTERS);
    const value = length === undefined ? undefined : valueOnLine(window, window.text.slice(0, length));
    if (value === undefined && opensDocument(window, length, hasLines)) {
      yield* recordsInARow(window);
      continue;
    }
    if (length === undefined) throw new InputError(`${window.place}: this line is not JSON.`, AGAIN);
    if (value !== undefined) hasLines = true;
    window.take(length);
    yield { value, line };
  }
}

/** A logger may put a time and a level before the object. */
function valueOnLine(window: TextWindow, line: string): unknown {
  for (const text of /^\{/.test(line) ? [line] : [line, line.slice(Math.max(0, line.indexOf('{"')))]) {
    if (!/^[[{]/.test(text) || !/[\]}]$/.test(text.trimEnd())) continue;
    refuseExcess(window.place, text);
    const value = parseExactJson(text);
    if (value !== undefined) return value;
  }
  return undefined;
}

/** Whether this line, which is no JSON by itself, starts a longer value. Otherwise it is one damaged line of many. */
function opensDocument(window: TextWindow, length: number | undefined, hasLines: boolean): boolean {
  const text = window.text.slice(0, length ?? 100).trimEnd();
  if (!/^(\{|\[\s*([{["\]]|$))/.test(text)) return false;
  if (length === undefined) return true;
  if (window.text.length < length + 2) window.extend();
  const next = window.text.charAt(length + 1);
  if (hasLines) return text.length === 1 && /[ \t]/.test(next);
  return next !== "{" || text.startsWith("[") || text.endsWith("[");
}

/** Some loggers write no line break between records. Seeking the line's end for each would take quadratic time. */
function* recordsInARow(window: TextWindow): Generator<JsonRecord> {
  let line: number;
  do {
    yield* recordsOfValue(window, 0);
    line = window.line;
  } while (window.peek() === "{" && window.line === line);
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
  const { place, line } = window;
  const text = window.take(length);
  refuseExcess(place, text);
  try {
    return withExactNumbers(JSON.parse(text), text);
  } catch (error) {
    const { problem, offset } = syntaxProblem(text, messageOf(error));
    throw new InputError(
      `${window.path}:${line + countLineBreaks(text.slice(0, offset))}: ${problem}.`,
      AGAIN,
    );
  }
}

function refuseExcess(place: string, text: string): void {
  const excess = excessOf(text);
  if (excess) throw new InputError(`${place}: one record is ${excess}.`, LEAVE_OUT);
}

/** Finds where the next value ends by its brackets and quotes alone. Undefined if it is longer than `limit`. */
function lengthOfValue(window: TextWindow, limit: number): number | undefined {
  const marks = /[[{"]/.test(window.peek()) ? /["[\]{}]/g : /[,\]}]/g;
  let [at, depth, opened] = [0, 0, 0];
  while (at <= limit) {
    const { text } = window;
    marks.lastIndex = at;
    const mark = marks.test(text) ? text[marks.lastIndex - 1] : undefined;
    const end = mark === '"' ? closingQuote(text, marks.lastIndex - 1) + 1 : marks.lastIndex;
    if (mark === undefined || end > text.length) {
      if (text.length > limit) return undefined;
      if (!window.extend()) throw cutOff(window);
      continue;
    }
    if (mark === "[" || mark === "{") [depth, opened] = [depth + 1, opened + 1];
    else if (mark !== '"') depth -= 1;
    if (depth > LIMITS.nesting || opened > LIMITS.jsonValues) refuseExcess(window.place, text);
    if (depth <= 0) return end + depth;
    at = end;
  }
  return undefined;
}

function cutOff(window: TextWindow): InputError {
  return new InputError(`${window.place}: the file ends in the middle of its JSON; it was cut off.`, AGAIN);
}

function tooLong(window: TextWindow): InputError {
  return new InputError(
    `${window.place}: one record is over the limit of ${RECORD_CHARACTERS / MEBIBYTE} MB.`,
    LEAVE_OUT,
  );
}
