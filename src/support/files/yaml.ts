import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import { InputError, messageOf } from "../errors.js";
import { nestsDeeperThan } from "../json.js";
import { LIMITS } from "../limits.js";
import { readText } from "./text.js";

export type KeyPath = readonly PropertyKey[];

export interface YamlFile {
  value: unknown;
  /** The line of the value at `keys`, or of its closest ancestor that exists. */
  lineOf(keys: KeyPath): number;
}

/** `holdsText` names the places where an unquoted `007` or `true` means those very characters. */
export function readYaml(path: string, holdsText?: (keys: KeyPath) => boolean): YamlFile {
  const lineCounter = new LineCounter();
  const document = parseDocument(readText(path, LIMITS.yamlBytes), {
    lineCounter,
    merge: true,
    prettyErrors: false,
  });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const [error] = document.errors;
  if (error) {
    throw new InputError(
      `${path}:${lineAt(error.pos[0])}: ${error.message}.`,
      'Check the indentation, and put quotes around text that holds ": " or starts with a symbol.',
    );
  }
  if (holdsText) keepSourceText(document.contents, [], holdsText);
  return { value: toValue(path, document), lineOf: (keys) => lineAt(offsetOf(document, keys)) };
}

function keepSourceText(node: unknown, keys: KeyPath, holdsText: (keys: KeyPath) => boolean): void {
  if (isScalar(node)) {
    if (node.source && typeof node.value !== "string" && holdsText(keys)) node.value = node.source;
  } else if (isSeq(node)) {
    for (const [index, item] of node.items.entries()) keepSourceText(item, [...keys, index], holdsText);
  } else if (isMap(node)) {
    for (const { key, value } of node.items) keepSourceText(value, [...keys, String(key)], holdsText);
  }
}

function toValue(path: string, document: Document): unknown {
  try {
    const value: unknown = document.toJS({ maxAliasCount: LIMITS.yamlAliases });
    if (!nestsDeeperThan(value, LIMITS.nesting)) return value;
  } catch (error) {
    throw new InputError(`${path}: ${messageOf(error)}.`, "Check its anchors and aliases.");
  }
  throw new InputError(`${path} is nested deeper than the limit of ${LIMITS.nesting} levels.`, "Flatten it.");
}

function offsetOf(document: Document, keys: KeyPath): number {
  const node = document.getIn(keys, true);
  if (isNode(node) && node.range) return node.range[0];
  return keys.length > 0 ? offsetOf(document, keys.slice(0, -1)) : 0;
}
