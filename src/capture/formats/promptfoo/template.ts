import {
  JinjaInterpreter,
  type Node,
  parseTemplate,
  plain,
  type Scope,
  scopeOf,
  type Value,
} from "../../../support/jinja.js";
import { type JsonObject, mapMembers, withRoundedNumbers } from "../../../support/json.js";
import { LIMITS } from "../../../support/limits.js";
import { withinPatternTime } from "../../../support/time-limit.js";
import { Skip } from "../../exchange.js";
import { asText } from "../../values.js";

const PLAIN_NAME = /\{\{\s*([A-Za-z_]\w*)\s*\}\}/g;
const DUMP_IN_A_TAG = /\|\s*dump\b(?<=\{[{%][^{}]{0,200})/g;
const TOO_LARGE = new Skip("it is too large for a case file");

/** Fills a Nunjucks template. An interpreter of Jinja reads it, which can reach nothing but `vars`. */
export function render(template: string, vars: JsonObject): string {
  if (!/\{[{%#]/.test(template.replace(PLAIN_NAME, "x"))) return withNamesFilled(template, vars);
  if (/\{[{%][^}]{0,200}\benv[.[]/.test(template)) throw new Skip("its template reads the environment");
  if (/\{[{%][^}]{0,200}\b_conversation\b/.test(template))
    throw new Skip("its template needs earlier answers");
  try {
    const program = parseTemplate(template.replace(DUMP_IN_A_TAG, '| tojson(separators=[",", ":"])'));
    const scope = scopeOf({ ...withRoundedNumbers(vars), true: true, false: false });
    return String(withinPatternTime(() => new NunjucksInterpreter(scope).run(program)).value);
  } catch {
    throw new Skip("its template needs more of Nunjucks than swapgate has");
  }
}

export function renderInside(value: unknown, vars: JsonObject): unknown {
  return typeof value === "string"
    ? render(value, vars)
    : mapMembers(value, (item) => renderInside(item, vars));
}

/** Most templates only name variables, and need no interpreter. */
function withNamesFilled(template: string, vars: JsonObject): string {
  let length = template.length;
  return template.replace(PLAIN_NAME, (_, name: string) => {
    if (!Object.hasOwn(vars, name))
      throw new Skip("its template names a variable that the test does not give");
    const text = printed(vars[name]);
    length += text.length;
    if (length > LIMITS.yamlBytes) throw TOO_LARGE;
    return text;
  });
}

/** Nunjucks writes a list as its items with commas between them. */
function printed(value: unknown): string {
  return Array.isArray(value) ? value.map(asText).join(",") : asText(value);
}

class NunjucksInterpreter extends JinjaInterpreter {
  override evaluate(node: Node | undefined, scope: Scope): Value {
    const value = super.evaluate(node, scope);
    if (/^(Array|Object)Value$/.test(value.type)) value.toString = () => printed(plain(value));
    return value;
  }
}
