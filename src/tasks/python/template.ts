import { InputError, messageOf } from "../../support/errors.js";
import {
  JinjaInterpreter,
  libraryValue,
  type Node,
  parseTemplate,
  plain,
  type Scope,
  scopeOf,
  type Value,
} from "../../support/jinja.js";
import { isObject, type JsonObject } from "../../support/json.js";
import { suggest } from "../../support/suggest.js";
import { countOf } from "../../support/text.js";
import { withinPatternTime } from "../../support/time-limit.js";
import { repr } from "./literal.js";
import { strip } from "./text.js";

export type Template = (fields: JsonObject) => string;

export const NEEDS_PYTHON = "For what needs Python, use: swapgate lm-eval --model NAME -- --tasks TASK";

/** As in Jinja's sandbox. */
const LONGEST_RANGE = 100_000;
const GLOBALS = { true: true, false: false, none: null, True: true, False: false, None: null, range };

/** Jinja as the harness sets it up: whitespace is kept, and an unknown name is an error. */
export function compileTemplate(name: string, source: string): Template {
  const program = explained(name, () => parseTemplate(source));
  return (fields) =>
    explained(name, () => {
      const scope = scopeOf({ ...GLOBALS, ...fields });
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

class StrictInterpreter extends JinjaInterpreter {
  readonly #fields: JsonObject;
  /** Operands of `is defined` and `| default`, which exist to handle a missing name. */
  readonly #optional = new Set<Node | undefined>();
  /** Expressions whose value is written out. Python writes a null as "None", and the library as nothing. */
  readonly #printed = new Set<Node | undefined>();
  #blocks = 0;

  constructor(scope: Scope, fields: JsonObject) {
    super(scope);
    this.#fields = fields;
  }

  override renderBlock(statements: Node[], scope: Scope): string {
    // A template that is only an empty field gives nothing, so that the row is refused.
    if (this.#blocks > 0 || statements.length > 1)
      for (const statement of statements) if (statement.type !== "Macro") this.#printed.add(statement);
    this.#blocks += 1;
    return super.renderBlock(statements, scope);
  }

  override evaluate(node: Node | undefined, scope: Scope): Value {
    const filter = (node?.filter?.callee ?? node?.filter)?.value;
    if (node?.type === "TestExpression" || filter === "default") this.#optional.add(node?.operand);
    const value: Value = super.evaluate(node, scope);
    if (/^(Boolean|Array|Object)Value$/.test(value.type)) value.toString = () => repr(plain(value));
    if (value.type === "NullValue" && this.#printed.has(node)) return libraryValue("None");
    // The library strips only ASCII spaces, and counts an emoji as two characters.
    const method = node?.args?.length === 0 ? node.callee?.property?.value : undefined;
    if (node?.filter?.value === "trim" || method === "strip") return libraryValue(strip(String(value.value)));
    const counted = filter === "length" ? this.evaluate(node?.operand, scope).value : undefined;
    if (typeof counted === "string") return libraryValue([...counted].length);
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
  return libraryValue((wanted: unknown) => {
    const index = list.findIndex((member) => isObject(member) && member.value === wanted);
    if (index < 0) throw new InputError(`"${wanted}" is not in the list`, "Check the row.");
    return index;
  });
}

function range(first: number, end?: number, step = 1): number[] {
  const [start, stop] = end === undefined ? [0, first] : [first, end];
  const length = Math.ceil((stop - start) / step);
  if (length > LONGEST_RANGE) throw new Error(`a range may have at most ${countOf(LONGEST_RANGE, "item")}`);
  return Array.from({ length }, (_, index) => start + index * step);
}
