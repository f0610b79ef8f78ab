import type { Thresholds } from "../../../config/config.js";
import { ALPHA } from "../../../stats/interval.js";
import { mcNemar, type PairCounts } from "../../../stats/paired.js";
import { countOf } from "../../../support/text.js";
import type { CasePair } from "./evidence.js";

/** Says what is lost, unless the cases that the candidate has not answered could still make up for it. */
export function lossIn(
  pairs: readonly CasePair[],
  thresholds: Thresholds,
  best: readonly CasePair[] = atBest(pairs),
): string | null {
  return lossAsSeen(best, thresholds) && lossAsSeen(pairs, thresholds);
}

/** The baseline fails it, and the candidate was not asked or had an error. */
export function mayBeFixed({ change, baseline, candidate }: CasePair): boolean {
  const isOpen = change === "missing" || change === "error";
  return isOpen && baseline?.status === "fail" && candidate?.status !== "fail";
}

export function atBest(pairs: readonly CasePair[]): CasePair[] {
  return pairs.map((pair) => (mayBeFixed(pair) ? { ...pair, change: "fixed" } : pair));
}

/** What is lost, if that is too much for the thresholds, or more than chance would lose. */
function lossAsSeen(pairs: readonly CasePair[], { loss_cases, loss_points }: Thresholds): string | null {
  const counts = countNonCritical(pairs);
  const lost = netLossIn(pairs);
  if (lost <= 0) return null;
  const points = Number(((lost * 100) / counts.n).toFixed(1));
  const loss = `loses ${lost} of ${countOf(counts.n, "non-critical case")}, net: ${points} points`;
  if (lost >= loss_cases && lost * 100 > loss_points * counts.n) return loss;
  return mcNemar(counts) < ALPHA ? `${loss}, which is more than chance` : null;
}

export function netLossIn(pairs: readonly CasePair[]): number {
  const { broken, fixed } = countNonCritical(pairs);
  return broken - fixed;
}

function countNonCritical(pairs: readonly CasePair[]): PairCounts {
  // Cases that could not be compared stay in the total, or an error would make each loss weigh more.
  const others = pairs.filter(({ critical }) => !critical);
  const count = (wanted: CasePair["change"]): number =>
    others.filter(({ change }) => change === wanted).length;
  return { n: others.length, broken: count("regressed"), fixed: count("fixed") };
}
