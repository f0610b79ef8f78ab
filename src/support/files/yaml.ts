import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type Scalar,
  visit,
} from "yaml";
import { InputError, messageOf } from "../errors.js";
import { nestsDeeperThan } from "../json.js";
import { LIMITS, MEBIBYTE } from "../limits.js";
import { countOf } from "../text.js";
import { overLimit, readText, tooDeep } from "./text.js";

const BYTES_PER_VALUE = 32;

export type KeyPath = readonly PropertyKey[];

export interface YamlFile {
  value: unknown;
  /** The line of the value at `keys`, or of its closest ancestor that exists. */
  lineOf(keys: KeyPath): number;
}

/** `holdsText` names the places where an unquoted `007` or `true` means those very characters. */
export function readYaml(path: string, holdsText?: (keys: KeyPath) => boolean): YamlFile {
  const lineCounter = new LineCounter();
  const document = parseDocument(readBounded(path), {
    lineCounter,
    merge: true,
    prettyErrors: false,
    // The library compares every key with every other.
    uniqueKeys: false,
  });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const [error] = [
    ...document.errors,
    ...document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED"),
  ];
  if (document.errors.some(({ code }) => code === "RESOURCE_EXHAUSTION")) throw tooDeep(path);
  if (error) {
    throw new InputError(
      `${path}:${lineAt(error.pos[0])}: ${error.message}.`,
      'Check the indentation, and put quotes around text that holds ": " or starts with a symbol.',
    );
  }
  refuseOversize(path, document);
  const repeated = repeatedKey(document);
  if (repeated) {
    throw new InputError(
      `${path}:${lineAt(repeated.range?.[0] ?? 0)}: "${repeated.source}" is given twice.`,
      "Remove one, or put its values in one list.",
    );
  }
  for (const [keys, scalar] of holdsText ? scalarsIn(document.contents, []) : []) {
    if (!holdsText?.(keys) || scalar.type !== "PLAIN") continue;
    if (/^\S/.test(scalar.comment ?? "")) {
      throw new InputError(
        `${path}:${lineAt(scalar.range?.[0] ?? 0)}: YAML drops "#${scalar.comment}" as a comment.`,
        'Put quotes around the text, or a space after the "#".',
      );
    }
    if (scalar.value !== null) scalar.value = scalar.source;
  }
  return { value: toValue(path, document), lineOf: (keys) => lineAt(offsetOf(document, keys)) };
}

/** Each value takes about a kilobyte while it is parsed. */
function readBounded(path: string): string {
  const text = readText(path, LIMITS.yamlBytes);
  if (text.replace(/[^,\n]+/g, "").length <= LIMITS.yamlLinesAndCommas) return text;
  throw overLimit(path, `${countOf(LIMITS.yamlLinesAndCommas, "line")} and commas`);
}

function repeatedKey(document: Document): Scalar | undefined {
  let repeated: Scalar | undefined;
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      const keys = items.map(({ key }) => key).filter((key) => isScalar(key));
      repeated ??= keys.find(({ value }) => seen.size === seen.add(value).size);
    },
  });
  return repeated;
}

function* scalarsIn(node: unknown, keys: KeyPath): Generator<[KeyPath, Scalar]> {
  if (isScalar(node)) yield [keys, node];
  else if (isSeq(node))
    for (const [index, item] of node.items.entries()) yield* scalarsIn(item, [...keys, index]);
  else if (isMap(node))
    for (const { key, value } of node.items) yield* scalarsIn(value, [...keys, String(key)]);
}

function toValue(path: string, document: Document): unknown {
  try {
    const value: unknown = document.toJS({ maxAliasCount: -1 });
    if (!nestsDeeperThan(value, LIMITS.nesting)) return value;
  } catch (error) {
    throw new InputError(`${path}: ${messageOf(error)}.`, "Put quotes around text that starts with *.");
  }
  throw tooDeep(path);
}

/** Sizes what the aliases expand to without expanding them. The library's own guard is quadratic, and blind to long texts. */
function refuseOversize(path: string, document: Document): void {
  const anchors = new Map<string, number>();
  let aliases = 0;
  const sizeOf = (node: unknown, depth: number): number => {
    if (depth > LIMITS.nesting) throw tooDeep(path);
    if (isPair(node)) return sizeOf(node.key, depth) + sizeOf(node.value, depth);
    if (!isNode(node)) return 0;
    if (isAlias(node)) {
      aliases += 1;
      return anchors.get(node.source) ?? 0;
    }
    // An alias inside its own anchor would expand for ever.
    if (node.anchor) anchors.set(node.anchor, Number.POSITIVE_INFINITY);
    const items: unknown[] = isScalar(node) ? [] : node.items;
    const own = BYTES_PER_VALUE + (isScalar(node) ? String(node.value).length : 0);
    const size = items.reduce<number>((sum, item) => sum + sizeOf(item, depth + 1), own);
    if (node.anchor) anchors.set(node.anchor, size);
    return size;
  };
  if (sizeOf(document.contents, 0) <= LIMITS.fileBytes && aliases <= LIMITS.yamlAliases) return;
  throw new InputError(
    `${path} passes the limit of ${countOf(LIMITS.yamlAliases, "alias", "aliases")}, or of ${LIMITS.fileBytes / MEBIBYTE} MB once they are expanded.`,
    "Use fewer aliases, or split the file.",
  );
}

function offsetOf(document: Document, keys: KeyPath): number {
  const node = document.getIn(keys, true);
  if (isNode(node) && node.range) return node.range[0];
  return keys.length > 0 ? offsetOf(document, keys.slice(0, -1)) : 0;
}
