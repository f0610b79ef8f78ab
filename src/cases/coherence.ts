import { patternProblems } from "../checks/matchers-problems.js";
import { failureOf } from "../support/errors.js";
import { isObject } from "../support/json.js";
import { compilePattern } from "../support/pattern.js";
import type { FieldProblem } from "../support/schema-problems.js";
import { suggest } from "../support/suggest.js";
import { type Case, type FollowUp, readsJson } from "./case.js";
import { EXPECTATION_FIELDS } from "./check-fields.js";
import { compileSchema } from "./json-schema.js";
import { placeholdersIn } from "./template.js";
import { callProblems } from "./tool-coherence.js";
import { NO_CALL } from "./tools.js";
import { caseOfTurn } from "./turns.js";

/** The names that a case may use, which depend on the user's own checks. */
export interface Vocabulary {
  customChecks: readonly string[];
  severityNames: readonly string[];
}

/** What is wrong with a case whose fields are each well-formed. */
export function problemsOf(testCase: Case, vocabulary: Vocabulary): FieldProblem[] {
  const ofTurn = (turn: Case): FieldProblem[] => [
    ...contradictions(turn),
    ...unknownNames(turn, vocabulary),
    ...brokenPatternsAndSchemas(turn),
    ...patternProblems(turn.json_like, ["json_like"]),
    ...callProblems(turn),
  ];
  const ofFollowUps = (testCase.follow_ups ?? []).flatMap((followUp, index) =>
    ofTurn(caseOfTurn(testCase, index + 2))
      .filter(({ keys: [field = ""] }) => field in followUp)
      .map(({ keys, message }) => ({ keys: ["follow_ups", index, ...keys], message })),
  );
  return [...promptProblems(testCase), ...ofTurn(testCase), ...ofFollowUps];
}

/** The checks that a case or a follow-up sets itself. */
export function ownChecksOf(turn: Case | FollowUp): string[] {
  return EXPECTATION_FIELDS.filter((field) => (field === "expect_calls" ? turn[field] : isSet(turn[field])));
}

export function isSet(value: unknown): boolean {
  return value !== undefined && value !== false && !(Array.isArray(value) && value.length === 0);
}

function promptProblems(testCase: Case): FieldProblem[] {
  const { prompt, system, messages, documents = [], documents_layout: layout, cite_by } = testCase;
  const ownLayout = typeof layout === "object" ? layout : undefined;
  const label = cite_by === "number" ? "n" : "name";
  const hasUserTurn = prompt !== undefined || messages?.some(({ role }) => role === "user");
  return brokenRules([
    ["prompt", prompt === undefined && !messages, "is missing"],
    [
      "messages",
      prompt === undefined && messages && !/^(user|tool)$/.test(messages.at(-1)?.role ?? ""),
      "must end with a user's turn or a tool's result",
    ],
    ["messages", messages?.at(-1)?.role === "tool" && !hasUserTurn, "needs a user's turn; add the question"],
    ["system", system && messages?.[0]?.role === "system", "is given twice; keep this or the first message"],
    [
      "documents",
      new Set(documents.map(({ name }) => name)).size < documents.length,
      "two have the same name",
    ],
    ["documents_layout", layout && !testCase.documents, "needs documents; add them, or remove it"],
    [
      "documents_layout",
      ownLayout?.role === "system" && (!ownLayout.all || !(system ?? messages?.[0]?.role === "system")),
      "has role: system, so add a system prompt, and `all` to say where it goes",
    ],
    [
      "cite_by",
      cite_by && cite_by !== "none" && !testCase.documents,
      "needs documents; add them, or remove it",
    ],
    [
      "documents_layout",
      ownLayout?.each && testCase.must_cite?.length && !placeholdersIn(ownLayout.each).includes(label),
      `does not show the {{${label}}} that an answer must cite. Add it to \`each\`, or change cite_by`,
    ],
  ]);
}

type Rule = [field: keyof Case, broken: unknown, message: string];

function brokenRules(rules: Rule[]): FieldProblem[] {
  return rules.filter(([, broken]) => broken).map(([field, , message]) => ({ keys: [field], message }));
}

function contradictions(testCase: Case): FieldProblem[] {
  const { covers = [], tools = [], expect_calls, follow_ups = [] } = testCase;
  const turns = [testCase, ...follow_ups];
  const expectsCalls = turns.some((turn) => turn.expect_calls);
  const isOnlyCheck = ownChecksOf(testCase).length === 1;
  return brokenRules([
    [
      "must_cite",
      testCase.must_cite?.length && testCase.cite_by === "none",
      "cannot go with cite_by: none; remove one",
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
      testCase.allow_fence && !turns.some((turn) => readsJson({ ...testCase, ...turn })),
      "does nothing without json_schema, json_equals or json_like",
    ],
    ["response_format", testCase.response_format === "schema" && !testCase.json_schema, "needs json_schema"],
    ["response_format", testCase.response_format && tools.length > 0, "cannot go with tools"],
    ["expect_call", testCase.expect_call && tools.length === 0, "needs tools"],
    ["expect_calls", expect_calls && tools.length === 0, "needs tools; list those that the model may call"],
    ["expect_calls", expect_calls && testCase.expect_call, "cannot go with expect_call; keep one"],
    [
      "expect_calls",
      isOnlyCheck && expect_calls?.length && expect_calls.every(({ optional }) => optional),
      "has only optional calls, so a model that does nothing passes. Require one, or add a check of the answer",
    ],
    ["call_order", testCase.call_order && !expectsCalls, "needs expect_calls; add it, or remove this"],
    ["other_calls", testCase.other_calls && !expectsCalls, "needs expect_calls; add it, or remove this"],
    [
      "max_steps",
      testCase.max_steps && tools.length === 0,
      "needs tools with results; add them, or remove it",
    ],
  ]);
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
    const message = failureOf(compile);
    if (message) problems.push({ keys, message });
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
