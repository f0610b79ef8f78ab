import { sum } from "../support/collections.js";
import { ALPHA, type Estimate } from "./interval.js";
import { seededIndices } from "./random.js";

const RESAMPLES = 1000;
const SEED = 42;

/** A statistic with its percentile interval over 1,000 resamples from seed 42. `items` is not empty. */
export function bootstrap<T>(items: readonly T[], statistic: (sample: readonly T[]) => number): Estimate {
  const below = seededIndices(SEED);
  const resample = (): T[] => items.map((item) => items[below(items.length)] ?? item);
  const values = Array.from({ length: RESAMPLES }, () => statistic(resample())).sort((a, b) => a - b);
  const tail = (RESAMPLES * ALPHA) / 2;
  const central = values.slice(tail, -tail);
  return { value: statistic(items), low: Math.min(...central), high: Math.max(...central) };
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}
