import { existsSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { isCollection, isMap, isNode, isSeq, parseDocument } from "yaml";
import { SENT_FIELDS } from "../../cases/case.js";
import type { Image } from "../../models/message.js";
import { InputError } from "../../support/errors.js";
import { encodedLike, readBytes, readText } from "../../support/files/text.js";
import { createFile, OUT, replaceFile } from "../../support/files/write.js";
import { linesAndCommasIn, readYaml } from "../../support/files/yaml.js";
import { sha256 } from "../../support/hash.js";
import type { JsonObject } from "../../support/json.js";
import { LIMITS } from "../../support/limits.js";
import { firstText, objectAt, objectsIn } from "../values.js";

const HEADER = `# Written by swapgate import, and yours to edit: importing again only adds to the end.
# The checks test an answer's form. Those under \`suggested\` decide nothing until you move them up
# into the case, by hand or with swapgate curate. \`meta.answers\` is what was answered then, right or wrong.
# The next lines list what has been imported, so that a case that you delete does not come back.
`;
const LEDGER_LINE = /^# imported:(.*)\n/gm;
const LEDGER = { digits: 12, perLine: 8 };
/** A file is left a quarter of its limits for what the user adds. */
const ROOM = { bytes: LIMITS.yamlBytes * 0.75, linesAndCommas: LIMITS.yamlLinesAndCommas * 0.75 };
const SHAPES_A_REQUEST = [...SENT_FIELDS, "system_file", "prompt_file", "vars", "follow_ups"];

interface Part {
  path: string;
  /** What the file holds now; undefined if it does not exist. */
  text?: string;
  size: Size;
  added: { yaml: string; fingerprint: string }[];
}

type Size = typeof ROOM;

/** The file that `import` writes. What does not fit into one YAML file goes on in NAME.2.yaml and so on. */
export class CaseFiles {
  readonly path: string;
  /** The job that the cases of each group are in, which the user may have renamed. */
  readonly jobOfGroup = new Map<string, string>();
  readonly jobs = new Set<string>();
  readonly #sentDefaults = new Set<string>();
  readonly #imported = new Set<string>();
  readonly #ids = new Set<string>();
  readonly #parts: Part[] = [];

  constructor(path: string) {
    this.path = path;
    while (existsSync(this.#nextPath())) this.#read(this.#nextPath());
  }

  hasImported(fingerprint: string, id: string): boolean {
    return this.#imported.has(fingerprint.slice(0, LEDGER.digits)) || this.#ids.has(id);
  }

  /** The case with null for each of the file's defaults that would change what the app sent. */
  withoutSentDefaults(written: JsonObject): JsonObject {
    const unset = [...this.#sentDefaults].filter((field) => !(field in written));
    return { ...written, ...Object.fromEntries(unset.map((field) => [field, null])) };
  }

  /** Writes an image into a folder beside the file, and gives its path from there. */
  storeImage({ media_type, base64 }: Image): string {
    const name = `${basename(this.path, extname(this.path))}-images/${sha256(base64).slice(0, 16)}.${basename(media_type)}`;
    createFile(join(dirname(this.path), name), Buffer.from(base64, "base64"), OUT);
    return name;
  }

  /** False if the case is too large for any file. */
  add(yaml: string, fingerprint: string): boolean {
    const size = sizeOf(indented(yaml, 2) + fingerprint);
    if (!fits(size)) return false;
    let part = this.#parts.at(-1);
    if (!part || !fits(sum(part.size, size))) {
      part = { path: this.#nextPath(), size: sizeOf(HEADER), added: [] };
      this.#parts.push(part);
    }
    part.size = sum(part.size, size);
    part.added.push({ yaml, fingerprint });
    return true;
  }

  /** Gives the paths that changed. */
  save(): string[] {
    const changed = this.#parts.filter(({ added }) => added.length > 0);
    for (const { path, text, added } of changed) {
      const cases = withCases(text ?? `${HEADER}\ncases:\n`, added.map(({ yaml }) => `\n${yaml}`).join(""));
      const hashes = added.map(({ fingerprint }) => fingerprint.slice(0, LEDGER.digits));
      const whole = withLedger(cases, hashes);
      replaceFile(path, text === undefined ? whole : encodedLike(readBytes(path), whole), OUT);
    }
    return changed.map(({ path }) => path);
  }

  #nextPath(): string {
    return this.#parts.length === 0 ? this.path : this.path.replace(/\.\w+$/, `.${this.#parts.length + 1}$&`);
  }

  #read(path: string): void {
    const value = readYaml(path).value ?? [];
    const list = Array.isArray(value) ? value : objectAt(value).cases;
    if (list !== null && !Array.isArray(list))
      throw new InputError(`${path} exists, and does not hold a list of cases.`, OUT.otherPlace);
    const text = readText(path);
    this.#parts.push({ path, text, size: sizeOf(text), added: [] });
    for (const field of SHAPES_A_REQUEST)
      if (field in objectAt(value, "defaults")) this.#sentDefaults.add(field);
    for (const [, hashes = ""] of text.matchAll(LEDGER_LINE))
      for (const hash of hashes.split(" ")) this.#imported.add(hash);
    // A group's job is the one that most of its cases are in.
    const votes = new Map<string, number>();
    for (const { id, job: given, meta } of objectsIn(list)) {
      const [job, group] = [firstText(given), firstText(objectAt(meta).group)];
      this.#ids.add(firstText(id) ?? "");
      if (job) this.jobs.add(job);
      if (!job || !group) continue;
      const count = (votes.get(group + job) ?? 0) + 1;
      votes.set(group + job, count);
      if (count > (votes.get(group + this.jobOfGroup.get(group)) ?? 0)) this.jobOfGroup.set(group, job);
    }
  }
}

function sizeOf(text: string): Size {
  return { bytes: Buffer.byteLength(text), linesAndCommas: linesAndCommasIn(text) };
}

function sum(a: Size, b: Size): Size {
  return { bytes: a.bytes + b.bytes, linesAndCommas: a.linesAndCommas + b.linesAndCommas };
}

function fits({ bytes, linesAndCommas }: Size): boolean {
  return bytes <= ROOM.bytes && linesAndCommas <= ROOM.linesAndCommas;
}

function indented(yaml: string, columns: number): string {
  return yaml.replace(/^(?=.)/gm, " ".repeat(columns));
}

/** Inserts text after the last case, so that every other character of the file stays as the user left it. */
function withCases(source: string, cases: string): string {
  const text = source.endsWith("\n") ? source : `${source}\n`;
  const document = parseDocument(text, { uniqueKeys: false });
  const isMapped = isMap(document.contents);
  const list = isMapped ? document.get("cases", true) : document.contents;
  const [start, end] = (isNode(list) && list.range) || [];
  if (start === undefined || end === undefined) return `${text}cases:${indented(cases, 2)}`;
  const hasCases = isSeq(list) && list.items.length > 0;
  const inBrackets = [document.contents, list].find(
    (node) => isCollection(node) && node.flow && node.items.length > 0,
  );
  if (isCollection(inBrackets)) {
    // Items cannot be added to brackets as text.
    inBrackets.flow = false;
    return withCases(document.toString({ lineWidth: 0 }), cases);
  }
  if (hasCases) {
    const column = start - (text.lastIndexOf("\n", start) + 1);
    const at = text.indexOf("\n", end - 1) + 1;
    return text.slice(0, at) + indented(cases, column) + text.slice(at);
  }
  const lineEnd = text.indexOf("\n", end);
  return (
    (text.slice(0, start) + text.slice(end, lineEnd)).replace(/ $/, "") +
    indented(cases, isMapped ? 2 : 0) +
    text.slice(lineEnd + 1)
  );
}

function withLedger(text: string, hashes: readonly string[]): string {
  const lines = hashes.map((hash, index) =>
    index % LEDGER.perLine === 0 ? `\n# imported: ${hash}` : ` ${hash}`,
  );
  const ledger = `${lines.join("").slice(1)}\n`;
  const last = [...text.matchAll(LEDGER_LINE)].at(-1);
  if (!last)
    return text.startsWith(HEADER)
      ? HEADER + ledger + text.slice(HEADER.length)
      : `${HEADER}${ledger}\n${text}`;
  const at = last.index + last[0].length;
  return text.slice(0, at) + ledger + text.slice(at);
}
