import { readdirSync, statSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import { InputError } from "../support/errors.js";
import { holdsJsonLines, readJson, readJsonLines } from "../support/files/json.js";
import { reading } from "../support/files/text.js";
import { type KeyPath, readYaml, type YamlFile } from "../support/files/yaml.js";
import { isObject, type JsonObject, objectOf } from "../support/json.js";
import { linesOfObjects } from "../support/json-text.js";
import { type FieldProblem, validate } from "../support/schema-problems.js";
import { suggest } from "../support/suggest.js";
import { withoutNulls } from "./case.js";
import { defaultsSchema, inheritedBy } from "./defaults.js";
import type { Entry } from "./entry.js";
import { entriesOfTable } from "./table.js";
import { holdsCaseText } from "./yaml-text.js";

const READERS = new Map<string, (path: string) => Iterable<Entry>>([
  [".jsonl", fromAnyJson],
  [".ndjson", fromAnyJson],
  [".json", fromAnyJson],
  [".yaml", fromYaml],
  [".yml", fromYaml],
  [".csv", entriesOfTable],
  [".tsv", entriesOfTable],
]);

const EXTENSIONS = [...READERS.keys()].join(", ");
const FILE_KEYS = ["cases", "defaults", "$schema"];

/** These files, and every case file below these folders in order of name. Each comes once. */
export function caseFilesAt(paths: readonly string[]): string[] {
  const files = paths.flatMap((path) => reading(path, () => filesAt(path)));
  return [...new Map(files.map((file) => [resolve(file), file])).values()];
}

function filesAt(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" })
    .filter((name) => READERS.has(extname(name).toLowerCase()) && !/(^|[/\\])(\.|~\$)/.test(name))
    .sort();
  if (names.length > 0) return names.map((name) => join(path, name));
  throw new InputError(
    `${path} holds no case files (${EXTENSIONS}).`,
    "swapgate init writes some to start from.",
  );
}

export function readEntries(path: string, ending: string = extname(path)): Iterable<Entry> {
  const read = READERS.get(ending.toLowerCase());
  if (!read)
    throw new InputError(
      `${path} is not a case file.`,
      `Save it in one of these formats, with its ending: ${EXTENSIONS}.`,
    );
  return read(path);
}

function fromYaml(path: string): Entry[] {
  return entriesIn(readYaml(path, holdsCaseText, "exact"));
}

function fromAnyJson(path: string): Iterable<Entry> {
  return holdsJsonLines(path) ? fromJsonLines(path) : fromJson(path);
}

function* fromJsonLines(path: string): Generator<Entry> {
  for (const row of readJsonLines(path)) {
    const lineOf = (): number => row.line;
    if ("problem" in row) yield { value: undefined, problems: [{ keys: [], message: row.problem }], lineOf };
    else if (isWrapped(row.value)) yield* entriesIn({ value: row.value, lineOf });
    else yield { value: row.value, lineOf };
  }
}

/** A problem is placed on the line where its case, or the defaults, open. */
function fromJson(path: string): Entry[] {
  const { value, source } = readJson(path, "Write one array of cases, or one case on each line.");
  let lines: { top: number[]; cases: number[] } | undefined;
  const lineOf = ([key, index]: KeyPath): number => {
    lines ??= { top: linesOfObjects(source, 1), cases: linesOfObjects(source, 2) };
    if (typeof key === "number") return lines.top[key] ?? 1;
    if (key === "defaults") return lines.top[0] ?? 1;
    return (key === "cases" ? lines.cases[objectsBeforeCases(value) + Number(index)] : undefined) ?? 1;
  };
  return entriesIn({ value, lineOf });
}

/** Objects in the defaults lie as deep as the cases do. */
function objectsBeforeCases(file: unknown): number {
  if (!isObject(file) || !isObject(file.defaults)) return 0;
  const keys = Object.keys(file);
  return keys.indexOf("defaults") < keys.indexOf("cases")
    ? Object.values(file.defaults).filter(isObject).length
    : 0;
}

/** A file holds a list of cases, the same under `cases` with any `defaults` beside it, or a single case. */
function entriesIn(file: YamlFile): Entry[] {
  const { value, lineOf, wordAt } = file;
  const placed = (inFile: (keys: KeyPath) => KeyPath): Pick<Entry, "lineOf" | "wordAt"> => ({
    lineOf: (keys) => lineOf(inFile(keys)),
    wordAt: wordAt && ((keys) => wordAt(inFile(keys))),
  });
  if (!isWrapped(value)) {
    if (!Array.isArray(value)) return value == null ? [] : [file];
    return value.map((item, index) => ({ value: item, ...placed((keys) => [index, ...keys]) }));
  }
  const { cases, defaults, problems } = partsOf(value);
  const entries = cases.map((own, index): Entry => {
    const inherited = isObject(own) ? inheritedBy(own, defaults) : {};
    return {
      value: isObject(own) ? { ...inherited, ...own } : own,
      inherited: Object.keys(inherited),
      ...placed((keys) =>
        Object.hasOwn(inherited, keys[0] ?? "") ? ["defaults", ...keys] : ["cases", index, ...keys],
      ),
    };
  });
  return problems.length > 0 ? [{ value: undefined, problems, lineOf }] : entries;
}

function isWrapped(value: unknown): value is JsonObject {
  return isObject(value) && ("cases" in value || "defaults" in value);
}

function partsOf(file: JsonObject): { cases: unknown[]; defaults: JsonObject; problems: FieldProblem[] } {
  const defaults = file.defaults ?? {};
  const checked = validate(defaultsSchema, withoutNulls(defaults));
  const problems = [
    ...Object.keys(file)
      .filter((key) => !FILE_KEYS.includes(key))
      .map((key) => {
        const remedy = suggest(key, FILE_KEYS, "Put it under defaults, or into a case.");
        return { keys: [key], message: `unknown field "${key}" beside cases and defaults. ${remedy}` };
      }),
    ...(Array.isArray(file.cases)
      ? []
      : [{ keys: ["cases"], message: "should list the cases, beside defaults in one YAML or JSON object" }]),
    ...("problems" in checked ? checked.problems : []).map(({ keys, message }) => ({
      keys: ["defaults", ...keys],
      message,
    })),
  ];
  return { cases: [file.cases].flat(), defaults: objectOf(defaults), problems };
}
