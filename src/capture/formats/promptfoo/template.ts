import { Environment, Interpreter, parse, tokenize } from "@huggingface/jinja";
import { isObject, type JsonObject, withRoundedNumbers } from "../../../support/json.js";
import { withinPatternTime } from "../../../support/time-limit.js";
import { Skip } from "../../exchange.js";
import { asText } from "../../values.js";

const PLAIN_NAME = /\{\{\s*([A-Za-z_]\w*)\s*\}\}/g;

/** Fills a Nunjucks template. An interpreter of Jinja reads it, which can reach nothing but `vars`. */
export function render(template: string, vars: JsonObject): string {
  if (!/\{[{%#]/.test(template.replace(PLAIN_NAME, ""))) {
    return template.replace(PLAIN_NAME, (_, name: string) => {
      if (!Object.hasOwn(vars, name))
        throw new Skip("its template names a variable that the test does not give");
      const value = vars[name];
      return Array.isArray(value) ? value.map(asText).join(",") : asText(value);
    });
  }
  if (/\{[{%][^}]{0,200}\benv[.[]/.test(template)) throw new Skip("its template reads the environment");
  if (/\{[{%][^}]{0,200}\b_conversation\b/.test(template))
    throw new Skip("its template needs earlier answers");
  try {
    const scope = new Environment();
    for (const [name, value] of Object.entries({ ...withRoundedNumbers(vars), true: true, false: false }))
      scope.set(name, value);
    // The tokenizer drops one final newline.
    const program = parse(tokenize(`${template.replace(/\|\s*dump\b/g, "| tojson")}\n`));
    return String(withinPatternTime(() => new Interpreter(scope).run(program)).value);
  } catch {
    throw new Skip("its template needs more of Nunjucks than swapgate has");
  }
}

export function renderInside(value: unknown, vars: JsonObject): unknown {
  if (typeof value === "string") return render(value, vars);
  if (Array.isArray(value)) return value.map((item) => renderInside(item, vars));
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, renderInside(item, vars)]))
    : value;
}
