import { isPassing } from "../../../checks/status.js";
import { type CaseOutcome, outcomesOf } from "../../../runner/outcome.js";
import type { CaseResult } from "../../../runner/result.js";
import { median } from "../../../stats/percentile.js";
import { groupBy } from "../../../support/collections.js";
import { type JobVerdict, judgeJob } from "../jobs.js";
import type { GateHeader } from "../record.js";
import { machineOf } from "./differences.js";
import type { Match } from "./match.js";

/** One job's share of a match. */
export interface JobRuns {
  planned: GateHeader["jobs"][number];
  repeat: number;
  sameMachine: boolean;
  reworded: ReadonlySet<string>;
  baseline: CaseResult[];
  candidate: CaseResult[];
}

/** The first four were compared. An `untimed` case failed by time alone, and the machines differ. */
type Change = "passed" | "failed" | "regressed" | "fixed" | "drifted" | "missing" | "error" | "untimed";

export interface CasePair {
  id: string;
  critical: boolean;
  change: Change;
  baseline?: CaseOutcome;
  candidate?: CaseOutcome;
}

export type LatencyPair = readonly [baseline: number, candidate: number];

export interface Evidence {
  pairs: CasePair[];
  /** How each side stands, leaving out the failures that may not count against it. */
  baseline: JobVerdict;
  candidate: JobVerdict;
  /** Of the cases that both passed; none across machines. */
  timings: LatencyPair[];
}

export function splitByJob(match: Match): JobRuns[] {
  const { baseline, candidate } = match;
  const reworded = new Set(match.reworded);
  const before = groupBy(baseline.results, ({ job }) => job);
  const after = groupBy(candidate.results, ({ job }) => job);
  return candidate.header.jobs.map((planned) => ({
    planned,
    reworded,
    repeat: candidate.header.repeat,
    sameMachine: machineOf(baseline.header) === machineOf(candidate.header),
    baseline: before.get(planned.job) ?? [],
    candidate: after.get(planned.job) ?? [],
  }));
}

export function weigh(runs: JobRuns): Evidence {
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
    timings: runs.sameMachine ? pairs.flatMap(timingOf) : [],
  };
}

export function isTimeoutAlone({ status, failures }: CaseResult): boolean {
  return status === "fail" && failures.every((code) => code === "timeout");
}

/** As if these attempts had passed, to learn whether a verdict depends on them. */
export function excusing(results: CaseResult[], isExcused: (result: CaseResult) => boolean): CaseResult[] {
  return results.map((result) => (isExcused(result) ? { ...result, status: "pass", failures: [] } : result));
}

export function mediansOf(timings: readonly LatencyPair[]): LatencyPair {
  return [median(timings.map(([time]) => time)) ?? 0, median(timings.map(([, time]) => time)) ?? 0];
}

function pairUp(runs: JobRuns): CasePair[] {
  const byId = (results: CaseResult[]): Map<string, CaseOutcome> =>
    new Map(outcomesOf(results).map((outcome) => [outcome.id, outcome]));
  const [before, after] = [byId(runs.baseline), byId(runs.candidate)];
  return [...new Map([...before, ...after])].map(([id, { case: testCase }]) => {
    const [baseline, candidate] = [before.get(id), after.get(id)];
    const change = baseline && candidate ? changeOf(baseline, candidate, runs) : "missing";
    return { id, critical: testCase.critical, change, baseline, candidate };
  });
}

function changeOf(baseline: CaseOutcome, candidate: CaseOutcome, runs: JobRuns): Change {
  const sides = [baseline, candidate];
  if (baseline.worst.prompt_hash !== candidate.worst.prompt_hash || runs.reworded.has(baseline.id))
    return "drifted";
  if (sides.some(({ attempts }) => attempts.length < runs.repeat)) return "missing";
  if (sides.some(({ status }) => status === "error")) return "error";
  if (sides.some((side) => isUntimed(side, runs))) return "untimed";
  if (isPassing(baseline.status)) return isPassing(candidate.status) ? "passed" : "regressed";
  return isPassing(candidate.status) ? "fixed" : "failed";
}

function isUntimed({ status, attempts }: CaseOutcome, { sameMachine }: JobRuns): boolean {
  return !sameMachine && status === "fail" && attempts.every((a) => a.status !== "fail" || isTimeoutAlone(a));
}

function timingOf({ change, baseline, candidate }: CasePair): LatencyPair[] {
  if (change !== "passed") return [];
  const [before, after] = [baseline, candidate].map((side) =>
    median(side?.attempts.map(({ elapsed_ms }) => elapsed_ms) ?? []),
  );
  return before && after ? [[before, after]] : [];
}
