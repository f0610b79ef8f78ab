import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  type Scalar,
  visit,
} from "yaml";
import { InputError, messageOf } from "../errors.js";
import { ExactNumber, type Numbers } from "../exact-number.js";
import { nestsDeeperThan } from "../json.js";
import { LIMITS, MEBIBYTE } from "../limits.js";
import { countOf } from "../text.js";
import { overLimit, readData, tooDeep } from "./text.js";
import { refuseBareBraces, refuseNoBreakSpaces, syntaxError } from "./yaml-mistakes.js";
import { FinishedItem, type KeyPath, parseInParts } from "./yaml-parse.js";

const BYTES_PER_VALUE = 32;

export type { KeyPath };

/** A "word" has no spaces, so a "#" after it can only start a comment. */
type HoldsText = (keys: KeyPath) => boolean | "word";

export interface YamlFile {
  value: unknown;
  /** The line of the value at `keys`, or of its closest ancestor that exists. */
  lineOf(keys: KeyPath): number;
  /** The characters with which that value starts, such as the 1.200 that was read as 1.2. */
  wordAt?(keys: KeyPath): string;
}

/** `holdsText` names the places where an unquoted `007` or `true` means those very characters. */
export function readYaml(path: string, holdsText?: HoldsText, numbers: Numbers = "rounded"): YamlFile {
  return parseYaml(path, readData(path, LIMITS.yamlBytes), holdsText, numbers);
}

/** `text` has `\n` line ends. `path` is only named in messages. */
export function parseYaml(
  path: string,
  text: string,
  holdsText: HoldsText | undefined,
  numbers: Numbers,
): YamlFile {
  if (text.length > LIMITS.yamlBytes) throw overLimit(path, `${LIMITS.yamlBytes / MEBIBYTE} MB`);
  if (linesAndCommasIn(text) > LIMITS.yamlLinesAndCommas)
    throw overLimit(path, `${countOf(LIMITS.yamlLinesAndCommas, "line")} and commas`);
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const placeOf = (node: Node): string => `${path}:${lineAt(node.range?.[0] ?? 0)}`;
  const [hasNoBreakSpace, hasDoubleBraces] = [text.includes("\u00a0"), text.includes("{{")];
  const finish = (document: Document, holdsText: HoldsText | undefined): unknown => {
    refuseRepeatedKeys(document, placeOf);
    if (hasNoBreakSpace) refuseNoBreakSpaces(document, text, placeOf);
    if (holdsText && hasDoubleBraces) refuseBareBraces(document, placeOf);
    if (holdsText) keepTextAsTyped(document, holdsText, placeOf);
    return toValue(path, document);
  };
  const document = parseInParts(text, {
    numbers,
    lineCounter,
    finish: (part, keys, first) =>
      finish(
        part,
        holdsText && (([index, ...inner]) => holdsText([...keys, first + Number(index), ...inner])),
      ) as unknown[],
  });
  if (document === "too deep") throw tooDeep(path);
  const [error] = [
    ...document.errors,
    ...document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED"),
  ];
  // The parser may stumble many lines after a no-break space.
  if (error && hasNoBreakSpace) refuseNoBreakSpaces(document, text, placeOf);
  if (error) throw syntaxError(path, text, error, lineAt(error.pos[0]));
  refuseOversize(path, document);
  return {
    value: finish(document, holdsText),
    lineOf: (keys) => lineAt(offsetOf(document, keys, text)),
    wordAt: (keys) => /^[^\s,\]}]*/.exec(text.slice(offsetOf(document, keys, text)))?.[0] ?? "",
  };
}

function keepTextAsTyped(document: Document, holdsText: HoldsText, placeOf: (node: Scalar) => string): void {
  for (const [keys, scalar] of scalarsIn(document.contents, [])) {
    const held = scalar.type === "PLAIN" && holdsText(keys);
    if (!held) continue;
    if (held !== "word" && /^\S/.test(scalar.comment ?? "")) {
      throw new InputError(
        `${placeOf(scalar)}: YAML drops "#${scalar.comment}" as a comment.`,
        'Put quotes around the text, or a space after the "#".',
      );
    }
    if (scalar.value !== null) scalar.value = scalar.source;
  }
}

/** A bound on the number of values, each of which takes about a kilobyte while it is parsed. */
export function linesAndCommasIn(text: string): number {
  return text.replace(/[^,\n]+/g, "").length;
}

function refuseRepeatedKeys(document: Document, placeOf: (node: Scalar) => string): void {
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const key of items.map(({ key }) => key).filter((key) => isScalar(key))) {
        if (key.value instanceof ExactNumber) key.value = key.value.digits;
        // 1 and "1" become one key of an object. A merge key is a symbol, and may be repeated.
        const name = typeof key.value === "symbol" ? key.value : String(key.value);
        if (seen.has(name)) {
          throw new InputError(
            `${placeOf(key)}: "${key.source}" is given twice.`,
            "Remove one, or put its values in one list.",
          );
        }
        seen.add(name);
      }
    },
  });
}

function* scalarsIn(node: unknown, keys: KeyPath): Generator<[KeyPath, Scalar]> {
  if (node instanceof FinishedItem) return;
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
    if (node instanceof FinishedItem) return (node.range?.[2] ?? 0) - (node.range?.[0] ?? 0);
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

function offsetOf(document: Document, keys: KeyPath, text: string): number {
  for (let known = keys.length; known >= 0; known -= 1) {
    const node = document.getIn(keys.slice(0, known), true);
    if (!isNode(node) || !node.range) continue;
    const [start, end] = node.range;
    if (!(node instanceof FinishedItem) || known === keys.length) return start;
    const column = start - text.lastIndexOf("\n", start) - 1;
    const item = " ".repeat(column) + text.slice(start, end);
    return start - column + offsetOf(parseDocument(item, { uniqueKeys: false }), keys.slice(known), item);
  }
  return 0;
}
