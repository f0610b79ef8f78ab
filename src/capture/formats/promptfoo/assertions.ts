import { compileSchema } from "../../../cases/json-schema.js";
import { failureOf } from "../../../support/errors.js";
import { isObject, type JsonObject } from "../../../support/json.js";
import { compilePattern, escapePattern } from "../../../support/pattern.js";
import { attempt, Skip } from "../../exchange.js";
import { asText, decoded, listIn, objectAt, objectsIn } from "../../values.js";

const CODE = /^(javascript|python|ruby|webhook)$/;
const GRADED =
  /rubric$|^(g-eval|factuality|model-graded-.*|context-.*|.*-relevance|similar.*|classifier|moderation|guardrails|pi|select-best|trajectory:goal-success)$/;
const UNMATCHED =
  /^((is|contains)-(json|html|sql|xml)|is-refusal|is-valid-.*|bleu|gleu|meteor|rouge-n|levenshtein|perplexity.*|cost|latency|trace-.*|trajectory:.*|skill-used|max-score|human|word-count|finish-reason|tool-call-f1)$/;

const TEXT_TYPE = /^(equals|regex|starts-with|i?contains(-all|-any)?)$/;

/** A CSV cell such as `contains: x`. Anything else is the expected answer itself. */
export function assertionInCell(cell: string): JsonObject {
  if (/^(fn|eval):/.test(cell)) return { type: "javascript" };
  if (cell.startsWith("grade:")) return { type: "llm-rubric" };
  const [, type = "", threshold, value = ""] =
    /^([a-z-]+)(?:\(([\d.]+)\))?(?::(.*))?$/s.exec(cell.trim()) ?? [];
  const isKnown = [TEXT_TYPE, CODE, GRADED, UNMATCHED].some((types) => types.test(type.replace(/^not-/, "")));
  return isKnown
    ? { type, value: value.trim() || undefined, threshold: Number(threshold) || undefined }
    : { type: "equals", value: cell };
}

/** Each gives the fields of a case, or undefined where the assertion asks for more than they can say. */
const CONVERSIONS: Record<string, (assertion: JsonObject) => JsonObject | undefined> = {
  "is-json": ({ value }) => {
    if (value === undefined || value === null) return { json_schema: {} };
    const schema = decoded(value);
    return isObject(schema) && !failureOf(() => compileSchema(schema)) ? { json_schema: schema } : undefined;
  },
  latency: ({ threshold }) =>
    typeof threshold === "number" && threshold >= 1 ? { limit_ms: Math.round(threshold) } : undefined,
  "word-count": ({ value }) => {
    const { min, max } = objectAt(value);
    return typeof max === "number" && !min ? { max_words: max, severity: { max_words: "fail" } } : undefined;
  },
  "finish-reason": ({ value }) => (value === "stop" ? {} : undefined),
  "tool-call-f1": ({ value, threshold = 1 }) =>
    threshold === 1 ? { expect_calls: [...new Set(textsIn(value))] } : undefined,
  "trajectory:tool-used": ({ value }) => calls(namesIn(value)),
  "trajectory:tool-sequence": ({ value }) => {
    const { steps = value, mode } = objectAt(value);
    const fields = calls(namesIn(steps));
    return fields && { ...fields, call_order: "listed", ...(mode === "exact" && { other_calls: "fail" }) };
  },
  "trajectory:tool-args-match": ({ value }) => {
    const { name, args, arguments: given = args } = objectAt(value);
    return typeof name === "string" && isObject(given) ? calls([{ name, arguments: given }]) : undefined;
  },
};

function calls(expected: unknown[] | undefined): JsonObject | undefined {
  return expected && { expect_calls: expected, other_calls: "allow" };
}

function namesIn(value: unknown): string[] | undefined {
  const names = [value]
    .flat()
    .map((one) => (isObject(one) && Object.keys(one).length === 1 ? one.name : one));
  return names.every((name) => typeof name === "string") ? names : undefined;
}

function textsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.map(asText).filter(Boolean);
  return asText(value)
    .split(",")
    .flatMap((text) => text.trim() || []);
}

