import type { Thresholds } from "../../../config/config.js";
import type { CaseResult } from "../../../runner/result.js";
import { excusing, isTimeoutAlone, type JobRuns, splitByJob, weigh } from "./evidence.js";
import type { Match } from "./match.js";
import { reasonsToKeep } from "./rules.js";

/** Whether some job is kept only for the candidate's times: its latency or its timeouts. */
export function restsOnCandidateTimes(match: Match, thresholds: Thresholds): boolean {
  return keptJobs(match, thresholds).some(
    (runs) =>
      !isKept({ ...runs, candidate: excusing(runs.candidate, isTimeoutAlone) }, latencyAside(thresholds)),
  );
}

/** Whether some job is kept only for the ratio of latencies, in which the baseline's times have a part. */
export function restsOnBaselineTimes(match: Match, thresholds: Thresholds): boolean {
  return keptJobs(match, thresholds).some((runs) => !isKept(runs, latencyAside(thresholds)));
}

/** For each job that is kept only for one timeout of the candidate, that attempt. */
export function singleTimeouts(match: Match, thresholds: Thresholds): CaseResult[] {
  return keptJobs(match, thresholds).flatMap((runs) => {
    const timeouts = runs.candidate.filter(isTimeoutAlone);
    const critical = timeouts.filter((result) => result.case.critical);
    const suspects = critical.length > 0 ? critical : timeouts;
    if (suspects.length !== 1) return [];
    const candidate = excusing(runs.candidate, (result) => suspects.includes(result));
    return isKept({ ...runs, candidate }, thresholds) ? [] : suspects;
  });
}

/** For each job that is left out as "neither" only for one timeout of the baseline, that attempt. */
export function timeoutsHidingAKeep(match: Match): CaseResult[] {
  return splitByJob(match).flatMap((runs) => {
    const timeouts = runs.baseline.filter(isTimeoutAlone);
    if (timeouts.length !== 1) return [];
    const { baseline, candidate } = weigh(runs);
    const excused = weigh({ ...runs, baseline: excusing(runs.baseline, isTimeoutAlone) }).baseline;
    const isNeither = baseline.verdict === "blocked" && candidate.verdict === "blocked";
    return isNeither && excused.verdict !== "blocked" ? timeouts : [];
  });
}

function keptJobs(match: Match, thresholds: Thresholds): JobRuns[] {
  return splitByJob(match).filter((runs) => isKept(runs, thresholds));
}

function isKept(runs: JobRuns, thresholds: Thresholds): boolean {
  return reasonsToKeep(weigh(runs), thresholds).length > 0;
}

function latencyAside(thresholds: Thresholds): Thresholds {
  return { ...thresholds, latency_ms: Number.POSITIVE_INFINITY };
}
