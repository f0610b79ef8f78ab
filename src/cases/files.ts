import { readdirSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import { InputError } from "../support/errors.js";
import { readCsv } from "../support/files/csv.js";
import { readJson, readJsonLines } from "../support/files/json.js";
import { unreadable } from "../support/files/text.js";
import { type KeyPath, readYaml } from "../support/files/yaml.js";
import { isObject, type JsonObject } from "../support/json.js";
import type { FieldProblem } from "../support/schema-problems.js";
import { writtenCaseSchema } from "./case.js";
import { readCell } from "./cells.js";

/** One case as its file holds it, not yet validated. */
export interface Entry {
  /** Undefined when it could not be parsed at all. */
  value: unknown;
  problems?: FieldProblem[];
  lineOf(keys: KeyPath): number;
}

const READERS = new Map<string, (path: string) => Iterable<Entry>>([
  [".jsonl", fromJsonLines],
  [".ndjson", fromJsonLines],
  [".json", fromJson],
  [".yaml", fromYaml],
  [".yml", fromYaml],
  [".csv", fromCsv],
  [".tsv", fromCsv],
]);

const EXTENSIONS = [...READERS.keys()].join(", ");
const TEXT_FIELD =
  /^(id|kind|job|prompt|system|messages|documents|must_(not_)?(include|match)|must_cite|equals|covers|allow_flags)$/;

/** The file itself, or every case file below a folder, in order of name. */
export function caseFilesAt(path: string): string[] {
  try {
    if (!statSync(path).isDirectory()) return [path];
    const names = readdirSync(path, { recursive: true, encoding: "utf8" })
      .filter((name) => READERS.has(extname(name).toLowerCase()) && !/(^|[/\\])(\.|~\$)/.test(name))
      .sort();
    if (names.length > 0) return names.map((name) => join(path, name));
  } catch (error) {
    throw unreadable(path, error);
  }
  throw new InputError(
    `${path} holds no case files (${EXTENSIONS}).`,
    "swapgate init writes some to start from.",
  );
}

export function readEntries(path: string): Iterable<Entry> {
  const read = READERS.get(extname(path).toLowerCase());
  if (!read)
    throw new InputError(`${path} is not a case file.`, `Give it one of these endings: ${EXTENSIONS}.`);
  return read(path);
}

function* fromJsonLines(path: string): Generator<Entry> {
  for (const row of readJsonLines(path)) {
    const lineOf = (): number => row.line;
    yield "problem" in row
      ? { value: undefined, problems: [{ keys: [], message: row.problem }], lineOf }
      : { value: row.value, lineOf };
  }
}

function fromJson(path: string): Entry[] {
  const { value, source } = readJson(
    path,
    "A .json file holds one array of cases; for one case on each line, name it .jsonl.",
  );
  const { cases, keys } = casesIn(value);
  let lines: number[] | undefined;
  return cases.map((item, index) => ({
    value: item,
    lineOf: () => {
      lines ??= linesOfObjects(source, Array.isArray(value) ? 1 : keys.length * 2);
      return lines[index] ?? 1;
    },
  }));
}

/** The lines on which objects open at this depth of valid JSON. */
function linesOfObjects(source: string, wanted: number): number[] {
  const lines: number[] = [];
  let [line, depth] = [1, 0];
  for (const [token] of source.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}\n]/g)) {
    if (token === "\n") line += 1;
    if (token === "{" && depth === wanted) lines.push(line);
    if (token === "{" || token === "[") depth += 1;
    if (token === "}" || token === "]") depth -= 1;
  }
  return lines;
}

function fromYaml(path: string): Entry[] {
  const file = readYaml(path, (keys) => {
    const [field, ...inner] = keys.filter((key) => typeof key === "string" && key !== "cases");
    return (
      TEXT_FIELD.test(String(field)) ||
      (field === "settings" && inner[0] === "stop") ||
      (/^(good|bad)$/.test(String(field)) && inner.length === 0)
    );
  });
  const { cases, keys } = casesIn(file.value ?? []);
  const isSingle = cases[0] === file.value;
  return cases.map((value, index) => ({
    value,
    lineOf: (inner) => file.lineOf(isSingle ? inner : [...keys, index, ...inner]),
  }));
}

/** A file holds a list of cases, the same under `cases`, or a single case. */
function casesIn(value: unknown): { cases: unknown[]; keys: string[] } {
  if (!isObject(value) || !Array.isArray(value.cases)) return { cases: [value].flat(), keys: [] };
  // Any other key beside `cases` would be ignored, so it is left for validation to refuse.
  const alone = Object.keys(value).every((key) => key === "cases" || key === "$schema");
  return alone ? { cases: value.cases, keys: ["cases"] } : { cases: [value], keys: [] };
}

function fromCsv(path: string): Entry[] {
  return readCsv(path, ["id", "kind", "prompt", "must_include", ...Object.keys(writtenCaseSchema.shape)]).map(
    ({ line, cells }) => {
      const value: JsonObject = {};
      const problems: FieldProblem[] = [];
      for (const [column, cell] of Object.entries(cells)) {
        if (cell.trim() === "") continue;
        const reading = readCell(column, cell);
        if ("value" in reading) value[column] = reading.value;
        else problems.push({ keys: [column], message: reading.problem });
      }
      return { value, problems, lineOf: () => line };
    },
  );
}
