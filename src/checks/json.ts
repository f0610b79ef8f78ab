import type { ErrorObject } from "ajv";
import type { Case } from "../cases/case.js";
import { schemaErrors } from "../cases/json-schema.js";
import { messageOf } from "../support/errors.js";
import { isObject, type JsonObject, nestsDeeperThan, parseJson, withExactNumbers } from "../support/json.js";
import { LIMITS } from "../support/limits.js";
import { excerpt } from "../support/text.js";
import type { Check } from "./check.js";
import { type Finding, failure } from "./finding.js";
import { differences, missingKey, patternDifferences } from "./matchers.js";

export const WHOLE_FENCE = /^```[\w-]*\s(.*)```$/s;

export const jsonSchema: Check = (testCase, answer) => {
  const { json_schema, response_format } = testCase;
  if (!json_schema && !response_format) return [];
  const schema = json_schema ?? (isObject(response_format) ? response_format : {});
  return withParsed(testCase, answer, (value) => schemaFindings(schema, value));
};

export const jsonEquals: Check = (testCase, answer) => {
  const { json_equals: expected } = testCase;
  return expected === undefined ? [] : withParsed(testCase, answer, (value) => differences(expected, value));
};

export const jsonLike: Check = (testCase, answer) => {
  const { json_like: pattern } = testCase;
  if (pattern === undefined) return [];
  return withParsed(testCase, answer, (value) => patternDifferences(pattern, value));
};

export function schemaFindings(schema: JsonObject, value: unknown): Finding[] {
  return schemaErrors(schema, value).map(describeError);
}

/** The value that the JSON checks see in an answer, or undefined if they see none. */
export function jsonIn(testCase: Case, answer: string): unknown {
  const parsed = parseAnswer(testCase, answer);
  return "value" in parsed ? parsed.value : undefined;
}

/** The text of an answer that is one JSON object or list, fenced or not. Checks of prose read it as data. */
export function wholeJsonOf(answer: string): string | undefined {
  const json = answer.replace(/^```\w*|```$/g, "").trim();
  return /^[[{]/.test(json) && parseJson(json) !== undefined ? json : undefined;
}

function withParsed(testCase: Case, answer: string, check: (value: unknown) => Finding[]): Finding[] {
  const parsed = parseAnswer(testCase, answer);
  return "value" in parsed ? check(parsed.value) : [parsed];
}

/** Parses the answer as it stands, because that is what a script would receive. */
function parseAnswer({ allow_fence }: Case, answer: string): { value: unknown } | Finding {
  const fenced = WHOLE_FENCE.exec(answer)?.[1];
  const text = allow_fence && fenced !== undefined ? fenced : answer;
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    if (!answer.includes("```") || (allow_fence && fenced !== undefined)) {
      return failure("invalid_json", `The answer is not JSON: ${excerpt(messageOf(error), 100)}.`);
    }
    const problem =
      fenced === undefined ? "has text around its code fence" : "is inside a code fence (see allow_fence)";
    return failure("invalid_json", `The JSON ${problem}, which a script could not parse.`, "```");
  }
  if (!nestsDeeperThan(value, LIMITS.nesting)) return { value: withExactNumbers(value, text) };
  return failure("invalid_json", `The JSON is nested more than ${LIMITS.nesting} levels deep.`);
}

function describeError({ keyword, instancePath, params, message }: ErrorObject): Finding {
  if (keyword === "required") return missingKey(`${instancePath}/${params.missingProperty}`);
  const extra: string | undefined = params.additionalProperty ?? params.unevaluatedProperty;
  if (extra !== undefined)
    return failure(`schema:${instancePath}/${extra}`, "The schema does not allow this key.", `"${extra}"`);
  const allowed = params.allowedValues ? `: ${excerpt(JSON.stringify(params.allowedValues), 80)}` : "";
  return failure(
    `schema:${instancePath || "/"}`,
    `${instancePath ? "The value" : "The JSON"} ${message}${allowed}.`,
  );
}
