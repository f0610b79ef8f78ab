import {
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  parse,
  parseDocument,
  stringify,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { exactNumberTags, YAML_STYLE } from "../support/files/yaml-parse.js";
import { isObject, isSameJson, type JsonObject, stringifyJson } from "../support/json.js";

/*
 * Changes a value in YAML or JSON by cutting and inserting text. Writing the parsed document out again would
 * fold, quote and indent the rest of the file anew.
 */

export type Dialect = "yaml" | "json";

interface Cut {
  start: number;
  end: number;
  text: string;
}

/** A list's item or a map's pair, from its dash or key to the end of its value. */
interface Member {
  name: string;
  start: number;
  end: number;
  node: unknown;
}

const ONE_LINE = {
  ...YAML_STYLE,
  collectionStyle: "flow",
  blockQuote: false,
  doubleQuotedAsJSON: true,
  flowCollectionPadding: false,
} as const;
const QUOTED = {
  ...YAML_STYLE,
  defaultStringType: "QUOTE_DOUBLE",
  defaultKeyType: "PLAIN",
  doubleQuotedAsJSON: true,
} as const;
const SHORT = 70;
/** New checks go above these, beside the case's others. */
const LAST_FIELDS = ["suggested", "meta"];

/** A case file with its case number `index` changed from `before` to `after`, or removed if that is undefined. */
export function spliceCase(
  source: string,
  dialect: Dialect,
  index: number,
  before: JsonObject,
  after: JsonObject | undefined,
): string {
  const text = source.endsWith("\n") ? source : `${source}\n`;
  const { contents } = parseDocument(text, { keepSourceTokens: true, uniqueKeys: false });
  const list = isMap(contents) ? contents.get("cases", true) : contents;
  const splicer = new Splicer(text, dialect);
  if (!isSeq(list)) splicer.change(contents, before, after ?? []);
  else if (after) splicer.change(list.items[index], before, after);
  else splicer.removeItem(list, index);
  return text === source ? splicer.result : splicer.result.replace(/(?<=[\]}])\n$/, "");
}

class Splicer {
  readonly #text: string;
  readonly #dialect: Dialect;
  readonly #cuts: Cut[] = [];

  constructor(text: string, dialect: Dialect) {
    this.#text = text;
    this.#dialect = dialect;
  }

  /** Insertions at one place keep the order in which they were made, inner ones first. */
  get result(): string {
    let [text, done] = ["", 0];
    for (const cut of this.#cuts.toSorted((a, b) => a.start - b.start)) {
      text += this.#text.slice(done, cut.start) + cut.text;
      done = Math.max(done, cut.end);
    }
    return text + this.#text.slice(done);
  }

  change(node: unknown, before: unknown, after: unknown): void {
    if (!isNode(node) || isSameJson(before, after)) return;
    if (isMap(node) && isObject(before) && isObject(after)) this.#changeMap(node, before, after);
    else if (isSeq(node) && Array.isArray(before) && Array.isArray(after))
      this.#changeList(node, before, after);
    else this.#replace(node, after);
  }

  removeItem(list: YAMLSeq, index: number): void {
    if (list.items.length === 1) this.#replace(list, []);
    else this.#remove(list, (_, at) => at === index);
  }

