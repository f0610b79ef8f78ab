import { ALPHA, type Estimate, edgeOf, quantileAbove, Z } from "./interval.js";
import { binomialAtMost } from "./rate.js";

/** Two sides on the same `n` items: `broken` pass on the baseline alone, `fixed` on the candidate alone. */
export interface PairCounts {
  n: number;
  broken: number;
  fixed: number;
}

const POWER = 0.8;

export function countPairs(pairs: readonly (readonly [baseline: boolean, candidate: boolean])[]): PairCounts {
  return {
    n: pairs.length,
    broken: pairs.filter(([baseline, candidate]) => baseline && !candidate).length,
    fixed: pairs.filter(([baseline, candidate]) => !baseline && candidate).length,
  };
}

/** The candidate's rate minus the baseline's, with Tango's score interval (1998). `n` is at least 1. */
export function tango({ n, broken, fixed }: PairCounts): Estimate {
  const plausible = (delta: number): boolean => {
    const a = 2 * n;
    const b = -broken - fixed + (2 * n - fixed + broken) * delta;
    const c = -broken * delta * (1 - delta);
    const brokenRate = (Math.sqrt(Math.max(0, b ** 2 - 4 * a * c)) - b) / (2 * a);
    const variance = Math.max(0, n * (2 * brokenRate + delta * (1 - delta)));
    return Math.abs(fixed - broken - n * delta) <= Z * Math.sqrt(variance);
  };
  const value = (fixed - broken) / n;
  return { value, low: edgeOf(plausible, value, -1), high: edgeOf(plausible, value, 1) };
}

/** The exact two-sided p-value of McNemar's test. */
export function mcNemar({ broken, fixed }: PairCounts): number {
  return Math.min(1, 2 * binomialAtMost(Math.min(broken, fixed), broken + fixed, 0.5));
}

/** Holm's adjustment for several tests at once, in the order given. */
export function holm(pValues: readonly number[]): number[] {
  const ascending = pValues.toSorted((a, b) => a - b);
  const scaled = ascending.map((p, rank) => Math.min(1, p * (ascending.length - rank)));
  return pValues.map((p) => Math.max(...scaled.slice(0, ascending.indexOf(p) + 1)));
}

/**
 * About how many items in all give an 80% chance of showing a difference of the size seen (Connor, 1987).
 * Null when none was seen, because no number of items shows a difference of zero.
 */
export function itemsToSettle({ n, broken, fixed }: PairCounts, comparisons = 1): number | null {
  if (broken === fixed) return null;
  const discordant = (broken + fixed) / n;
  const squaredGap = ((fixed - broken) / n) ** 2;
  // Holm's method asks this much of the strongest of several comparisons.
  const bar = quantileAbove(ALPHA / 2 / comparisons);
  const spread = bar * Math.sqrt(discordant) + quantileAbove(1 - POWER) * Math.sqrt(discordant - squaredGap);
  // The exact test is stricter than the normal approximation; this is the usual continuity correction.
  return Math.max(n + 1, Math.ceil(spread ** 2 / squaredGap + 2 / Math.sqrt(squaredGap)));
}
