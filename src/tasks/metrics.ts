import type { Method } from "../scoring/scorer.js";
import { bootstrap } from "../stats/bootstrap.js";
import { spanning } from "../stats/difference.js";
import { wilson } from "../stats/rate.js";
import { sum } from "../support/collections.js";
import type { ItemResult, Measure } from "./result.js";

/** `low` and `high` are the 95% interval. `value` is null unless every item is known. */
export interface Metric {
  value: number | null;
  low: number | null;
  high: number | null;
  /** The rate if every undecided or failed item were wrong, and if every one were right. */
  min?: number;
  max?: number;
}

type Statistic = (results: readonly ItemResult[]) => number;

/** Resampling fewer documents than this gives an interval that is far too narrow. */
const MIN_RESAMPLED = 10;
const UNMEASURED: Metric = { value: null, low: null, high: null };

const LOSSES: Record<string, Statistic> = {
  perplexity: (results) => Math.exp(lossPer(results, () => 1)),
  word_perplexity: (results) => Math.exp(lossPer(results, ({ words }) => words)),
  byte_perplexity: (results) => Math.exp(lossPer(results, ({ bytes }) => bytes)),
  bits_per_byte: (results) => lossPer(results, ({ bytes }) => bytes) / Math.LN2,
};

/** A share of right answers, as opposed to a perplexity. */
export function isRate(metric: string): boolean {
  return !Object.hasOwn(LOSSES, metric);
}

export function metricsOf(
  { metrics, scoring }: Measure,
  results: readonly ItemResult[],
): Record<string, Metric> {
  return Object.fromEntries(metrics.map((name) => [name, metricOf(name, scoring, results)]));
}

export function metricOf(name: string, scoring: Method, results: readonly ItemResult[]): Metric {
  if (results.length === 0) return UNMEASURED;
  const loss = LOSSES[name];
  if (!loss) return rateOf(name, results, scoring === "bounded");
  return results.every(isExact) ? resampled(results, loss) : UNMEASURED;
}

/** The second side's perplexity minus the first's, with each document's two results kept together. */
export function lossDifference(name: string, pairs: readonly (readonly [ItemResult, ItemResult])[]): Metric {
  const loss = LOSSES[name];
  if (!loss || !pairs.flat().every(isExact)) return UNMEASURED;
  return resampled(
    pairs,
    (some) => loss(some.map(([, after]) => after)) - loss(some.map(([before]) => before)),
  );
}

function rateOf(name: string, results: readonly ItemResult[], bounded: boolean): Metric {
  const worst = wilson(results.filter(({ correct }) => correct[name] === true).length, results.length);
  const best = wilson(results.filter(({ correct }) => correct[name] !== false).length, results.length);
  return { ...spanning(worst, best), ...(bounded && { min: worst.value, max: best.value }) };
}

function isExact({ status, upper_bounds }: ItemResult): boolean {
  return status !== "error" && !upper_bounds;
}

function resampled<T>(items: readonly T[], statistic: (sample: readonly T[]) => number): Metric {
  return items.length < MIN_RESAMPLED
    ? { ...UNMEASURED, value: statistic(items) }
    : bootstrap(items, statistic);
}

function lossPer(results: readonly ItemResult[], sizeOf: (result: ItemResult) => number | undefined): number {
  const total = (amountOf: typeof sizeOf): number => sum(results.map((one) => amountOf(one) ?? Number.NaN));
  return -total(({ logprobs }) => logprobs?.[0]) / total(sizeOf);
}
