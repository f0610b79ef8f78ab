import type { Case } from "../cases/case.js";
import { type Finding, warning } from "../checks/finding.js";
import { isPassing, type Status, worstStatus } from "../checks/status.js";
import { groupBy } from "../support/collections.js";
import type { CaseResult } from "./result.js";

/** A case over all of its attempts. */
export interface CaseOutcome {
  id: string;
  job: string;
  case: Case;
  /** The worst of its attempts. */
  status: Status;
  /** Some attempts passed and some failed. */
  flaky: boolean;
  /** The first attempt with that status. */
  worst: CaseResult;
  attempts: CaseResult[];
  /** Of every attempt, each code once. */
  findings: Finding[];
}

export function outcomesOf(results: readonly CaseResult[]): CaseOutcome[] {
  return [...groupBy(results, ({ id }) => id).values()].flatMap((attempts) => {
    const status = worstStatus(attempts.map((attempt) => attempt.status));
    const worst = attempts.find((attempt) => attempt.status === status);
    if (!worst) return [];
    const passes = attempts.filter((attempt) => isPassing(attempt.status)).length;
    const flaky = status === "fail" && passes > 0;
    const byCode = groupBy(
      [worst, ...attempts].flatMap(({ findings }) => findings),
      ({ code }) => code,
    );
    const findings = [...byCode.values()].flatMap((same) => same.slice(0, 1));
    if (flaky) findings.push(warning("flaky", `It passed ${passes} of ${attempts.length} attempts.`));
    return { id: worst.id, job: worst.job, case: worst.case, status, flaky, worst, attempts, findings };
  });
}