function textChecks(type: string, isNegated: boolean, value: unknown): JsonObject | undefined {
  if (type === "equals" && typeof value === "object" && value !== null)
    return isNegated ? undefined : { json_equals: value };
  const texts = /-(all|any)$/.test(type) ? textsIn(value) : [asText(value)].filter(Boolean);
  if (texts.length === 0) return undefined;
  if (type === "equals" && !isNegated) return { equals: texts };
  if (type === "contains" || type === (isNegated ? "contains-any" : "contains-all"))
    return { [isNegated ? "must_not_include" : "must_include"]: texts };

  const escaped = texts.map((text) => escapePattern(type === "equals" ? text.trim() : text));
  const shapes: Record<string, string[]> = {
    regex: texts,
    equals: [`^${escaped[0]}$`],
    "starts-with": [`^${escaped[0]}`],
    // Not all of them is the absence of one pattern that demands each.
    "contains-all": isNegated ? [`^${escaped.map((text) => `(?=[^]*${text})`).join("")}`] : escaped,
  };
  const patterns = (shapes[type.replace(/^i/, "")] ?? [escaped.join("|")]).map((one) =>
    type.startsWith("i") ? `(?i)${one}` : one,
  );
  if (patterns.some((pattern) => failureOf(() => compilePattern(pattern)))) return undefined;
  return { [isNegated ? "must_not_match" : "must_match"]: patterns };
}

export interface AssertionContext {
  tools: readonly string[];
  /** Reads the files that a value names, and fills in the test's variables. */
  resolve(value: unknown): unknown;
}

/** The checks that stand for these assertions, and why each of the others has none. */
export function checksOf(
  assertions: unknown,
  context: AssertionContext,
): { checks: JsonObject; losses: string[] } {
  const checks: JsonObject = {};
  const losses: string[] = [];
  const add = (assertion: JsonObject): void => {
    const type = asText(assertion.type)
      .replace(/[^\w:-]/g, "")
      .slice(0, 40);
    if (type === "assert-set" && assertion.threshold === undefined) {
      for (const member of objectsIn(assertion.assert)) add({ transform: assertion.transform, ...member });
      return;
    }
    const fields = attempt(() => convert(type, assertion, context));
    const cause = fields instanceof Skip ? fields.reason : merge(checks, fields);
    if (cause) losses.push(`the assertion ${type}: ${cause}`);
  };
  objectsIn(assertions).forEach(add);
  return { checks, losses };
}

function convert(type: string, assertion: JsonObject, { tools, resolve }: AssertionContext): JsonObject {
  const base = type.replace(/^not-/, "");
  if (CODE.test(base)) throw new Skip("it is code");
  if (GRADED.test(base)) throw new Skip("it needs a model to grade");
  if (assertion.transform) throw new Skip("it checks the result of a transform");
  if (assertion.weight === 0) throw new Skip("its weight is 0");
  // Every call is checked against its tool's schema, so only the demand for one is left.
  if (/^is-valid-(openai-)?(tools|function)-call$/.test(type) && tools.length > 0)
    return { expect_calls: [{ any_of: tools }], other_calls: "allow" };
  const value = resolve(assertion.value);
  const conversion = Object.hasOwn(CONVERSIONS, type) ? CONVERSIONS[type] : undefined;
  const fields = TEXT_TYPE.test(base)
    ? textChecks(base, base !== type, value)
    : conversion?.({ ...assertion, value });
  if (!fields) throw new Skip("no check is like it");
  const called = listIn(fields.expect_calls).map((call) => asText(isObject(call) ? call.name : call));
  if (called.some((name) => !tools.includes(name))) throw new Skip("the provider does not define its tool");
  return fields;
}

/** Says why, if the fields cannot be added. Lists of texts add up; of any other field a case has one. */
function merge(checks: JsonObject, fields: JsonObject): string | undefined {
  const isOpen = (field: string): boolean =>
    checks[field] === undefined ||
    field.startsWith("must_") ||
    asText(checks[field]) === "{}" ||
    asText(checks[field]) === asText(fields[field]);
  if (!Object.keys(fields).every(isOpen)) return "the case has such a check already";
  for (const [field, value] of Object.entries(fields))
    checks[field] = field.startsWith("must_") ? [...listIn(checks[field]), ...listIn(value)] : value;
  return undefined;
}
