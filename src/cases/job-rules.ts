import { z } from "zod";
import { defined } from "../support/collections.js";
import { asShare, sizeText } from "../support/quantities.js";
import type { Case } from "./case.js";
import { limitMs, severities, textList } from "./fields.js";

export const DEFAULT_MIN_PASS_RATE = 0.8;

/** Limits for every case, or for one job's. A case's own field wins over both. */
export const rulesSchema = z
  .strictObject({
    limit_ms: limitMs,
    max_memory: sizeText,
    min_pass_rate: asShare(z.number().min(0).max(1, "should be a share, such as 0.8 or 80%")).describe(
      "Of the cases that are not critical",
    ),
    severity: severities,
    allow_flags: textList,
  })
  .partial();

export type Rules = z.output<typeof rulesSchema>;

export interface JobRules extends Rules {
  jobs?: Record<string, Rules>;
}

export function withJobRules(testCase: Case, rules: JobRules): Case {
  const job = rules.jobs?.[testCase.job] ?? {};
  const severity = { ...rules.severity, ...job.severity, ...testCase.severity };
  const flags = [rules, job, testCase].flatMap(({ allow_flags = [] }) => allow_flags);
  return {
    ...testCase,
    ...defined({
      limit_ms: testCase.limit_ms ?? job.limit_ms ?? rules.limit_ms,
      max_memory: testCase.max_memory ?? job.max_memory ?? rules.max_memory,
      severity: Object.keys(severity).length > 0 ? severity : undefined,
      allow_flags: testCase.kind === "command" && flags.length > 0 ? flags : undefined,
    }),
  };
}

export function passRateOf(
  job: string,
  rules: JobRules,
): { min_pass_rate: number; min_pass_rate_set?: true } {
  const set = rules.jobs?.[job]?.min_pass_rate ?? rules.min_pass_rate;
  return set === undefined
    ? { min_pass_rate: DEFAULT_MIN_PASS_RATE }
    : { min_pass_rate: set, min_pass_rate_set: true };
}
