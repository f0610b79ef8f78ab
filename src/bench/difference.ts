import type { Estimate } from "../stats/interval.js";
import { countPairs, mcNemar, tango } from "../stats/paired.js";
import { ConfidenceSequence, type Decision } from "../stats/sequential.js";
import { groupBy } from "../support/collections.js";
import { sha256 } from "../support/hash.js";
import type { Metric } from "../tasks/metrics.js";
import type { ItemResult } from "../tasks/result.js";

export type Pair = readonly [baseline: ItemResult, candidate: ItemResult];

/** The candidate's rate minus the baseline's. */
export interface RateDifference {
  /** `value` is null where an item is unknown on either side; the interval covers every way it could fall. */
  delta: Metric & { low: number; high: number };
  /** Exact McNemar, on the reading of unknown items that makes it largest. Null after stopping early. */
  p_value: number | null;
}

/** The items that both sides were asked, which an id alone cannot show: data files get edited. */
export function pairUp(baseline: readonly ItemResult[], candidate: readonly ItemResult[]): Pair[] {
  const byKey = groupBy(baseline, keyOf);
  return candidate.flatMap((result) =>
    (byKey.get(keyOf(result)) ?? []).map((match): Pair => [match, result]),
  );
}

export function keyOf({ id, item_hash }: Pick<ItemResult, "id" | "item_hash">): string {
  return `${item_hash} ${id}`;
}

/** A fixed random order, in which an item's place does not depend on which others were selected. */
export function inDrawingOrder<T>(items: readonly T[], idOf: (item: T) => string): T[] {
  return items
    .map((item) => ({ item, lot: sha256(idOf(item)) }))
    .sort((a, b) => (a.lot < b.lot ? -1 : 1))
    .map(({ item }) => item);
}

export function fixedDifference(pairs: readonly Pair[], metric: string): RateDifference {
  const worst = countPairs(outcomes(pairs, metric, false));
  const best = countPairs(outcomes(pairs, metric, true));
  const sameSide = worst.fixed > worst.broken || best.fixed < best.broken;
  return {
    delta: spanning(tango(worst), tango(best)),
    p_value: sameSide ? Math.max(mcNemar(worst), mcNemar(best)) : 1,
  };
}

/** Valid however often it was looked at, and for `comparisons` such differences together. */
export function sequentialDifference(
  pairs: readonly Pair[],
  metric: string,
  comparisons: number,
): RateDifference {
  const drawn = inDrawingOrder(pairs, ([{ id }]) => id);
  function estimate(lucky: boolean): Estimate {
    const sequence = new ConfidenceSequence(0, comparisons);
    for (const [before, after] of outcomes(drawn, metric, lucky))
      sequence.add(Number(after) - Number(before));
    return sequence.estimate();
  }
  return { delta: spanning(estimate(false), estimate(true)), p_value: null };
}

export function decisionOf({ low, high }: Pick<Estimate, "low" | "high">, margin: number): Decision | null {
  if (low > 0) return "better";
  if (high < 0) return "worse";
  return low > -margin && high < margin ? "equivalent" : null;
}

/** Right or wrong on each side, with every unknown item going the candidate's way or against it. */
function outcomes(pairs: readonly Pair[], metric: string, lucky: boolean): [boolean, boolean][] {
  return pairs.map(([before, after]) => [before.correct[metric] ?? !lucky, after.correct[metric] ?? lucky]);
}

function spanning(worst: Estimate, best: Estimate): RateDifference["delta"] {
  const interval = { low: worst.low, high: best.high };
  if (worst.value === best.value) return { value: worst.value, ...interval };
  return { value: null, ...interval, min: worst.value, max: best.value };
}