  #changeMap(map: YAMLMap, before: JsonObject, after: JsonObject): void {
    const members = this.#membersOf(map);
    const isGone = ({ name }: Member): boolean => Object.hasOwn(before, name) && !Object.hasOwn(after, name);
    if (members.every(isGone)) {
      this.#replace(map, after);
      return;
    }
    for (const member of members.filter((each) => !isGone(each))) {
      const { name, node, start } = member;
      if (isSameJson(before[name], after[name])) continue;
      if (map.flow || canChangeInPlace(node, after[name]) || this.#isShort(after[name])) {
        this.change(node, before[name], after[name]);
      } else this.#replaceWithBlock(member, this.#block({ [name]: after[name] }, this.#columnOf(start)));
    }
    this.#remove(map, isGone);
    // A value from `defaults` or a merge has no pair here, and gets one only if it changes.
    const names = new Set(members.map(({ name }) => name));
    const added = Object.entries(after).filter(
      ([name, value]) => !names.has(name) && !isSameJson(before[name], value),
    );
    this.#append(
      map,
      added.map((pair) => Object.fromEntries([pair])),
      members.findLast((member) => !isGone(member) && !LAST_FIELDS.includes(member.name)),
    );
  }

  #changeList(list: YAMLSeq, before: unknown[], after: unknown[]): void {
    if (before.length === 0 || after.length === 0) {
      this.#replace(list, after);
      return;
    }
    const gone = new Set<number>();
    let next = 0;
    for (const [index, item] of before.entries()) {
      if (before.length - gone.size > after.length && !isSameJson(item, after[next])) gone.add(index);
      else this.change(list.items[index], item, after[next++]);
    }
    this.#remove(list, (_, index) => gone.has(index));
    this.#append(
      list,
      after.slice(next).map((item) => [item]),
    );
  }

  /** At least one member stays. Comments on lines of their own between members stay too. */
  #remove(parent: YAMLMap | YAMLSeq, isGone: (member: Member, index: number) => boolean): void {
    const members = this.#membersOf(parent);
    const gone = members.map(isGone);
    const [firstKept, lastKept] = [gone.indexOf(false), gone.lastIndexOf(false)];
    for (const [index, { start, end }] of members.entries()) {
      if (!gone[index]) continue;
      const rest = this.#text.slice(end, this.#lineEndAt(end));
      const hasOwnLines =
        this.#startsLine(start) &&
        (index > firstKept || this.#startsLine(members[0]?.start ?? 0)) &&
        (!parent.flow || (index < lastKept && /^[ \t]*,[ \t]*(#.*)?\n/.test(rest)));
      if (hasOwnLines) this.#cut(start - this.#columnOf(start), end + rest.length, "");
      else if (index < lastKept) this.#cut(start, members[index + 1]?.start ?? end, "");
      else this.#cut(members[index - 1]?.end ?? start, end, "");
    }
  }

  /** Each of `additions` is a collection of one member. They go after the member `last`. */
  #append(parent: YAMLMap | YAMLSeq, additions: unknown[], last = this.#membersOf(parent).at(-1)): void {
    if (!last) return;
    const column = this.#columnOf(last.start);
    for (const addition of additions) {
      if (parent.flow) {
        const gap = this.#startsLine(last.start)
          ? `\n${this.#text.slice(last.start - column, last.start)}`
          : " ";
        this.#cut(last.end, last.end, `,${gap}${this.#oneLine(addition).slice(1, -1)}`);
      } else {
        const end = this.#lineEndAt(last.end);
        this.#cut(end, end, `${" ".repeat(column)}${this.#block(addition, column)}\n`);
      }
    }
  }

  #replace(node: Node, value: unknown): void {
    const [start = 0] = node.range ?? [];
    const end = this.#endOf(node);
    const written = this.#oneLine([value]).slice(1, -1);
    // A block list may stand in its key's column, where nothing else may.
    const colon = isSeq(node) && !node.flow ? /:(?=\s*$)/.exec(this.#text.slice(0, start).slice(-200)) : null;
    if (colon) this.#cut(Math.max(0, start - 200) + colon.index + 1, end, ` ${written}`);
    else
      this.#cut(start, end, (start === end || (isSeq(node) && !node.flow && start > 0) ? " " : "") + written);
  }

  /** A comment at the end of the old value moves to the line of the key. */
  #replaceWithBlock({ start, end }: Member, block: string): void {
    const lineEnd = this.#lineEndAt(end) - 1;
    const comment = this.#text.slice(end, lineEnd);
    this.#cut(
      start,
      lineEnd,
      block.replace(/(?=\n|$)/, () => comment),
    );
  }

  #membersOf(parent: YAMLMap | YAMLSeq): Member[] {
    const startOf = (node: unknown): number => (isNode(node) ? (node.range?.[0] ?? 0) : 0);
    if (isMap(parent)) {
      return parent.items.map(({ key, value }) => ({
        name: isScalar(key) ? String(key.source) : "",
        start: startOf(key),
        end: this.#endOf(value ?? key),
        node: value,
      }));
    }
    const items = parent.srcToken?.type === "block-seq" ? parent.srcToken.items : [];
    const dashes = items.flatMap(({ start }) => start.filter(({ type }) => type === "seq-item-ind"));
    return parent.items.map((node, index) => ({
      name: "",
      start: dashes[index]?.offset ?? startOf(node),
      end: this.#endOf(node),
      node,
    }));
  }

  /** The end of the last character of the value itself. The library's range takes in line ends and comments. */
  #endOf(node: unknown): number {
    if ((isMap(node) || isSeq(node)) && !node.flow) return this.#membersOf(node).at(-1)?.end ?? 0;
    const [start = 0, end = 0] = (isNode(node) && node.range) || [];
    return end > start && this.#text[end - 1] === "\n" ? end - 1 : end;
  }

  #lineEndAt(offset: number): number {
    return this.#text.indexOf("\n", offset) + 1 || this.#text.length;
  }

  #startsLine(offset: number): boolean {
    return this.#text.slice(offset - this.#columnOf(offset), offset).trim() === "";
  }

  #columnOf(offset: number): number {
    return offset === 0 ? 0 : offset - this.#text.lastIndexOf("\n", offset - 1) - 1;
  }

  #isShort(value: unknown): boolean {
    const line = this.#oneLine([value]);
    return line.length <= SHORT && !line.includes("\\n");
  }

  #oneLine(collection: unknown): string {
    if (this.#dialect === "json") return stringifyJson(collection);
    const line = stringify(collection, ONE_LINE).trimEnd();
    return !line.includes("\n") && readsBack(line, collection) ? line : stringifyJson(collection);
  }

  /** Without the indent of its first line, and without a last line break. */
  #block(collection: unknown, column: number): string {
    const plain = stringify(collection, { ...YAML_STYLE, blockQuote: "literal", doubleQuotedAsJSON: true });
    // A block text that keeps its last line breaks would take in the blank lines that follow it.
    const isSafe = !/\|\d?\+$/m.test(plain) && readsBack(plain, collection);
    const lines = isSafe ? plain : stringify(collection, QUOTED);
    return lines.slice(0, -1).replace(/\n(?=[^\n])/g, `\n${" ".repeat(column)}`);
  }

  #cut(start: number, end: number, text: string): void {
    this.#cuts.push({ start, end, text });
  }
}

/** The library writes a few odd texts, such as one of only spaces and line breaks, in a form that it misreads. */
function readsBack(yaml: string, value: unknown): boolean {
  try {
    return isSameJson(parse(yaml, { customTags: exactNumberTags, logLevel: "error" }), value);
  } catch {
    return false;
  }
}

function canChangeInPlace(node: unknown, value: unknown): boolean {
  if (isMap(node)) return node.items.length > 0 && isObject(value);
  return isSeq(node) && node.items.length > 0 && Array.isArray(value);
}
