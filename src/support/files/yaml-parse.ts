import {
  Composer,
  type CST,
  type Document,
  isAlias,
  isNode,
  isSeq,
  Lexer,
  type LineCounter,
  type Node,
  Parser,
  Scalar,
  type ScalarTag,
  type Tags,
  visit,
  YAMLParseError,
} from "yaml";
import { ExactNumber, type Numbers, readNumber } from "../exact-number.js";
import { LIMITS } from "../limits.js";

export type KeyPath = readonly PropertyKey[];

/** The parser's stack holds the open collections, and also the document and the current scalar. */
const MAX_STACK = LIMITS.nesting + 2;
const BATCH = 50;

const EXACT_NUMBER: ScalarTag = {
  tag: "tag:yaml.org,2002:float",
  default: true,
  identify: (value) => value instanceof ExactNumber,
  test: /^(?=.{15}|.*[eE][-+]?\d{3})(?:[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?|0x[\da-fA-F]+|0o[0-7]+)$/,
  resolve: readNumber,
  stringify: ({ value }) => String(value),
};

/** As `customTags`, it makes the library read and write every digit of a number. */
export function exactNumberTags(tags: Tags): Tags {
  return [EXACT_NUMBER, ...tags];
}

/** Options for writing YAML with every digit, without folded lines and without aliases. */
export const YAML_STYLE = { customTags: exactNumberTags, lineWidth: 0, aliasDuplicateObjects: false };

/** An item of a long list that is already a plain value. Its range covers the item's text. */
export class FinishedItem extends Scalar {}

interface Reading {
  numbers: Numbers;
  lineCounter: LineCounter;
  /** The values of a document that holds a part of the list at `keys`, starting with the item `first`. */
  finish(part: Document, keys: KeyPath, first: number): unknown[];
}

/**
 * As `parseDocument`, in bounded memory. The syntax tree takes about a kilobyte for each value, so the items of
 * an outermost list are finished in batches as they are read, and too deep a file is given up at once.
 */
export function parseInParts(text: string, reading: Reading): Document | "too deep" {
  const parser = new Parser(reading.lineCounter.addNewLine);
  const tokens: CST.Token[] = [];
  const lists = new Map<CST.BlockSequence, LongList>();
  reading.lineCounter.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > MAX_STACK) return "too deep";
    if (tokens.at(-1)?.type === "error") break;
    const open = lexeme === "-" ? outermostList(parser.stack) : undefined;
    // A directive can change how every value is read, so a file with one is not read in batches.
    if (!open || open.list.items.length <= BATCH || tokens.some(({ type }) => type === "directive")) continue;
    const list = lists.get(open.list) ?? new LongList(open.list, open.keys, reading);
    lists.set(open.list, list);
    list.finishBatch();
  }
  const document = compose([...tokens, ...parser.end()], reading.numbers);
  for (const list of lists.values()) list.restore(document);
  return document;
}

class LongList {
  readonly #list: CST.BlockSequence;
  readonly #keys: KeyPath;
  readonly #reading: Reading;
  readonly #finished: FinishedItem[] = [];
  /** Items that stay in the tree, because only the whole document can judge them. */
  #kept = 0;

  constructor(list: CST.BlockSequence, keys: KeyPath, reading: Reading) {
    this.#list = list;
    this.#keys = keys;
    this.#reading = reading;
  }

  finishBatch(): void {
    // The parser may still change the last two items.
    if (this.#list.items.length < this.#kept + BATCH + 2) return;
    const value = { ...this.#list, items: this.#list.items.slice(this.#kept, this.#kept + BATCH) };
    const part = compose(
      [{ type: "document", offset: value.offset, start: [], value }],
      this.#reading.numbers,
    );
    if (!isSeq<Node>(part.contents) || !standsAlone(part)) {
      this.#kept += BATCH;
      return;
    }
    const values = this.#reading.finish(part, this.#keys, this.#kept + this.#finished.length);
    for (const [index, { range }] of part.contents.items.entries())
      this.#finished.push(Object.assign(new FinishedItem(values[index]), { range }));
    this.#list.items.splice(this.#kept, BATCH);
  }

  restore(document: Document): void {
    const node = document.getIn(this.#keys, true);
    if (!isSeq<Node>(node)) return;
    const startOf = ({ range }: Node): number => range?.[0] ?? 0;
    node.items = [...this.#finished, ...node.items].sort((a, b) => startOf(a) - startOf(b));
  }
}

/** The list being read, if it is the whole document or stands under a plain word at the top. */
function outermostList(stack: CST.Token[]): { list: CST.BlockSequence; keys: KeyPath } | undefined {
  const [document, outer, inner] = stack;
  const isBare = (tokens: CST.SourceToken[] = []): boolean =>
    tokens.every(({ type }) => type !== "anchor" && type !== "tag");
  if (document?.type !== "document" || !isBare(document.start)) return undefined;
  if (outer?.type === "block-seq") return { list: outer, keys: [] };
  if (outer?.type !== "block-map" || inner?.type !== "block-seq") return undefined;
  const { key, sep } = outer.items.at(-1) ?? {};
  const isWord = key?.type === "scalar" && /^(?!true$|false$|null$)[a-z_]+$/.test(key.source);
  return isWord && isBare(sep) ? { list: inner, keys: [key.source] } : undefined;
}

function standsAlone(part: Document): boolean {
  let alone = part.errors.length + part.warnings.length === 0;
  visit(part, (_, node) => {
    if (isAlias(node) || (isNode(node) && node.anchor)) alone = false;
  });
  return alone;
}

function compose(tokens: CST.Token[], numbers: Numbers): Document {
  const composer = new Composer({
    merge: true,
    logLevel: "error",
    // The library's check for repeated keys takes quadratic time, so `yaml.ts` has its own.
    uniqueKeys: false,
    customTags: numbers === "exact" ? exactNumberTags : null,
  });
  const [document, second] = composer.compose(tokens, true, 0);
  if (!document) throw new Error("The composer was told to give a document.");
  if (second) {
    const [start, end] = second.range;
    document.errors.push(
      new YAMLParseError([start, end], "MULTIPLE_DOCS", "Source contains multiple documents"),
    );
  }
  return document;
}
