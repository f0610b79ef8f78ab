import { sha256 } from "../support/hash.js";
import type { Estimate } from "./interval.js";
import { countPairs, mcNemar, tango } from "./paired.js";
import { ConfidenceSequence, type Decision } from "./sequential.js";

/** Whether each side got one item right; null where that is unknown. */
export type Outcomes = readonly [baseline: boolean | null, candidate: boolean | null];

/** An estimate whose interval covers every way that unknown items could fall. */
export interface Range extends Omit<Estimate, "value"> {
  /** Null while an item is unknown; `min` and `max` then bound it. */
  value: number | null;
  min?: number;
  max?: number;
}

/** The candidate's rate minus the baseline's. */
export interface RateDifference {
  delta: Range;
  /** Exact McNemar, on the reading of unknown items that makes it largest. Null after stopping early. */
  p_value: number | null;
}

export const DEFAULT_MARGIN = 0.02;

const FIRST_BLOCK = 32;
const GROWTH = 1.2;

export function fixedDifference(pairs: readonly Outcomes[]): RateDifference {
  const worst = countPairs(resolved(pairs, false));
  const best = countPairs(resolved(pairs, true));
  const sameSide = worst.fixed > worst.broken || best.fixed < best.broken;
  return {
    delta: spanning(tango(worst), tango(best)),
    p_value: sameSide ? Math.max(mcNemar(worst), mcNemar(best)) : 1,
  };
}

/** Of pairs in drawing order. Valid however often it was looked at, and for `comparisons` of them together. */
export function sequentialDifference(pairs: readonly Outcomes[], comparisons: number): RateDifference {
  function estimate(forCandidate: boolean): Estimate {
    const sequence = new ConfidenceSequence(comparisons);
    for (const [before, after] of resolved(pairs, forCandidate)) sequence.add(Number(after) - Number(before));
    return sequence.estimate();
  }
  const worst = estimate(false);
  const isKnown = pairs.every((pair) => !pair.includes(null));
  return { delta: isKnown ? worst : spanning(worst, estimate(true)), p_value: null };
}

export function decisionOf({ low, high }: Pick<Estimate, "low" | "high">, margin: number): Decision | null {
  if (low > 0) return "better";
  if (high < 0) return "worse";
  return low > -margin && high < margin ? "equivalent" : null;
}

export function spanning(worst: Estimate, best: Estimate): Range {
  const interval = { low: worst.low, high: best.high };
  if (worst.value === best.value) return { value: worst.value, ...interval };
  return { value: null, ...interval, min: worst.value, max: best.value };
}

/** A fixed random order, in which an item's place does not depend on which others were selected. */
export function inDrawingOrder<T>(items: readonly T[], idOf: (item: T) => string): T[] {
  return items
    .map((item) => ({ item, hash: sha256(idOf(item)) }))
    .sort((a, b) => (a.hash < b.hash ? -1 : 1))
    .map(({ item }) => item);
}

/** Blocks grow, so that prefixes are shared, by little enough that few items are scored for nothing. */
export function* growingBlocks<T>(order: readonly T[]): Generator<T[]> {
  for (let start = 0; start < order.length; ) {
    const end = Math.max(start + FIRST_BLOCK, Math.ceil(start * GROWTH));
    yield order.slice(start, end);
    start = end;
  }
}

/** With every unknown item going the candidate's way, or against it. */
function resolved(pairs: readonly Outcomes[], forCandidate: boolean): [boolean, boolean][] {
  return pairs.map(([before, after]) => [before ?? !forCandidate, after ?? forCandidate]);
}
