import { MEMORY_UNMEASURED } from "../../../checks/fit.js";
import { isPassing } from "../../../checks/status.js";
import type { Thresholds } from "../../../config/config.js";
import { countOf } from "../../../support/text.js";
import { type CasePair, type Evidence, excusing, type JobRuns, mediansOf, weigh } from "./evidence.js";

export const DEFAULT_THRESHOLDS: Thresholds = {
  loss_cases: 2,
  loss_points: 10,
  latency_ratio: 1.5,
  latency_ms: 250,
};

/** What hides the answer, and what would settle it. */
export interface Doubt {
  reason: string;
  remedy: string;
}

const NAMES_SHOWN = 3;

/** Why the baseline should stay; none if nothing speaks against the candidate. */
export function reasonsToKeep(evidence: Evidence, thresholds: Thresholds): string[] {
  const { baseline, candidate } = evidence;
  const blocked = candidate.correct_but_slow ? "blocked, correct but slow" : "blocked";
  return [
    candidate.verdict === "blocked" && `The candidate is ${blocked}: ${candidate.reasons.join("; ")}.`,
    netLoss(evidence, thresholds),
    baseline.verdict === "usable" && slowdown(evidence, thresholds),
  ].filter((reason) => reason !== false);
}

export function doubtsOf(runs: JobRuns, evidence: Evidence, thresholds: Thresholds): Doubt[] {
  const doubts = [
    ...gapsIn(evidence),
    flakiness(runs, evidence, thresholds),
    memoryDoubt(evidence, thresholds),
  ];
  return doubts.filter((doubt) => doubt !== false);
}

export function namesOf(cases: readonly { id: string }[]): string {
  const names = cases.slice(0, NAMES_SHOWN).map(({ id }) => id);
  return names.join(", ") + (cases.length > NAMES_SHOWN ? ` and ${cases.length - NAMES_SHOWN} more` : "");
}

function netLoss({ pairs }: Evidence, { loss_cases, loss_points }: Thresholds): string | false {
  // Cases that could not be compared stay in the total, or an error would make each loss weigh more.
  const others = pairs.filter(({ critical }) => !critical);
  const count = (wanted: CasePair["change"]): number =>
    others.filter(({ change }) => change === wanted).length;
  const lost = count("regressed") - count("fixed");
  if (lost < loss_cases || lost * 100 <= loss_points * others.length) return false;
  const points = Number(((lost * 100) / others.length).toFixed(1));
  return `The candidate loses ${lost} of ${countOf(others.length, "non-critical case")}, net: ${points} points.`;
}

function slowdown({ timings }: Evidence, { latency_ratio, latency_ms }: Thresholds): string | false {
  const [before, after] = mediansOf(timings);
  if (after <= before * latency_ratio || after - before < latency_ms) return false;
  const times = `${Math.round(after).toLocaleString("en-US")} ms against ${Math.round(before).toLocaleString("en-US")} ms`;
  return `The candidate takes ${(after / before).toFixed(2)} times as long: a median of ${times}, over ${countOf(timings.length, "case")} that both passed.`;
}

function gapsIn({ pairs, candidate }: Evidence): (Doubt | false)[] {
  const gap = (what: string, remedy: string, applies: (pair: CasePair) => boolean): Doubt | false => {
    const cases = pairs.filter(applies);
    return (
      cases.length > 0 && { reason: `${countOf(cases.length, "case")} ${what}: ${namesOf(cases)}.`, remedy }
    );
  };
  const sideGaps = (["baseline", "candidate"] as const).flatMap((side) => {
    const attemptsOf = (pair: CasePair, of: typeof side): number => pair[of]?.attempts.length ?? 0;
    const other = side === "baseline" ? "candidate" : "baseline";
    return [
      gap(
        `had an error with the ${side}`,
        `Mend the cause of the ${side}'s errors, and retry them with swapgate run --resume.`,
        (pair) => pair[side]?.attempts.some(({ status }) => status === "error") ?? false,
      ),
      gap(
        `missing from the ${side}'s run`,
        `Run the ${side} on today's cases.`,
        (pair) => pair.change === "missing" && attemptsOf(pair, side) <= attemptsOf(pair, other),
      ),
    ];
  });
  const runBoth = "Run both models on today's cases.";
  const unrun = candidate.cases - pairs.length;
  return [
    ...sideGaps,
    unrun > 0 && { reason: `${countOf(unrun, "case")} missing from both runs.`, remedy: runBoth },
    gap("drifted to another prompt", runBoth, ({ change }) => change === "drifted"),
    gap(
      "timed out, and the machines differ",
      "Run both models on one machine.",
      // Whatever the baseline would have done, a case that the candidate passes is no loss.
      (pair) => pair.change === "untimed" && !isPassing(pair.candidate?.status ?? "fail"),
    ),
  ];
}

/** A flaky case counts as failed. That hides the answer if the baseline, on a good day, would be kept. */
function flakiness(runs: JobRuns, { pairs }: Evidence, thresholds: Thresholds): Doubt | false {
  const flaky = pairs.filter(({ baseline }) => baseline?.flaky);
  if (flaky.length === 0) return false;
  const ids = new Set(flaky.map(({ id }) => id));
  const goodDay = weigh({ ...runs, baseline: excusing(runs.baseline, ({ id }) => ids.has(id)) });
  if (reasonsToKeep(goodDay, thresholds).length === 0) return false;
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
  const mayBeUsable = isUnmeasured("baseline") && evidence.baseline.verdict !== "blocked";
  const slower = mayBeUsable && slowdown(evidence, thresholds);
  return (
    slower !== false && {
      reason: `The baseline's memory could not be checked against the ceiling. ${slower}`,
      remedy,
    }
  );
}
