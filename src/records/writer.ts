import { appendFileSync, closeSync, existsSync, openSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../support/errors.js";
import { claimFile, isClaimedHere } from "../support/files/lock.js";
import { OUT, writing } from "../support/files/write.js";
import { isObject, type JsonObject, parseJson, stringifyJson } from "../support/json.js";
import type { Header, Origin } from "./header.js";
import { changedParts, identityOf } from "./identity.js";
import { assertRecordName, refuseExisting } from "./overwrite.js";
import { readRecord } from "./read.js";
import { type RecordKind, type Result, resultKey, type StoredRecord } from "./record.js";

export const RUNS_FOLDER = "runs";
/** `--out` cannot go with `--resume`. */
const COPY_ELSEWHERE = { otherPlace: "Copy it to a folder that you can write to, and resume the copy." };

export interface Destination extends Origin {
  path: string;
  /** Continue the record that is there. Otherwise the file must not exist. */
  resume?: boolean;
}

export function fileNameOf(model: string): string {
  return model
    .replace(/[/\\]+$/, "")
    .replace(/^.*[/\\]|\.gguf$/gi, "")
    .replace(/[^\w.-]+/g, "-")
    .slice(0, 80);
}

/** `runs/<UTC time>-<model>.jsonl`, with a number added if that is taken. */
export function defaultRecordPath(model: string): string {
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
  for (let copy = 1; ; copy += 1) {
    const path = join(RUNS_FOLDER, `${time}-${fileNameOf(model)}${copy > 1 ? `-${copy}` : ""}.jsonl`);
    if (!existsSync(path) && !isClaimedHere(path)) return path;
  }
}

/** Appends to one record. Each line reaches the file before the next measurement starts. */
export class RecordWriter<H extends Header, R extends Result> {
  readonly #kind: RecordKind<H, R>;
  readonly #destination: Destination;
  readonly #release: () => void;
  readonly #results = new Map<string, R>();
  #header: H | undefined;
  #file: number | undefined;
  #finished = false;

  private constructor(kind: RecordKind<H, R>, destination: Destination) {
    this.#kind = kind;
    this.#destination = destination;
    this.#release = claimFile(destination.path, destination.resume ? COPY_ELSEWHERE : OUT);
  }

  /** Proves that the record can be written, before any time is spent on a model. */
  static async open<H extends Header, R extends Result>(
    kind: RecordKind<H, R>,
    destination: Destination,
  ): Promise<RecordWriter<H, R>> {
    if (!destination.resume) assertRecordName(destination.path);
    const writer = new RecordWriter(kind, destination);
    try {
      if (destination.resume) writer.#adopt(await readRecord(destination.path, kind));
      else await refuseExisting(kind, destination);
      return writer;
    } catch (error) {
      writer.close();
      throw error;
    }
  }

  /** Everything so far; undefined for a new record until `begin`. */
  get record(): StoredRecord<H, R> | undefined {
    if (!this.#header) return undefined;
    const { path } = this.#destination;
    return { path, header: this.#header, results: [...this.#results.values()], finished: this.#finished };
  }

  /** Writes the first line or, on resuming, refuses a run that would measure something else. */
  begin(header: H): void {
    const { path, spec, invocation } = this.#destination;
    if (this.#header) {
      refuseDifferences(path, this.#identify(this.#header), this.#identify(header));
      this.#guarded(() => mendLastLine(path));
      this.#file = this.#guarded(() => openSync(path, "a"));
    } else {
      this.#file = this.#guarded(() => openSync(path, "ax"));
      this.#write({ ...header, spec, invocation });
      this.#header = { ...header, spec, invocation };
    }
  }

  /** What a resumed record already holds for this id and attempt. */
  stored(id: string, attempt = 1): R | undefined {
    return this.#results.get(resultKey({ id, attempt }));
  }

  append(result: R): void {
    this.#write(result);
    this.#results.set(resultKey(result), result);
    this.#finished = false;
  }

  /** Closes the record with its summary, unless it ends with one already. */
  finish(summarize: (record: StoredRecord<H, R>) => object): StoredRecord<H, R> {
    const { record } = this;
    if (!record) throw new Error("finish() before begin()");
    const whole = { ...record, finished: true };
    if (!this.#finished) this.#write({ type: "summary", ...summarize(whole) });
    this.#finished = true;
    return whole;
  }

  /** Marks the record so that no command takes its results. They stay in the file, for people to read. */
  invalidate(reason: string): void {
    if (this.#file !== undefined) this.#write({ type: "invalid", reason });
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
    this.#release();
  }

  #adopt({ header, results, finished }: StoredRecord<H, R>): void {
    this.#header = header;
    this.#finished = finished;
    for (const result of results) this.#results.set(resultKey(result), result);
  }

  #identify(header: H): JsonObject {
    // Undefined would mean unknown, and match anything. A part that the plan leaves out must stay out.
    const plan = Object.entries(this.#kind.plan(header)).map(([part, value]) => [part, value ?? null]);
    return { ...identityOf(header), ...Object.fromEntries(plan) };
  }

  #write(line: object): void {
    const file = this.#file;
    if (file === undefined) throw new Error("append() before begin()");
    this.#guarded(() => appendFileSync(file, `${stringifyJson(line)}\n`));
  }

  #guarded<T>(work: () => T): T {
    return writing(this.#destination.path, {}, work);
  }
}

function refuseDifferences(path: string, stored: JsonObject, now: JsonObject): void {
  const changed = changedParts(stored, now);
  if (changed.length === 0) return;
  throw new InputError(
    `Cannot resume ${path}: the ${changed.join(" and the ")} changed since it was started.`,
    "Restore what it used, or start a new record without --resume.",
  );
}

/** Ends a last line that lacks only its line break, and removes one that a crash tore. */
function mendLastLine(path: string): void {
  const bytes = readFileSync(path);
  const start = bytes.lastIndexOf("\n", -2) + 1;
  const last = bytes.toString("utf8", start);
  if (last.trim() !== "" && !isObject(parseJson(last.trim()))) truncateSync(path, start);
  else if (!last.endsWith("\n")) appendFileSync(path, "\n");
}
