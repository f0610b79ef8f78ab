import type { ErrorObject } from "ajv";
import type { Case } from "../cases/case.js";
import { schemaErrors } from "../cases/json-schema.js";
import { messageOf } from "../support/errors.js";
import { isObject, type JsonObject, nestsDeeperThan } from "../support/json.js";
import { LIMITS } from "../support/limits.js";
import { excerpt } from "../support/text.js";
import type { Check } from "./check.js";
import { type Finding, failure } from "./finding.js";

const WHOLE_FENCE = /^```[\w-]*\s(.*)```$/s;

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

export function schemaFindings(schema: JsonObject, value: unknown): Finding[] {
  return schemaErrors(schema, value).map(describeError);
}

/** Where `actual` lacks or contradicts `expected`. Objects may have further keys; arrays may not be longer. */
export function differences(expected: unknown, actual: unknown, path = ""): Finding[] {
  if (isObject(expected) && isObject(actual)) {
    return Object.entries(expected).flatMap(([key, value]) =>
      Object.hasOwn(actual, key)
        ? differences(value, actual[key], `${path}/${key}`)
        : missingKey(`${path}/${key}`),
    );
  }
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length) {
    return expected.flatMap((value, index) => differences(value, actual[index], `${path}/${index}`));
  }
  if (expected === actual) return [];
  const [wanted, found] = [expected, actual].map((value) => excerpt(JSON.stringify(value), 60));
  return [
    failure(`wrong_value:${path || "/"}`, `Expected ${wanted}, found ${found}.`, JSON.stringify(actual)),
  ];
}

/** Parses the answer as it stands, because that is what a script would receive. */
function withParsed({ allow_fence }: Case, answer: string, check: (value: unknown) => Finding[]): Finding[] {
  const fenced = WHOLE_FENCE.exec(answer)?.[1];
  let value: unknown;
  try {
    value = JSON.parse(allow_fence && fenced !== undefined ? fenced : answer);
  } catch (error) {
    if (!answer.includes("```") || (allow_fence && fenced !== undefined)) {
      return [failure("invalid_json", `The answer is not JSON: ${excerpt(messageOf(error), 100)}.`)];
    }
    const problem =
      fenced === undefined ? "has text around its code fence" : "is inside a code fence (see allow_fence)";
    return [failure("invalid_json", `The JSON ${problem}, which a script could not parse.`, "```")];
  }
  if (!nestsDeeperThan(value, LIMITS.nesting)) return check(value);
  return [failure("invalid_json", `The JSON is nested more than ${LIMITS.nesting} levels deep.`)];
}

function describeError({ keyword, instancePath, params, message }: ErrorObject): Finding {
  if (keyword === "required") return missingKey(`${instancePath}/${params.missingProperty}`);
  const extra: string | undefined = params.additionalProperty ?? params.unevaluatedProperty;
  if (extra !== undefined)
    return failure(`schema:${instancePath}/${extra}`, "The schema does not allow this key.", `"${extra}"`);
  const allowed = keyword === "enum" ? `: ${excerpt(JSON.stringify(params.allowedValues), 80)}` : "";
  return failure(
    `schema:${instancePath || "/"}`,
    `${instancePath ? "The value" : "The JSON"} ${message}${allowed}.`,
  );
}

function missingKey(path: string): Finding {
  return failure(`missing_key:${path.slice(1)}`, `The JSON has no key "${path.slice(1)}".`);
}
