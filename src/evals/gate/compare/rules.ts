import type { Thresholds } from "../../../config/config.js";
import { countOf } from "../../../support/text.js";
import { namesOf } from "../jobs.js";
import {
  type Evidence,
  evidenceOf,
  excusing,
  isBroken,
  isTimeoutAlone,
  type JobRuns,
  splitByJob,
} from "./evidence.js";
import { judgeLatency } from "./latency.js";
import { lossIn } from "./loss.js";
import type { Match } from "./match.js";

export const DEFAULT_THRESHOLDS: Thresholds = {
  loss_cases: 2,
  loss_points: 10,
  latency_ratio: 1.5,
  latency_ms: 250,
};

/** Why the baseline should stay. That the candidate is blocked is no reason where the baseline is blocked too. */
export function objectionsTo(runs: JobRuns, evidence: Evidence, thresholds: Thresholds): string[] {
  const { baseline, candidate, pairs, times } = evidence;
  const loss = lossIn(pairs, thresholds);
  const latency = baseline.verdict === "usable" ? judgeLatency(times, thresholds) : undefined;
  const blocked = candidate.correct_but_slow ? "blocked, correct but slow" : "blocked";
  return [
    isNeitherUsable(evidence)
      ? brokenCritical(runs, evidence)
      : candidate.verdict === "blocked" && `The candidate is ${blocked}: ${candidate.reasons.join("; ")}.`,
    loss && `The candidate ${loss}.`,
    latency?.doubt === null && latency.slowdown,
  ].filter((reason) => typeof reason === "string");
}

/** Whether a candidate that has answered only some cases is kept out whatever the rest, and any new timing, show. */
export function isKeptForCertain(match: Match): boolean {
  return splitByJob(match).some((job) => {
    const runs = { ...job, candidate: excusing(job.candidate, isTimeoutAlone) };
    const evidence = evidenceOf(runs);
    return isNeitherUsable(evidence)
      ? brokenCritical(runs, evidence) !== false
      : evidence.candidate.verdict === "blocked";
  });
}

export function isNeitherUsable({ baseline, candidate }: Evidence): boolean {
  return baseline.verdict === "blocked" && candidate.verdict === "blocked";
}

function brokenCritical(runs: JobRuns, { pairs }: Evidence): string | false {
  const broken = pairs.filter((pair) => pair.critical && isBroken(pair, runs));
  return (
    broken.length > 0 &&
    `The candidate breaks ${countOf(broken.length, "critical case")} that the baseline passes: ${namesOf(broken)}.`
  );
}
