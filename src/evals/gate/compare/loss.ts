import type { Thresholds } from "../../../config/config.js";
import { ALPHA } from "../../../stats/interval.js";
import { mcNemar, type PairCounts } from "../../../stats/paired.js";
import { countOf } from "../../../support/text.js";
import type { CasePair } from "./evidence.js";

/** Says what is lost, if that is too much for the thresholds, or more than chance would lose. */
export function lossIn(pairs: readonly CasePair[], { loss_cases, loss_points }: Thresholds): string | null {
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
