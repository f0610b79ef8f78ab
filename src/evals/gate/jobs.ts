import { DEFAULT_MIN_PASS_RATE } from "../../cases/job-rules.js";
import { MEMORY_UNMEASURED, TIME_UNMEASURED } from "../../checks/fit.js";
import { checksOnlyForm } from "../../checks/form-only.js";
import { isPassing } from "../../checks/status.js";
import { someOf } from "../../report/names.js";
import type { CaseOutcome } from "../../runner/outcome.js";
import { InputError } from "../../support/errors.js";
import { suggest } from "../../support/suggest.js";
import { countOf } from "../../support/text.js";
import type { PlannedJob } from "./record.js";

export interface JobVerdict {
  job: string;
  verdict: "usable" | "blocked" | "undecided";
  /** Why it is not usable. */
  reasons: string[];
  /** Blocked by time alone: the slow answers were seen whole and found right. */
  correct_but_slow: boolean;
  /** Every case checks only the form of an answer, so a wrong one of the right shape passes. */
  form_only: boolean;
  cases: number;
  /** How many cases the whole job has. Null is a part of unknown size, in an older record. */
  suite_cases: number | null;
  /** Warnings count as passing here. */
  passing: number;
  failed: number;
  errors: number;
}

const NAMES_SHOWN = 3;

/** `outcomes` are this job's; each should have `repeat` attempts. */
export function judgeJob(planned: PlannedJob, outcomes: readonly CaseOutcome[], repeat: number): JobVerdict {
  const failed = outcomes.filter(({ status }) => status === "fail");
  const blocks = blockingReasons(planned, outcomes, failed);
  const doubts = doubtfulReasons(planned, outcomes, repeat);
  const wrong = failed.filter((outcome) => !isOnlySlow(outcome));
  const blocksTimeAside = blockingReasons(planned, outcomes, wrong);
  const unblocked = doubts.length > 0 ? "undecided" : "usable";
  return {
    job: planned.job,
    verdict: blocks.length > 0 ? "blocked" : unblocked,
    reasons: blocks.length > 0 ? blocks : doubts,
    correct_but_slow: blocks.length > 0 && doubts.length + blocksTimeAside.length === 0,
    form_only: outcomes.length === planned.cases && outcomes.every((outcome) => checksOnlyForm(outcome.case)),
    cases: planned.cases,
    suite_cases: planned.suite_cases ?? planned.cases,
    passing: outcomes.filter(({ status }) => isPassing(status)).length,
    failed: failed.length,
    errors: outcomes.filter(({ status }) => status === "error").length,
  };
}

/** How many more cases of a usable job could have failed without blocking it. */
export function failuresToSpare(planned: PlannedJob, outcomes: readonly CaseOutcome[]): number {
  const others = outcomes.filter((outcome) => !outcome.case.critical);
  const failed = others.filter(({ status }) => status === "fail").length;
  let most = failed;
  while (most < others.length && most + 1 < planned.cases && !isTooMany(most + 1, others.length, planned))
    most += 1;
  return most - failed;
}

/** Says how little of the job was run, after `--only` or an early stop; undefined if it was all of it. */
export function partOf({ job, passing, failed, errors, suite_cases }: JobVerdict): string | undefined {
  if (suite_cases === null) return `only chosen cases of ${job}`;
  const run = passing + failed + errors;
  return run < suite_cases ? `only ${run} of the ${suite_cases} cases of ${job}` : undefined;
}

/** The ids of the first few cases, and how many more there are. */
export function namesOf(cases: readonly { id: string }[]): string {
  return someOf(
    cases.map(({ id }) => id),
    NAMES_SHOWN,
  );
}

/** Refuses a job that has no cases, since a gate on it would always be cleared. */
export function assertKnownJobs(
  named: readonly string[] | undefined,
  cases: readonly { job: string }[],
): void {
  const jobs = [...new Set(cases.map(({ job }) => job))];
  const unknown = named?.find((job) => !jobs.includes(job));
  if (unknown !== undefined)
    throw new InputError(`None of these cases has the job "${unknown}".`, suggest(unknown, jobs));
}

function blockingReasons(
  planned: PlannedJob,
  outcomes: readonly CaseOutcome[],
  failed: CaseOutcome[],
): string[] {
  const critical = failed.filter((outcome) => outcome.case.critical);
  const othersFailed = failed.length - critical.length;
  // A case with an error, or not yet run, might have passed: it never counts against the model.
  const others = planned.cases - outcomes.filter((outcome) => outcome.case.critical).length;
  const needed = `${Number((planned.min_pass_rate * 100).toFixed(1))}%`;
  const reasons = [
    critical.length > 0 && `${countOf(critical.length, "critical case")} failed: ${namesOf(critical)}`,
    isTooMany(othersFailed, others, planned) &&
      `${othersFailed} of ${countOf(others, "non-critical case")} failed, and ${needed} must pass`,
  ].filter((reason) => reason !== false);
  return reasons.length === 0 && failed.length === planned.cases ? ["no case passed"] : reasons;
}

/** The default rate allows one failure, or one would block any job of under five cases. A rate that the user set does not. */
function isTooMany(failed: number, cases: number, { min_pass_rate, min_pass_rate_set }: PlannedJob): boolean {
  const forgiven = min_pass_rate_set || min_pass_rate !== DEFAULT_MIN_PASS_RATE ? 0 : 1;
  return failed > forgiven && (cases - failed) / cases < min_pass_rate;
}

function doubtfulReasons(planned: PlannedJob, outcomes: readonly CaseOutcome[], repeat: number): string[] {
  const errors = outcomes.filter(({ status }) => status === "error");
  const unfinished = planned.cases - outcomes.filter(({ attempts }) => attempts.length >= repeat).length;
  const codes = new Set(outcomes.flatMap(({ findings }) => findings.map(({ code }) => code)));
  return [
    errors.length > 0 && `${countOf(errors.length, "case")} had an error: ${namesOf(errors)}`,
    unfinished > 0 && `${countOf(unfinished, "case")} still to run`,
    codes.has(MEMORY_UNMEASURED) && "the memory ceiling could not be checked",
    codes.has(TIME_UNMEASURED) && "the time limit could not be checked, since cases ran at once",
  ].filter((reason) => reason !== false);
}

function isOnlySlow({ attempts }: CaseOutcome): boolean {
  return attempts.every(
    ({ failures, finish_reason }) =>
      finish_reason !== "abandoned" && failures.every((code) => code === "timeout"),
  );
}
