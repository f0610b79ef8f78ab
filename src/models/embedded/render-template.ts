import { Template } from "@huggingface/jinja";
import {
  JinjaInterpreter,
  libraryValue,
  type Node,
  type Scope,
  scopeOf,
  type Value,
} from "../../support/jinja.js";
import type { JsonObject } from "../../support/json.js";
import { pinnedDate } from "./pinned-date.js";

interface Expression extends Node {
  operator?: { value: string };
  left?: Node;
  right?: Node;
}

const CONSTANTS = { true: true, false: false, none: null, True: true, False: false, None: null };
const FUNCTIONS = { range, raise_exception: raise, strftime_now: pinnedDate };

/** Jinja as transformers sets it up for chat templates, but with a pinned date. */
export function compileChatTemplate(source: string): (variables: JsonObject) => string {
  const { parsed } = new Template(source);
  return (variables) =>
    String(new PythonInterpreter(scopeOf({ ...CONSTANTS, ...FUNCTIONS, ...variables })).run(parsed).value);
}

/** Turns values into text as Python does. The library writes JSON or "[object Map]", or refuses. */
class PythonInterpreter extends JinjaInterpreter {
  override evaluate(node: Expression | undefined, scope: Scope): Value {
    const textOf = (part: Node | undefined): string => pythonText(this.evaluate(part, scope));
    if (node?.operand && node.filter?.value === "string") return libraryValue(textOf(node.operand));
    if (node?.operator?.value === "~") return libraryValue(textOf(node.left) + textOf(node.right));
    const value = super.evaluate(node, scope);
    if (/^(Boolean|Array|Object)Value$/.test(value.type)) value.toString = () => repr(value);
    return value;
  }
}

function pythonText(given: Value): string {
  if (given.type === "UndefinedValue") return "";
  return typeof given.value === "string" ? given.value : repr(given);
}

function repr(given: Value): string {
  const { value } = given;
  if (typeof value === "string") return quoted(value);
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(repr).join(", ")}]`;
  if (value instanceof Map)
    return `{${[...value].map(([key, item]) => `${quoted(key)}: ${repr(item)}`).join(", ")}}`;
  return typeof value === "number" ? String(given) : "None";
}

function quoted(text: string): string {
  const escaped = JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"');
  return text.includes("'") && !text.includes('"') ? `"${escaped}"` : `'${escaped.replaceAll("'", "\\'")}'`;
}

function range(first: number, end?: number, step = 1): number[] {
  const [start, stop] = end === undefined ? [0, first] : [first, end];
  return Array.from({ length: Math.ceil((stop - start) / step) }, (_, index) => start + index * step);
}

function raise(message: string): never {
  throw new Error(message);
}
