import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../support/errors.js";
import { readCsv } from "../../support/files/csv.js";
import { reading } from "../../support/files/text.js";
import { isObject } from "../../support/json.js";
import { excerpt } from "../../support/text.js";
import { type Format, type Found, Skip } from "../exchange.js";
import { FORMAT_NAMES, formatsForFile } from "../formats/index.js";
import { CSV_COLUMNS, fromCsvRow } from "../formats/langfuse.js";
import { isPromptfoo, looksLikePromptfoo, readPromptfoo } from "../formats/promptfoo/config.js";
import { type JsonRecord, jsonRecords, LIST_KEYS } from "./json-records.js";
import { TextWindow } from "./text-window.js";

export interface InputFile {
  path: string;
  bytes: number;
  /** False for one that was found in a folder, where other files may lie beside the exports. */
  isNamed: boolean;
}

export interface Reading {
  found: Found;
  /** The format's name; undefined for a record of none. */
  source?: string;
  line?: number;
  bytesRead?: number;
}

export const DAMAGED_LINE = new Skip("a line that is not valid JSON");
const UNKNOWN_RECORD = new Skip("a record that holds no request");
/** A file is given up as unknown after this many records of no format. */
const UNKNOWN_RECORDS = 10_000;

export function inputFiles(paths: readonly string[]): InputFile[] {
  const fileAt = (path: string, isNamed: boolean): InputFile[] => {
    const stats = statSync(path);
    if (stats.isFile()) return [{ path, bytes: stats.size, isNamed }];
    if (!isNamed) return [];
    if (!stats.isDirectory()) throw new InputError(`${path} is not a file.`, "Save it to a file first.");
    const files = readdirSync(path, { recursive: true, encoding: "utf8" })
      .filter((name) => /\.(jsonl?|ndjson|har)$|promptfooconfig[^/\\]*\.ya?ml$/i.test(name))
      .filter((name) => !/(^|[/\\])(\.|node_modules)/.test(name))
      .sort()
      .flatMap((name) => fileAt(join(path, name), false));
    if (files.length === 0) throw new InputError(`${path} holds no JSON files.`, "Name the export itself.");
    return files;
  };
  return paths.flatMap((path) => reading(path, () => fileAt(path, true)));
}

/** All that a file holds. Its content tells its format, record by record. */
export function* readFile(path: string): Generator<Reading> {
  const window = new TextWindow(path);
  try {
    if (window.peek() === "") throw new InputError(`${path} is empty.`, "Export it again.");
    if (looksLikePromptfoo(window.text)) return yield* fromPromptfoo(path);
    const records = isLangfuseTable(window.text)
      ? readCsv(path, CSV_COLUMNS, { dropsSpaces: true }).map(({ cells, line }) => ({
          value: fromCsvRow(cells),
          line,
        }))
      : jsonRecords(window);
    yield* fromRecords(window, records);
  } finally {
    window.close();
  }
}

function* fromPromptfoo(path: string): Generator<Reading> {
  for (const found of readPromptfoo(path)) yield { found, source: "promptfoo" };
}

function isLangfuseTable(start: string): boolean {
  const column = (name: string): RegExp => new RegExp(`(^|[,;\\t]) *"?${name}"? *([,;\\t]|\\s*$)`, "i");
  const header = start.split(/[\r\n]/, 20).find((line) => !/[{[]/.test(line) && column("input").test(line));
  return header !== undefined && column("output").test(header);
}

function* fromRecords(window: TextWindow, records: Iterable<JsonRecord>): Generator<Reading> {
  const formats = formatsForFile();
  let isExport = false;
  // These count as skipped only once the file has proved to be an export.
  const held: Reading[] = [];
  let sample: unknown;
  for (const { value, line } of records) {
    if (!isExport && isPromptfoo(value)) return yield* fromPromptfoo(window.path);
    for (const [record, format] of unwrapped(value, formats)) {
      if (!format || !isObject(record)) {
        sample ??= record;
        if (held.length > UNKNOWN_RECORDS) throw unknownFormat(window.path, sample);
        held.push({ found: record === undefined ? DAMAGED_LINE : UNKNOWN_RECORD, line });
        if (isExport) yield* held.splice(0);
        continue;
      }
      yield* held.splice(0);
      isExport = true;
      const about = { source: format.name, line, bytesRead: window.bytesRead };
      try {
        for (const found of format.read(record)) yield { found, ...about };
      } catch (error) {
        if (!(error instanceof Skip)) throw error;
        yield { found: error, ...about };
      }
    }
  }
  if (!isExport && held.length === 0)
    throw new InputError(`${window.path} holds no records.`, "Export it again once it has some.");
  if (!isExport) throw unknownFormat(window.path, sample);
  for (const format of formats) for (const found of format.end?.() ?? []) yield { found };
}

/** The records inside arrays and wrappers such as `{"data": [...]}`, each with its format. */
function* unwrapped(value: unknown, formats: Format[]): Generator<[record: unknown, format?: Format]> {
  if (Array.isArray(value)) {
    for (const item of value) yield* unwrapped(item, formats);
  } else if (isObject(value)) {
    const format = formats.find(({ recognises }) => recognises(value));
    const key = format ? undefined : LIST_KEYS.find((name) => value[name] && typeof value[name] === "object");
    if (key) yield* unwrapped(value[key], formats);
    else yield [value, format];
  } else {
    yield [value];
  }
}

function unknownFormat(path: string, sample: unknown): InputError {
  const keys = isObject(sample) ? excerpt(Object.keys(sample).join(", "), 80) : "";
  const cause =
    sample === undefined
      ? "it is not JSON, a promptfoo configuration or a Langfuse table"
      : `its records hold no chat messages${keys && ` (the first has: ${keys})`}`;
  return new InputError(
    `${path} is in no format that import knows: ${cause}.`,
    `It reads JSON exports of: ${FORMAT_NAMES}.`,
  );
}
