import { readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { DocumentReader } from "../../../cases/documents.js";
import { getOrInsert } from "../../../support/collections.js";
import { InputError } from "../../../support/errors.js";
import { readCsv } from "../../../support/files/csv.js";
import { readJson, readJsonRows } from "../../../support/files/json.js";
import { readYaml } from "../../../support/files/yaml.js";
import { mapMembers } from "../../../support/json.js";
import { escapePattern } from "../../../support/pattern.js";
import { excerpt } from "../../../support/text.js";
import { Skip } from "../../exchange.js";

const CODE_FILE = /\.([cm]?[jt]s|py|rb|go|sh)(:[\w.]+)?$|^(exec|package):/;
const TEST_COLUMNS = ["__expected", "__expected1", "__description"];

export const ON_THE_WEB = new Skip("it is on the web, and nothing is fetched");
export const NEEDS_CODE = new Skip("it needs code to be run");

export function isReference(value: unknown): value is string {
  return typeof value === "string" && value.startsWith("file://");
}

/** Reads what a configuration refers to: only data, and only from its own folder or the current one. */
export class ReferencedFiles {
  readonly #config: string;
  readonly #reader: DocumentReader;
  /** Each test may name the same file. */
  readonly #values = new Map<string, unknown>();

  constructor(config: string) {
    this.#config = config;
    this.#reader = new DocumentReader([".", dirname(config)]);
  }

  text(reference: string): string {
    const path = reference.replace(/^file:\/\//, "");
    if (CODE_FILE.test(path)) throw NEEDS_CODE;
    if (/^\w+:\/\//.test(path)) throw ON_THE_WEB;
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
    return getOrInsert(this.#values, reference, () => this.#parse(reference));
  }

  /** With every reference inside it read. */
  resolved(value: unknown): unknown {
    return isReference(value) ? this.value(value) : mapMembers(value, (item) => this.resolved(item));
  }

  /** The files that a name with `*` stands for. */
  matching(reference: string): string[] {
    const path = reference.replace(/^file:\/\//, "");
    if (!/^[^*]*\*[^*]*(\*[^*]*)?$/.test(basename(path))) return [reference];
    const pattern = new RegExp(`^${basename(path).split("*").map(escapePattern).join(".*")}$`);
    try {
      const names = readdirSync(resolve(dirname(this.#config), dirname(path))).sort();
      const matches = names.filter((name) => pattern.test(name));
      return matches.length > 0 ? matches.map((name) => `file://${join(dirname(path), name)}`) : [reference];
    } catch {
      return [reference];
    }
  }

  #parse(reference: string): unknown {
    const text = this.text(reference);
    const path = resolve(dirname(this.#config), reference.replace(/^file:\/\//, ""));
    if (/\.csv$/i.test(path)) {
      // Column names are variables, so unlike those of a case file they keep their spelling.
      const options = { takesAnyColumns: true, nameOf: (heading: string): string => heading.trim() };
      return readCsv(path, TEST_COLUMNS, options).map(({ cells }) => cells);
    }
    if (/\.jsonl$/i.test(path)) return readJsonRows(path).map(({ value }) => value);
    if (/\.ya?ml$/i.test(path)) return readYaml(path, undefined, "exact").value;
    return /\.json$/i.test(path) ? readJson(path, "Mend the file.").value : text.trim();
  }
}
