import { Environment, Interpreter, parse, tokenize } from "@huggingface/jinja";
import type { JsonObject } from "./json.js";

/** The parts of the library's syntax tree and values that are read here; it exports no types for them. */
export interface Node {
  type: string;
  value?: unknown;
  operand?: Node;
  filter?: Node;
  callee?: Node;
  args?: Node[];
  object?: Node;
  property?: Node;
}
export interface Value {
  type: string;
  value: unknown;
}
export interface Scope {
  set(name: string, value: unknown): Value;
}
interface Evaluator {
  run(program: unknown): Value;
  renderBlock(statements: Node[], scope: Scope): string;
  evaluate(node: Node | undefined, scope: Scope): Value;
}

export const JinjaInterpreter: new (scope: Scope) => Evaluator = Interpreter;

/** Keeps all whitespace. The tokenizer drops one final line break, so it is given one more. */
export function parseTemplate(source: string): ReturnType<typeof parse> {
  return parse(tokenize(`${source}\n`));
}

export function scopeOf(variables: JsonObject): Scope {
  const scope = new Environment();
  // The library declares `namespace` itself, and refuses a variable of that name.
  if ("namespace" in variables) scope.variables.delete("namespace");
  for (const [name, value] of Object.entries(variables)) scope.set(name, value);
  return scope;
}

/** The JSON value inside one of the library's own. */
export function plain({ value }: Value): unknown {
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, plain(item)]));
  return Array.isArray(value) ? value.map(plain) : value;
}

export function libraryValue(value: unknown): Value {
  return new Environment().set("value", value);
}
