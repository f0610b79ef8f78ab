import { Environment, Interpreter, parse, tokenize } from "@huggingface/jinja";
import { InputError, messageOf } from "../../support/errors.js";
import { isObject, type JsonObject } from "../../support/json.js";
import { suggest } from "../../support/suggest.js";
import { withinPatternTime } from "../../support/time-limit.js";

export type Template = (fields: JsonObject) => string;

/** The parts of the library's syntax tree and values that are read here; it exports no types for them. */
interface Node {
  type: string;
  value?: unknown;
  operand?: Node;
  filter?: Node & { callee?: Node };
  object?: Node;
  property?: Node;
}
interface Value {
  type: string;
  value: unknown;
}
interface Scope {
  set(name: string, value: unknown): Value;
}
interface Evaluator {
  run(program: unknown): Value;
  evaluate(node: Node | undefined, scope: Scope): Value;
}

const LenientInterpreter: new (scope: Scope) => Evaluator = Interpreter;

export const NEEDS_PYTHON = "For what needs Python, use: swapgate lm-eval --model NAME -- --tasks TASK";

const GLOBALS = { true: true, false: false, none: null, True: true, False: false, None: null, range };

/** Jinja as the harness sets it up: whitespace is kept, and an unknown name is an error. */
export function compileTemplate(name: string, source: string): Template {
  // The tokenizer drops one final newline.
  const program = explained(name, () => parse(tokenize(`${source}\n`)));
  return (fields) =>
    explained(name, () => {
      const scope = new Environment();
      for (const [key, value] of Object.entries({ ...GLOBALS, ...fields })) scope.set(key, value);
      return String(withinPatternTime(() => new StrictInterpreter(scope, fields).run(program)).value);
    });
}

function explained<T>(name: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const remedy = error instanceof InputError ? error.remedy : `Check the template. ${NEEDS_PYTHON}`;
    throw new InputError(`${name}: ${messageOf(error).replace(/\.$/, "")}.`, remedy);
  }
}

class StrictInterpreter extends LenientInterpreter {
  readonly #fields: JsonObject;
  /** Operands of `is defined` and `| default`, which exist to handle a missing name. */
  readonly #optional = new Set<Node | undefined>();

  constructor(scope: Scope, fields: JsonObject) {
    super(scope);
    this.#fields = fields;
  }

  override evaluate(node: Node | undefined, scope: Scope): Value {
    const filter = (node?.filter?.callee ?? node?.filter)?.value;
    if (node?.type === "TestExpression" || filter === "default") this.#optional.add(node?.operand);
    const value: Value = super.evaluate(node, scope);
    if (value.type === "BooleanValue") value.toString = () => (value.value ? "True" : "False");
    if (value.type !== "UndefinedValue" || this.#optional.has(node)) return value;
    if (node?.type === "Identifier") throw unknownName(node.value, Object.keys(this.#fields));
    return node?.type === "MemberExpression" ? this.#missingMember(node, scope) : value;
  }

  #missingMember({ object, property }: Node, scope: Scope): Value {
    const owner = this.evaluate(object, scope).value;
    if (owner instanceof Map) throw unknownName(property?.value, [...owner.keys()]);
    if (Array.isArray(owner) && property?.value === "index") return indexMethod(owner);
    throw new InputError(`there is no "${property?.value}" in that value`, `Check the row. ${NEEDS_PYTHON}`);
  }
}

function unknownName(name: unknown, known: string[]): InputError {
  return new InputError(`there is no field "${name}"`, suggest(String(name), known));
}

/** Python's `list.index`, with which many tasks find the right choice. */
function indexMethod(list: unknown[]): Value {
  return new Environment().set("index", (wanted: unknown) => {
    const index = list.findIndex((member) => isObject(member) && member.value === wanted);
    if (index < 0) throw new InputError(`"${wanted}" is not in the list`, "Check the row.");
    return index;
  });
}

function range(first: number, end?: number): number[] {
  const [start, stop] = end === undefined ? [0, first] : [first, end];
  return Array.from({ length: stop - start }, (_, offset) => start + offset);
}
