import { messageOf } from "../support/errors.js";
import { isObject } from "../support/json.js";
import { compilePattern } from "../support/pattern.js";
import type { FieldProblem } from "../support/schema-problems.js";
import { nearest, suggest } from "../support/suggest.js";
import { type Case, JOB_OF_KIND, readsJson } from "./case.js";
import { EXPECTATION_FIELDS } from "./check-fields.js";
import { compileSchema } from "./json-schema.js";
import { NO_CALL } from "./tools.js";

/** The names that a case may use, which depend on the user's own checks. */
export interface Vocabulary {
  customChecks: readonly string[];
  severityNames: readonly string[];
}

export { NO_CALL };

/** What is wrong with a case whose fields are each well-formed. */
export function problemsOf(testCase: Case, vocabulary: Vocabulary): FieldProblem[] {
  return [
    ...contradictions(testCase),
    ...unknownNames(testCase, vocabulary),
    ...brokenPatternsAndSchemas(testCase),
  ];
}

/** What is allowed but probably not meant. */
export function doubtsAbout(testCase: Case): string[] {
  const { kind = "", documents = [], tools = [] } = testCase;
  const meant = JOB_OF_KIND.has(kind) ? undefined : nearest(kind, [...JOB_OF_KIND.keys()]);
  const hasCheck =
    kind === "command" ||
    documents.length + tools.length > 0 ||
    testCase.response_format !== undefined ||
    EXPECTATION_FIELDS.some((field) => isSet(testCase[field]));
  return [
    meant && `kind "${kind}" makes a job of its own. Did you mean "${meant}"?`,
    kind === "retrieval" && documents.length === 0 && "has no documents, so its citations cannot be checked.",
    !hasCheck && !testCase.review && "has no check, so nearly any answer passes.",
  ].filter((doubt) => typeof doubt === "string");
}

function isSet(value: unknown): boolean {
  return value !== undefined && value !== false && !(Array.isArray(value) && value.length === 0);
}

function contradictions(testCase: Case): FieldProblem[] {
  const { prompt, system, messages, documents = [], covers = [], tools = [] } = testCase;
  const rules: [field: keyof Case, broken: unknown, message: string][] = [
    ["prompt", prompt === undefined && !messages, "is missing"],
    [
      "messages",
      prompt === undefined && messages && !/^(user|tool)$/.test(messages.at(-1)?.role ?? ""),
      "must end with a user's turn or a tool's result",
    ],
    ["system", system && messages?.[0]?.role === "system", "is given twice; keep this or the first message"],
    [
      "documents",
      new Set(documents.map(({ name }) => name)).size < documents.length,
      "two have the same name",
    ],
    ["must_abstain", testCase.must_abstain && testCase.must_cite?.length, "cannot go with must_cite"],
    [
      "covers",
      covers.some((wordings) => !wordings.length || wordings.some((w) => !w.trim())),
      "has an empty point",
    ],
    [
      "covers_min",
      (testCase.covers_min ?? 0) > covers.length,
      `is more than the ${covers.length} points in covers`,
    ],
    [
      "allow_fence",
      testCase.allow_fence && !readsJson(testCase),
      "does nothing without json_schema, json_equals or json_like",
    ],
    ["response_format", testCase.response_format === "schema" && !testCase.json_schema, "needs json_schema"],
    ["response_format", testCase.response_format && tools.length > 0, "cannot go with tools"],
    ["expect_call", testCase.expect_call && tools.length === 0, "needs tools"],
  ];
  return rules.filter(([, broken]) => broken).map(([field, , message]) => ({ keys: [field], message }));
}

function unknownNames(testCase: Case, vocabulary: Vocabulary): FieldProblem[] {
  const { expect_call: call, documents = [], tools = [] } = testCase;
  const called = typeof call === "object" ? call.name : call;
  const uses: [field: keyof Case, used: string[], known: readonly string[], ifNone: string][] = [
    ["must_cite", testCase.must_cite ?? [], documents.map(({ name }) => name), "Add the documents."],
    [
      "expect_call",
      called && called !== NO_CALL ? [called] : [],
      tools.map(({ name }) => name),
      "Add the tool.",
    ],
    [
      "checks",
      Object.keys(testCase.checks ?? {}),
      vocabulary.customChecks,
      "Name its module in swapgate.yaml.",
    ],
    ["severity", Object.keys(testCase.severity ?? {}), vocabulary.severityNames, ""],
  ];
  return uses.flatMap(([field, used, known, ifNone]) =>
    used
      .filter((name) => !known.includes(name))
      .map((name) => ({
        keys: [field],
        message: `"${name}" is unknown. ${known.length > 0 ? suggest(name, known) : ifNone}`,
      })),
  );
}

function brokenPatternsAndSchemas(testCase: Case): FieldProblem[] {
  const problems: FieldProblem[] = [];
  const attempt = (keys: PropertyKey[], compile: () => unknown): void => {
    try {
      compile();
    } catch (error) {
      problems.push({ keys, message: messageOf(error) });
    }
  };
  for (const field of ["must_match", "must_not_match"] as const) {
    for (const [index, pattern] of testCase[field]?.entries() ?? [])
      attempt([field, index], () => compilePattern(pattern));
  }
  for (const field of ["json_schema", "response_format"] as const) {
    const schema = testCase[field];
    if (isObject(schema)) attempt([field], () => compileSchema(schema));
  }
  for (const [index, { parameters }] of testCase.tools?.entries() ?? []) {
    if (parameters) attempt(["tools", index, "parameters"], () => compileSchema(parameters));
  }
  return problems;
}
