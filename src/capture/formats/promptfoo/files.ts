import { readdirSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import Papa from "papaparse";
import { DocumentReader } from "../../../cases/documents.js";
import { InputError } from "../../../support/errors.js";
import { readJsonLines } from "../../../support/files/json.js";
import { parseYaml } from "../../../support/files/yaml.js";
import { isObject, type JsonObject } from "../../../support/json.js";
import { escapePattern } from "../../../support/pattern.js";
import { excerpt } from "../../../support/text.js";
import { Skip } from "../../exchange.js";
import { asText } from "../../values.js";

const CODE_FILE = /\.([cm]?[jt]s|py|rb|go|sh)(:[\w.]+)?$|^(exec|package):/;

export const NEEDS_CODE = new Skip("it needs code to be run");

export function isReference(value: unknown): value is string {
  return typeof value === "string" && value.startsWith("file://");
}

/** Reads what a configuration refers to: only data, and only from its own folder or the current one. */
export class ReferencedFiles {
  readonly #config: string;
  readonly #reader: DocumentReader;

  constructor(config: string) {
    this.#config = config;
    this.#reader = new DocumentReader([".", dirname(config)]);
  }

  text(reference: string): string {
    const path = reference.replace(/^file:\/\//, "");
    if (CODE_FILE.test(path)) throw NEEDS_CODE;
    if (/^\w+:\/\//.test(path)) throw new Skip("it is on the web, and nothing is fetched");
    // A hidden file, such as .env, is more likely to hold keys than tests.
    if (/(^|[/\\])\.[^./\\]/.test(path)) throw new Skip("it names a hidden file");
    try {
      return this.#reader.text(path, this.#config);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new Skip(`${excerpt(path, 80)} is missing, not text, or outside the project's folder`);
    }
  }

  /** Parsed where the file's ending says that it is data. */
  value(reference: string): unknown {
    const text = this.text(reference);
    const path = resolve(dirname(this.#config), reference.replace(/^file:\/\//, ""));
    const ending = extname(path).toLowerCase();
    if (ending === ".csv") return rowsOf(path, text);
    if (ending !== ".jsonl")
      return /^\.(json|ya?ml)$/.test(ending) ? parseYaml(path, text, undefined, "exact").value : text.trim();
    return [...readJsonLines(path)].map((row) => {
      if ("problem" in row) throw new InputError(`${path}:${row.line}: ${row.problem}.`, "Mend the line.");
      return row.value;
    });
  }

  /** With every reference inside it read. */
  resolved(value: unknown): unknown {
    if (isReference(value)) return this.value(value);
    if (Array.isArray(value)) return value.map((item) => this.resolved(item));
    return isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.resolved(item)]))
      : value;
  }

  /** The files that a name with `*` stands for. */
  matching(reference: string): string[] {
    const path = reference.replace(/^file:\/\//, "");
    if (!/^[^*]*\*[^*]*(\*[^*]*)?$/.test(basename(path))) return [reference];
    const pattern = new RegExp(`^${basename(path).split("*").map(escapePattern).join(".*")}$`);
    try {
      const names = readdirSync(resolve(dirname(this.#config), dirname(path))).filter((name) =>
        pattern.test(name),
      );
      return names.length > 0
        ? names.sort().map((name) => `file://${join(dirname(path), name)}`)
        : [reference];
    } catch {
      return [reference];
    }
  }
}

/** Column names are variables, so unlike those of a case file they keep their spelling. */
function rowsOf(path: string, text: string): JsonObject[] {
  const { data, errors } = Papa.parse<JsonObject>(text, {
    header: true,
    skipEmptyLines: "greedy",
    transformHeader: (name) => name.trim(),
    delimiter: separatorIn(text),
  });
  const error = errors.find(({ code }) => code !== "TooFewFields");
  if (error)
    throw new InputError(
      `${path}: row ${(error.row ?? 0) + 2}: ${error.message}.`,
      "Start it with one row of column names, and put quotes around a cell that holds the separator.",
    );
  return data.map((row) =>
    Object.fromEntries(
      Object.entries(row)
        .filter(([name]) => name)
        .map(([name, cell]) => [name, asText(cell)]),
    ),
  );
}

/** From the header alone, since the cells are prose full of commas. */
function separatorIn(text: string): string {
  return /[,;\t]/.exec(text.trimStart().split("\n", 1)[0] ?? "")?.[0] ?? ",";
}
