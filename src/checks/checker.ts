import { z } from "zod";
import type { Case } from "../cases/case.js";
import { checksHash } from "../cases/hashes.js";
import { getOrInsert, groupBy } from "../support/collections.js";
import { PatternTimeout } from "../support/time-limit.js";
import { mustAbstain } from "./abstention/abstention.js";
import type { CheckTable, Observation } from "./check.js";
import { citesDocuments, citesNothingElse } from "./citations.js";
import { emptyAnswer, repetition, truncated } from "./completion.js";
import { covers } from "./covers.js";
import { type CustomChecks, runCustomCheck } from "./custom.js";
import { expectedCalls } from "./expected-calls.js";
import { type Finding, fault, findingSchema, MOST_FINDINGS } from "./finding.js";
import { isUnmeasured, memoryLimit, spill, timeLimit } from "./fit.js";
import { grounded } from "./grounding/grounded.js";
import { jsonEquals, jsonLike, jsonSchema } from "./json.js";
import { maxLines, maxSentences, maxWords } from "./length.js";
import { number } from "./number.js";
import { checkShell } from "./shell/check.js";
import { type FlagTables, tableUseSchema } from "./shell/table.js";
import { STATUSES, worstStatus } from "./status.js";
import { toolCalls } from "./tool-calls.js";
import { equals, mustInclude, mustMatch, mustNotInclude, mustNotMatch } from "./wording.js";

/** These checks apply even to an answer that never finished. */
const DELIVERY_CHECKS: CheckTable = {
  limit_ms: [timeLimit, ["timeout"]],
  max_memory: [memoryLimit, ["memory"]],
  spill: [spill, []],
  repetition: [repetition, []],
  truncated: [truncated, []],
};

/** Calls in earlier steps do not make up for a last reply that says nothing. */
const LAST_REPLY_CHECKS: CheckTable = { empty_answer: [emptyAnswer, []] };

const CONTENT_CHECKS: CheckTable = {
  must_include: [mustInclude, ["missing"]],
  must_not_include: [mustNotInclude, ["forbidden"]],
  equals: [equals, ["not_equal"]],
  must_match: [mustMatch, ["no_match"]],
  must_not_match: [mustNotMatch, ["forbidden_match"]],
  covers: [covers, ["uncovered"]],
  number: [number, ["wrong_number"]],
  json_schema: [jsonSchema, ["invalid_json", "missing_key", "schema"]],
  json_equals: [jsonEquals, ["wrong_value"]],
  json_like: [jsonLike, []],
  must_cite: [citesDocuments, ["missing_citation"]],
  unknown_citation: [citesNothingElse, []],
  must_abstain: [mustAbstain, ["not_abstained"]],
  grounded: [grounded, ["ungrounded"]],
  expect_call: [toolCalls, ["missing_call", "unexpected_call", "bad_arguments", "call_as_text"]],
  expect_calls: [expectedCalls, ["wrong_order"]],
  max_words: [maxWords, ["verbose"]],
  max_sentences: [maxSentences, []],
  max_lines: [maxLines, []],
};

const SHELL_CODES = ["invalid_shell", "invented_flag", "unverified_flag", "prose"];

/** What `severity` may name: each check, and each code without its detail. */
export const SEVERITY_NAMES = [
  ...Object.entries({ ...DELIVERY_CHECKS, ...LAST_REPLY_CHECKS, ...CONTENT_CHECKS }).flatMap(
    ([name, [, codes]]) => [name, ...codes],
  ),
  ...SHELL_CODES,
];

export const judgementSchema = z.object({
  status: z.enum(STATUSES),
  failures: z.array(z.string()),
  warnings: z.array(z.string()),
  /** Why the set-up or a check could not judge the model. */
  error: z.string().nullable(),
  findings: z.array(findingSchema),
  flag_tables: z.array(tableUseSchema).optional(),
});

export type Judgement = z.infer<typeof judgementSchema>;

/** Applies a case's checks to an answer, given the facts that they need. */
export class Checker {
  readonly #flagTables: FlagTables;
  readonly #custom: CustomChecks;
  readonly #hashes = new WeakMap<Case, string>();

