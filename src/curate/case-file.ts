import { extname } from "node:path";
import type { Case } from "../cases/case.js";
import type { Entry } from "../cases/entry.js";
import { readEntries } from "../cases/files.js";
import { loadEntry, loadSuite, type SuiteOptions } from "../cases/suite.js";
import { InputError } from "../support/errors.js";
import { claimFile } from "../support/files/lock.js";
import { encodedLike, readBytes, textOf } from "../support/files/text.js";
import { replaceFile } from "../support/files/write.js";
import { isObject, isSameJson, type JsonObject, parseJson } from "../support/json.js";
import { LIMITS, MEBIBYTE } from "../support/limits.js";
import { spliceCase } from "./splice.js";

/** A case as its file has it, and as it is run. */
export interface FiledCase {
  file: CaseFile;
  entry: Entry;
  fields: JsonObject;
  testCase: Case;
}

/** All that is needed to put a file back as it was. */
export interface Snapshot {
  bytes: Buffer;
  cases: readonly FiledCase[];
}

/** One file of cases, which is written only while it still holds the bytes that were read. */
export class CaseFile {
  readonly path: string;
  readonly #options: SuiteOptions;
  #now: Snapshot;

  constructor(path: string, options: SuiteOptions) {
    this.path = path;
    this.#options = options;
    this.#now = this.#read(readBytes(path));
  }

  get snapshot(): Snapshot {
    return this.#now;
  }

  /** Why decisions cannot be saved in it, if so. */
  get obstacle(): string | undefined {
    if (!/\.[ct]sv$/i.test(this.path)) return undefined;
    return `${this.path} is a table, which curate does not change. Edit it in your spreadsheet.`;
  }

  /** Takes in what another program has written, and says whether there was any. Throws if that is no valid file. */
  reload(): boolean {
    const bytes = readBytes(this.path);
    if (bytes.equals(this.#now.bytes)) return false;
    this.#now = this.#read(bytes);
    return true;
  }

  /** The case that these fields would make. Throws what `validate` would say against them. */
  preview({ entry }: FiledCase, fields: JsonObject): Case {
    const lineOf = (): number => entry.lineOf([]);
    return loadEntry(this.path, { value: fields, lineOf }, this.#options).cases[0] as Case;
  }

  /** Gives the case these fields, or without any removes it. */
  save(filed: FiledCase, fields: JsonObject | undefined): void {
    if (this.obstacle) throw new InputError(this.obstacle);
    const changed = fields ? [{ ...filed, fields, testCase: this.preview(filed, fields) }] : [];
    const index = this.#now.cases.indexOf(filed);
    const cases = this.#now.cases.toSpliced(index, 1, ...changed);
    const before = this.#now.bytes;
    const bytes = encodedLike(before, this.#spliced(textOf(this.path, before), filed, index, fields));
    this.#replace(bytes, (draft) => {
      const entries = [...readEntries(draft, extname(this.path))];
      const [found, meant] = [entries.map(({ value }) => value), cases.map((each) => each.fields)];
      if (isSameJson(found, meant))
        return cases.map((each, at) => ({ ...each, entry: entries[at] as Entry }));
      throw new InputError(
        `${this.path}:${filed.entry.lineOf([])}: this part is shared with other cases, by defaults or an anchor.`,
        "Change it in an editor.",
      );
    });
  }

  restore({ bytes, cases }: Snapshot): void {
    this.#replace(bytes, () => cases);
  }

  #read(bytes: Buffer): Snapshot {
    const entries = [...readEntries(this.path)];
    const loaded = entries.length > 0 ? loadSuite([this.path], this.#options).cases : [];
    const cases = entries.map((entry, index) => ({
      file: this,
      entry,
      fields: entry.value as JsonObject,
      testCase: loaded[index] as Case,
    }));
    return { bytes, cases };
  }

  #spliced(text: string, filed: FiledCase, index: number, fields: JsonObject | undefined): string {
    const isYaml = /\.ya?ml$/i.test(this.path);
    const whole = isYaml ? undefined : parseJson(text);
    const isOneValue =
      Array.isArray(whole) || (isObject(whole) && ("cases" in whole || /\n\s*\S/.test(text.trim())));
    if (isYaml || isOneValue) {
      if (text.length <= LIMITS.yamlBytes)
        return spliceCase(text, isYaml ? "yaml" : "json", index, filed.fields, fields);
      throw new InputError(
        `${this.path} is over the ${LIMITS.yamlBytes / MEBIBYTE} MB that curate can change.`,
        "Split it, or write one case on each line.",
      );
    }
    const lines = text.split("\n");
    const at = filed.entry.lineOf([]) - 1;
    const line = fields ? [spliceCase(lines[at] ?? "", "json", 0, filed.fields, fields)] : [];
    return lines.toSpliced(at, 1, ...line).join("\n");
  }

  /** `casesIn` reads the draft back, and throws if it does not hold what was meant. */
  #replace(bytes: Buffer, casesIn: (draft: string) => readonly FiledCase[]): void {
    let { cases } = this.#now;
    const check = (draft: string): void => {
      try {
        cases = casesIn(draft);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        throw new InputError(error.message.replaceAll(draft, this.path), error.remedy);
      }
      if (!readBytes(this.path).equals(this.#now.bytes)) throw editedMeanwhile(this.path);
    };
    const release = claimFile(this.path);
    try {
      replaceFile(this.path, bytes, { check });
      this.#now = { bytes, cases };
    } finally {
      release();
    }
  }
}

export function editedMeanwhile(path: string): InputError {
  return new InputError(`${path} was edited meanwhile.`, "The page now shows that edit; decide again.");
}
