import type { Thresholds } from "../../../config/config.js";
import type { CaseResult } from "../../../runner/result.js";
import { evidenceOf, excusing, isTimeoutAlone, type JobRuns, splitByJob } from "./evidence.js";
import { judgeLatency, needsMoreTimings } from "./latency.js";
import type { Match } from "./match.js";
import { isNeitherUsable, objectionsTo } from "./rules.js";

/** Whether some job would fare better without the candidate's times: its latency or its timeouts. */
export function restsOnCandidateTimes(match: Match, thresholds: Thresholds): boolean {
  return splitByJob(match).some((runs) => {
    const excused = { ...runs, candidate: excusing(runs.candidate, isTimeoutAlone) };
    return restsOnLatency(runs, thresholds) || rankOf(excused, thresholds) > rankOf(runs, thresholds);
  });
}

/** Whether some job turns on the ratio of latencies, in which the baseline's times have a part. */
export function restsOnBaselineTimes(match: Match, thresholds: Thresholds): boolean {
  return splitByJob(match).some((runs) => restsOnLatency(runs, thresholds));
}

/** The cases of each job that turns on latency and whose times, so far, may be noise. */
export function casesToTimeAgain(match: Match, thresholds: Thresholds): string[] {
  return splitByJob(match)
    .filter((runs) => restsOnLatency(runs, thresholds))
    .map((runs) => evidenceOf(runs).times)
    .filter((times) => needsMoreTimings(times, thresholds))
    .flatMap((times) => times.map(({ id }) => id));
}

/** For each job that would fare better without one timeout of the candidate, that attempt. */
export function singleTimeouts(match: Match, thresholds: Thresholds): CaseResult[] {
  return splitByJob(match).flatMap((runs) => {
    const timeouts = runs.candidate.filter(isTimeoutAlone);
    const critical = timeouts.filter((result) => result.case.critical);
    const suspects = critical.length > 0 ? critical : timeouts;
    if (suspects.length !== 1) return [];
    const candidate = excusing(runs.candidate, (result) => suspects.includes(result));
    return rankOf({ ...runs, candidate }, thresholds) > rankOf(runs, thresholds) ? suspects : [];
  });
}

/** For each job that is left out as "neither" only for one timeout of the baseline, that attempt. */
export function timeoutsHidingAKeep(match: Match, thresholds: Thresholds): CaseResult[] {
  return splitByJob(match).flatMap((runs) => {
    const timeouts = runs.baseline.filter(isTimeoutAlone);
    if (timeouts.length !== 1 || rankOf(runs, thresholds) !== RANKS.leftOut) return [];
    const baseline = excusing(runs.baseline, isTimeoutAlone);
    return rankOf({ ...runs, baseline }, thresholds) === RANKS.kept ? timeouts : [];
  });
}

const RANKS = { kept: 0, leftOut: 1, unopposed: 2 };

/** How the candidate fares in a job, latency aside. */
function rankOf(runs: JobRuns, thresholds: Thresholds): number {
  const evidence = { ...evidenceOf(runs), times: [] };
  if (objectionsTo(runs, evidence, thresholds).length > 0) return RANKS.kept;
  return isNeitherUsable(evidence) ? RANKS.leftOut : RANKS.unopposed;
}

function restsOnLatency(runs: JobRuns, thresholds: Thresholds): boolean {
  const { baseline, times } = evidenceOf(runs);
  if (baseline.verdict !== "usable" || rankOf(runs, thresholds) !== RANKS.unopposed) return false;
  return judgeLatency(times, thresholds).slowdown !== null || needsMoreTimings(times, thresholds);
}