  constructor(flagTables: FlagTables, custom: CustomChecks = {}) {
    this.#flagTables = flagTables;
    this.#custom = custom;
  }

  hashOf(testCase: Case): string {
    return getOrInsert(this.#hashes, testCase, () => {
      const turns = [testCase, ...(testCase.follow_ups ?? [])];
      const names = turns.flatMap(({ checks = {} }) => Object.keys(checks));
      const code = names.map((name) => String(this.#custom[name]));
      return checksHash(testCase, code);
    });
  }

  /** Judges one turn by its last reply, and by the calls of the steps before that. */
  async judge(
    testCase: Case,
    last: Observation,
    earlierCalls: Observation["tool_calls"] = [],
  ): Promise<Judgement> {
    const answer = last.output.trim();
    const turn = { ...last, tool_calls: [...earlierCalls, ...last.tool_calls] };
    const run = (table: CheckTable, observation: Observation): Finding[] =>
      Object.entries(table).flatMap(([name, [check]]) => {
        const found = guarded(name, () => check(testCase, answer, observation));
        return graded(testCase, name, found.slice(0, MOST_FINDINGS));
      });

    const findings = run(DELIVERY_CHECKS, last);
    if (last.finish_reason === "abandoned") return judgementOf(findings.map(neverExcuseTimeout));
    if (findings.some(({ severity }) => severity === "error")) return judgementOf(findings);

    const isCommand = testCase.kind === "command" && answer !== "";
    const shell = isCommand ? checkShell(answer, this.#flagTables, testCase.allow_flags ?? []) : undefined;
    findings.push(...graded(testCase, "", shell?.findings ?? []));
    findings.push(...run(LAST_REPLY_CHECKS, last), ...run(CONTENT_CHECKS, turn));
    for (const [name, options] of Object.entries(testCase.checks ?? {})) {
      const input = { answer, toolCalls: turn.tool_calls, case: testCase, options };
      findings.push(...graded(testCase, name, await runCustomCheck(name, this.#custom[name], input)));
    }
    return { ...judgementOf(findings), flag_tables: shell?.tables };
  }
}

export function judgementOf(all: readonly Finding[]): Judgement {
  // Two checks can find the same thing, as both JSON checks do with an answer that does not parse.
  const findings = [...groupBy(all, ({ code, explanation }) => code + explanation).values()].flatMap(
    (same) => same.find(({ severity }) => severity === "fail") ?? same.slice(0, 1),
  );
  const codes = (severity: Finding["severity"]): string[] => [
    ...new Set(findings.filter((finding) => finding.severity === severity).map(({ code }) => code)),
  ];
  return {
    status: worstStatus(findings.map(({ severity }) => severity)),
    failures: codes("fail"),
    warnings: codes("warn"),
    error: findings.find(({ severity }) => severity === "error")?.explanation ?? null,
    findings,
  };
}

function guarded(name: string, check: () => Finding[]): Finding[] {
  try {
    return check();
  } catch (error) {
    if (error instanceof RangeError)
      return [fault(`check_error:${name}`, "It recursed without end. Look for a $ref that leads to itself.")];
    if (!(error instanceof PatternTimeout)) throw error;
    return [
      fault(`check_error:${name}`, `${error.message} Simplify it: nested repeats such as (a+)+ do this.`),
    ];
  }
}

/** A code's own entry in `severity` wins over its check's. What was not judged cannot be regraded. */
function graded({ severity }: Case, check: string, findings: Finding[]): Finding[] {
  if (!severity) return findings;
  return findings.map((finding) => {
    if (finding.severity === "error" || isUnmeasured(finding)) return finding;
    const [code = ""] = finding.code.split(":", 1);
    return { ...finding, severity: severity[code] ?? severity[check] ?? finding.severity };
  });
}

/** An abandoned answer was never seen whole, so no setting can let it pass. */
function neverExcuseTimeout(finding: Finding): Finding {
  return finding.code === "timeout" ? { ...finding, severity: "fail" } : finding;
}
