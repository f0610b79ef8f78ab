import { isPassing } from "../../../checks/status.js";
import type { CaseOutcome } from "../../../runner/outcome.js";
import type { CaseResult } from "../../../runner/result.js";
import { median } from "../../../stats/percentile.js";
import { groupBy } from "../../../support/collections.js";
import { type JobVerdict, judgeJob } from "../jobs.js";
import { outcomesById, type PlannedJob } from "../record.js";
import { whyTimesDiffer } from "./differences.js";
import type { CaseTimes } from "./latency.js";
import type { Match } from "./match.js";

/** One job's share of a match. */
export interface JobRuns {
  planned: PlannedJob;
  /** How many attempts at a case are compared. A side may hold more. */
  repeat: number;
  /** How many the candidate's own run was to make. */
  candidateRepeat: number;
  /** Why the two sides' times cannot be compared; null if they can. */
  timesDiffer: string | null;
  reworded: ReadonlySet<string>;
  baseline: CaseResult[];
  candidate: CaseResult[];
}

/** The first four were compared. An `untimed` case failed by time alone, and the times cannot be compared. */
type Change = "passed" | "failed" | "regressed" | "fixed" | "drifted" | "missing" | "error" | "untimed";

export interface CasePair {
  id: string;
  critical: boolean;
  /** Over the attempts that both sides made. */
  change: Change;
  baseline?: CaseOutcome;
  /** Over all of its attempts, since a failure that was seen must not be swapped to. */
  candidate?: CaseOutcome;
}

export interface Evidence {
  pairs: CasePair[];
  /** How each side stands, leaving out the failures that may not count against it. */
  baseline: JobVerdict;
  candidate: JobVerdict;
  /** Of the cases that the baseline passed, by id; none if the times cannot be compared. */
  times: CaseTimes[];
}

export function splitByJob(match: Match): JobRuns[] {
  const { baseline, candidate, repeat } = match;
  const reworded = new Set(match.reworded);
  const before = groupBy(baseline.results, ({ job }) => job);
  const after = groupBy(candidate.results, ({ job }) => job);
  return candidate.header.jobs.map((planned) => ({
    planned,
    reworded,
    repeat,
    candidateRepeat: candidate.header.repeat,
    timesDiffer: whyTimesDiffer(baseline.header, candidate.header),
    baseline: before.get(planned.job) ?? [],
    candidate: after.get(planned.job) ?? [],
  }));
}

export function evidenceOf(runs: JobRuns): Evidence {
  const pairs = pairUp(runs);
  const standing = (side: "baseline" | "candidate"): JobVerdict => {
    const counted = pairs.flatMap(({ change, [side]: outcome }) => {
      if (!outcome || isUntimed(outcome, runs)) return [];
      return change === "drifted" && outcome.status === "fail" ? [] : [outcome];
    });
    return judgeJob(runs.planned, counted, runs.repeat);
  };
  return {
    pairs,
    baseline: standing("baseline"),
    candidate: standing("candidate"),
    times: runs.timesDiffer === null ? timesOf(pairs, runs) : [],
  };
}

export function isTimeoutAlone({ status, failures }: CaseResult): boolean {
  return status === "fail" && failures.every((code) => code === "timeout");
}

/** As if these attempts had passed, to learn whether a verdict depends on them. */
export function excusing(results: CaseResult[], isExcused: (result: CaseResult) => boolean): CaseResult[] {
  return results.map((result) => (isExcused(result) ? { ...result, status: "pass", failures: [] } : result));
}

/** The candidate fails it for certain, and the baseline passes it. */
export function isBroken({ change, candidate }: CasePair, runs: JobRuns): boolean {
  if (change !== "passed") return change === "regressed";
  return candidate?.status === "fail" && !isUntimed(candidate, runs);
}

export function timingsIn(results: readonly CaseResult[]): number[] {
  return results
    .flatMap(({ elapsed_ms, extra_elapsed_ms = [] }) => [elapsed_ms ?? 0, ...extra_elapsed_ms])
    .filter((ms) => ms > 0);
}

function pairUp(runs: JobRuns): CasePair[] {
  const isPaired = ({ attempt }: CaseResult): boolean => attempt <= runs.repeat;
  const before = outcomesById(runs.baseline.filter(isPaired));
  const after = outcomesById(runs.candidate.filter(isPaired));
  const whole = outcomesById(runs.candidate);
  return [...new Map([...before, ...whole])].map(([id, { case: testCase }]) => {
    const [baseline, candidate] = [before.get(id), after.get(id)];
    const change = baseline && candidate ? changeOf(baseline, candidate, runs) : "missing";
    return { id, critical: testCase.critical, change, baseline, candidate: whole.get(id) };
  });
}

function changeOf(baseline: CaseOutcome, candidate: CaseOutcome, runs: JobRuns): Change {
  const sides = [baseline, candidate];
  if (baseline.worst.prompt_hash !== candidate.worst.prompt_hash || runs.reworded.has(baseline.id))
    return "drifted";
  // A case gets its worst status, so no further attempt can undo a failure of the candidate.
  const open = candidate.status === "fail" ? [baseline] : sides;
  if (open.some(({ attempts }) => attempts.length < runs.repeat)) return "missing";
  if (sides.some(({ status }) => status === "error")) return "error";
  if (sides.some((side) => isUntimed(side, runs))) return "untimed";
  if (isPassing(baseline.status)) return isPassing(candidate.status) ? "passed" : "regressed";
  return isPassing(candidate.status) ? "fixed" : "failed";
}

export function isUntimed({ status, attempts }: CaseOutcome, { timesDiffer }: JobRuns): boolean {
  if (timesDiffer === null || status !== "fail") return false;
  return attempts.every((attempt) => attempt.status !== "fail" || isTimeoutAlone(attempt));
}

/** A regressed case stays in, at no less than the baseline's time, so that a quick wrong answer cannot hide a slowdown. */
function timesOf(pairs: CasePair[], runs: JobRuns): CaseTimes[] {
  const attempts = groupBy(runs.baseline, ({ id }) => id);
  return pairs
    .filter(({ change }) => change === "passed" || change === "regressed")
    .map(({ id, change, candidate }) => {
      const before = timingsIn(attempts.get(id) ?? []);
      const floor = change === "regressed" ? (median(before) ?? 0) : 0;
      const after = timingsIn(candidate?.attempts ?? []).map((ms) => Math.max(ms, floor));
      return { id, baseline: before, candidate: after };
    })
    .filter(({ baseline, candidate }) => baseline.length > 0 && candidate.length > 0)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}
