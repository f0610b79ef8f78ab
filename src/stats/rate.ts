import { ALPHA, type Estimate, edgeOf, Z } from "./interval.js";

/** A rate with Wilson's interval, which keeps its width at 0% and 100%. `n` is at least 1. */
export function wilson(hits: number, n: number): Estimate {
  const centre = (hits + Z ** 2 / 2) / (n + Z ** 2);
  const radius = (Z * Math.sqrt((hits * (n - hits)) / n + Z ** 2 / 4)) / (n + Z ** 2);
  return { value: hits / n, low: hits === 0 ? 0 : centre - radius, high: hits === n ? 1 : centre + radius };
}

/** With 95% confidence, the true rate is below this, having seen `hits` in `n` (Clopper-Pearson, one-sided). */
export function rateUpperBound(hits: number, n: number): number {
  return hits === n ? 1 : edgeOf((rate) => binomialAtMost(hits, n, rate) >= ALPHA, hits / n, 1);
}

/** P(X ≤ k) for X ~ Binomial(n, p). */
export function binomialAtMost(k: number, n: number, p: number): number {
  if (p === 1) return k === n ? 1 : 0;
  // The first terms underflow from about a thousand trials on, so the recurrence runs on logarithms.
  let logTerm = n * Math.log1p(-p);
  let total = Math.exp(logTerm);
  for (let i = 1; i <= k; i += 1) {
    logTerm += Math.log(((n - i + 1) / i) * (p / (1 - p)));
    total += Math.exp(logTerm);
  }
  return total;
}
