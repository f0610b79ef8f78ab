import { MEMORY_UNMEASURED, TIME_UNMEASURED } from "../../../checks/fit.js";
import { isPassing } from "../../../checks/status.js";
import type { Thresholds } from "../../../config/config.js";
import { SERVER_FAULTS } from "../../../runner/runner.js";
import { countOf } from "../../../support/text.js";
import { namesOf } from "../jobs.js";
import { type CasePair, type Evidence, evidenceOf, excusing, isUntimed, type JobRuns } from "./evidence.js";
import { judgeLatency } from "./latency.js";
import { mayBeFixed, netLossIn } from "./loss.js";
import { objectionsTo } from "./rules.js";

/** Why a job is undecided, and what would settle it. */
export interface Doubt {
  reason: string;
  remedy: string;
}

const RUN_BOTH = "Run both models on today's cases.";

/** For a job in which nothing speaks against the candidate for certain. */
export function doubtsOf(runs: JobRuns, evidence: Evidence, thresholds: Thresholds): Doubt[] {
  return [
    ...errorsIn(evidence.pairs),
    ...gapsIn(evidence.pairs, runs, evidence),
    gap(
      evidence.pairs.filter(
        ({ change, candidate }) =>
          change !== "missing" && (candidate?.attempts.length ?? 0) < runs.candidateRepeat,
      ),
      "with attempts still to run for the candidate",
      "Finish the candidate's run with swapgate run --resume.",
    ),
    latencyDoubt(evidence, thresholds),
    flakiness(runs, evidence, thresholds),
    memoryDoubt(evidence, thresholds),
    gap(
      evidence.pairs.filter(({ candidate }) =>
        candidate?.findings.some(({ code }) => code === TIME_UNMEASURED),
      ),
      "of the candidate ran beside others, so their time limit could not be checked",
      "Run the candidate without --concurrency.",
    ),
  ].filter((doubt) => doubt !== false);
}

/** For a job in which both are blocked, and so only a hidden loss matters. An error withholds exit 0 anyway. */
export function doubtsOfNoLoss(runs: JobRuns, evidence: Evidence, thresholds: Thresholds): Doubt[] {
  const mayBeLost = ({ change, baseline, candidate }: CasePair): boolean =>
    change === "drifted" || (baseline?.status !== "fail" && !isPassing(candidate?.status ?? "fail"));
  const mayOffset = new Set(netLossIn(evidence.pairs) > 0 ? evidence.pairs.filter(mayBeFixed) : []);
  return [
    ...errorsIn([...mayOffset]),
    ...gapsIn(
      evidence.pairs.filter((pair) => mayBeLost(pair) || mayOffset.has(pair)),
      runs,
      evidence,
    ),
    flakiness(runs, evidence, thresholds),
  ].filter((doubt) => doubt !== false);
}

function gap(cases: CasePair[], what: string, remedy: string): Doubt | false {
  return (
    cases.length > 0 && { reason: `${countOf(cases.length, "case")} ${what}: ${namesOf(cases)}.`, remedy }
  );
}

function errorsIn(pairs: CasePair[]): (Doubt | false)[] {
  return (["baseline", "candidate"] as const).map((side) => {
    const faulty = pairs.filter((pair) => pair[side]?.attempts.some(({ status }) => status === "error"));
    // Any other error comes back under the same settings and checks, and a resumed run takes no others.
    const lasting = faulty
      .flatMap((pair) => pair[side]?.findings ?? [])
      .find(({ severity, code }) => severity === "error" && !SERVER_FAULTS.some((fault) => fault === code));
    return gap(
      faulty,
      `had an error with the ${side}`,
      lasting
        ? `${lasting.explanation} With that mended, compare the models by name, or give the ${side} a new swapgate run.`
        : `Mend the cause of the ${side}'s errors, and retry them with swapgate run --resume.`,
    );
  });
}

function gapsIn(pairs: CasePair[], runs: JobRuns, evidence: Evidence): (Doubt | false)[] {
  const unrun = runs.planned.cases - evidence.pairs.length;
  // Whatever the baseline would have done, a case that the candidate passes is no loss.
  const isTimedOut = ({ change, candidate }: CasePair): boolean =>
    candidate?.status === "fail" && (change === "untimed" || isUntimed(candidate, runs));
  return [
    ...(["baseline", "candidate"] as const).map((side) =>
      gap(
        pairs.filter((pair) => pair.change === "missing" && (pair[side]?.attempts.length ?? 0) < runs.repeat),
        `missing from the ${side}'s run`,
        `Run the ${side} on today's cases.`,
      ),
    ),
    unrun > 0 && { reason: `${countOf(unrun, "case")} missing from both runs.`, remedy: RUN_BOTH },
    gap(
      pairs.filter(({ change }) => change === "drifted"),
      "drifted to another prompt",
      RUN_BOTH,
    ),
    gap(
      pairs.filter(isTimedOut),
      `timed out, and ${runs.timesDiffer}`,
      "Run both models on one machine, in the same way.",
    ),
  ];
}

function latencyDoubt({ baseline, times }: Evidence, thresholds: Thresholds): Doubt | false {
  if (baseline.verdict === "blocked") return false;
  const { slowdown, doubt } = judgeLatency(times, thresholds);
  return (
    doubt !== null && {
      reason: slowdown === null ? doubt : `${slowdown} ${doubt}`,
      remedy: "Compare the models by name, which times them again, or run both with --repeat 3 or more.",
    }
  );
}

/** A flaky case counts as failed. The job is undecided if the baseline would be kept had it passed those cases. */
function flakiness(runs: JobRuns, { pairs }: Evidence, thresholds: Thresholds): Doubt | false {
  const flaky = pairs.filter(({ baseline, candidate }) => baseline?.flaky && !candidate?.flaky);
  if (flaky.length === 0) return false;
  const ids = new Set(flaky.map(({ id }) => id));
  const steady = { ...runs, baseline: excusing(runs.baseline, ({ id }) => ids.has(id)) };
  if (objectionsTo(steady, evidenceOf(steady), thresholds).length === 0) return false;
  return {
    reason: `The baseline is flaky on ${namesOf(flaky)}, and would be kept if it passed there every time.`,
    remedy: "Steady those cases (temperature 0, more room under limit_ms), and run both models again.",
  };
}

function memoryDoubt(evidence: Evidence, thresholds: Thresholds): Doubt | false {
  const isUnmeasured = (side: "baseline" | "candidate"): boolean =>
    evidence.pairs.some((pair) => pair[side]?.findings.some(({ code }) => code === MEMORY_UNMEASURED));
  const remedy = "Run on the server's own machine, or name its process with --pid or --container.";
  if (isUnmeasured("candidate"))
    return { reason: "The candidate's memory could not be checked against the ceiling.", remedy };
  // The rule on latency asks for a usable baseline, and this one is not known to be.
  if (!isUnmeasured("baseline") || evidence.baseline.verdict === "blocked") return false;
  const { slowdown } = judgeLatency(evidence.times, thresholds);
  return (
    slowdown !== null && {
      reason: `The baseline's memory could not be checked against the ceiling. ${slowdown}`,
      remedy,
    }
  );
}
