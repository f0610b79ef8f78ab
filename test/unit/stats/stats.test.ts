import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bootstrap, mean } from "../../../src/stats/bootstrap.js";
import { decisionOf, growingBlocks, sequentialDifference } from "../../../src/stats/difference.js";
import { countPairs, holm, itemsToSettle, mcNemar, tango } from "../../../src/stats/paired.js";
import { seededIndices, shuffled } from "../../../src/stats/random.js";
import { rateUpperBound, wilson } from "../../../src/stats/rate.js";
import { ConfidenceSequence } from "../../../src/stats/sequential.js";

const near = (value, digits) => expect.closeTo(value, digits);
const range = (length) => Array.from({ length }, (_, index) => index);

/** Paired differences with the given gap, where a quarter of the items disagree. */
function differences(seed, gap) {
  const below = seededIndices(seed);
  return () => {
    const draw = below(10_000) / 10_000;
    if (draw >= 0.25) return 0;
    return draw < (0.25 + gap) / 2 ? 1 : -1;
  };
}

describe("one rate", () => {
  test.each([
    [12, 20, 0.38658, 0.78119],
    [159, 250, 0.57472, 0.69317],
    [0, 1, 0, 0.79345],
    [1, 1, 0.20655, 1],
    [0, 20, 0, 0.16113],
    [20, 20, 0.83887, 1],
  ])("Wilson for %i of %i", (hits, n, low, high) => {
    expect(wilson(hits, n)).toEqual({ value: hits / n, low: near(low, 5), high: near(high, 5) });
  });

  test.each([
    [0, 1, 0.95],
    [0, 15, 0.18104],
    [0, 24, 0.11735],
    [0, 59, 0.04951],
    [1, 10, 0.39416],
    [3, 3, 1],
  ])("the one-sided bound after %i of %i", (hits, n, bound) => {
    expect(rateUpperBound(hits, n)).toBeCloseTo(bound, 5);
  });
});

describe("paired rates", () => {
  test.each([
    [161, 16, 6, -0.124, -0.0054, 0.052479],
    [24, 0, 0, -0.138, 0.138, 1],
    [250, 7, 14, -0.0086, 0.0677, 0.189247],
    [1, 0, 0, -0.7935, 0.7935, 1],
    [1, 0, 1, -0.5869, 1, 1],
    [20, 20, 0, -1, -0.6777, 0.000002],
  ])("n = %i, %i broken, %i fixed", (n, broken, fixed, low, high, p) => {
    const value = (fixed - broken) / n;
    expect(tango({ n, broken, fixed })).toEqual({ value, low: near(low, 4), high: near(high, 4) });
    expect(mcNemar({ n, broken, fixed })).toBeCloseTo(p, 6);
  });

  test("the exact test survives thousands of disagreements", () => {
    expect(mcNemar({ n: 14_042, broken: 2000, fixed: 2100 })).toBeCloseTo(0.122065, 6);
  });

  test("swapping the sides mirrors the interval", () => {
    const pairs = fc.array(fc.tuple(fc.boolean(), fc.boolean()), { minLength: 1, maxLength: 60 });
    const mirrors = fc.property(pairs, (outcomes) => {
      const { value, low, high } = tango(countPairs(outcomes));
      const swapped = tango(countPairs(outcomes.map(([a, b]) => [b, a])));
      expect(swapped).toEqual({ value: near(-value, 9), low: near(-high, 6), high: near(-low, 6) });
      expect(low).toBeLessThan(high);
    });
    fc.assert(mirrors, { seed: 1 });
  });

  test("Holm keeps the order, never lowers a value and treats ties alike", () => {
    expect(holm([0.04, 0.01, 0.03, 0.9])).toEqual([0.09, 0.04, 0.09, 0.9].map((p) => near(p, 9)));
    expect(holm([0.02, 0.02, 0.6, 0.7])).toEqual([0.08, 0.08, 1, 1]);
  });

  test.each([1, 3])("the items said to settle one of %i differences do so four times in five", (rivals) => {
    const n = itemsToSettle({ n: 200, broken: 15, fixed: 35 }, rivals);
    const settled = range(500).filter((seed) => {
      const drawn = range(n).map(differences(seed, 0.1));
      return mcNemar(countPairs(drawn.map((d) => [d < 0, d > 0]))) < 0.05 / rivals;
    });
    expect(settled.length / 500).toBeCloseTo(0.8, 1);
    expect(itemsToSettle({ n: 200, broken: 9, fixed: 9 })).toBeNull();
  });
});

describe("resampling", () => {
  test("the bootstrap of a rate is near Wilson's interval, and collapses where Wilson's does not", () => {
    const outcomes = range(250).map((index) => Number(index < 159));
    const [resampled, exact] = [bootstrap(outcomes, mean), wilson(159, 250)];
    expect(Math.abs(resampled.low - exact.low)).toBeLessThan(0.01);
    expect(Math.abs(resampled.high - exact.high)).toBeLessThan(0.01);
    expect(bootstrap([1], mean)).toEqual({ value: 1, low: 1, high: 1 });
    expect(bootstrap([0, 0, 0], mean)).toEqual({ value: 0, low: 0, high: 0 });
  });

  test("a shuffle depends on its seed alone and reaches every order evenly", () => {
    expect(shuffled(range(50), 7)).toEqual(shuffled(range(50), 7));
    const orders = range(3000).map((seed) => shuffled([..."abc"], seed).join(""));
    for (const order of ["abc", "acb", "bac", "bca", "cab", "cba"]) {
      expect(orders.filter((seen) => seen === order).length / 3000).toBeCloseTo(1 / 6, 1);
    }
  });
});

describe("stopping early", () => {
  /** The worst case: someone who looks after every one of 2,000 items. */
  function isEverWrong(seed, comparisons) {
    const sequence = new ConfidenceSequence(comparisons);
    for (const difference of range(2000).map(differences(seed, 0))) sequence.add(difference);
    return sequence.hasShown("above", 0) || sequence.hasShown("below", 0);
  }

  /** As the commands do it: a look after each block. */
  function untilDecided(seed, gap, margin = 0) {
    const pairs = [];
    let delta;
    for (const block of growingBlocks(range(2000).map(differences(seed, gap)))) {
      pairs.push(...block.map((difference) => [difference < 0, difference > 0]));
      delta = sequentialDifference(pairs, 1).delta;
      if (decisionOf(delta, margin)) break;
    }
    return { items: pairs.length, decision: decisionOf(delta, margin), ...delta };
  }

  test("with no difference, at most 5% of runs reach a false verdict", () => {
    expect(range(1000).filter((seed) => isEverWrong(seed, 1)).length).toBeLessThanOrEqual(50);
  });

  test("the error rate holds for three variants together", () => {
    const wrong = range(400).filter((seed) => range(3).some((variant) => isEverWrong(seed * 3 + variant, 3)));
    expect(wrong.length).toBeLessThanOrEqual(20);
  });

  test("a 10-point gap stops within 300 items at the median, and the interval covers it", () => {
    const runs = range(301).map((seed) => untilDecided(seed, 0.1));
    const median = runs.map(({ items }) => items).sort((a, b) => a - b)[150];
    expect(median).toBeLessThanOrEqual(300);
    expect(runs.filter(({ decision }) => decision === "better").length).toBeGreaterThan(295);
    expect(runs.filter(({ low, high }) => low > 0.1 || high < 0.1).length).toBeLessThanOrEqual(15);
  });

  test("it also stops for a loss, and for a difference inside the margin", () => {
    expect(untilDecided(1, -0.2).decision).toBe("worse");
    expect(untilDecided(1, 0, 0.1).decision).toBe("equivalent");
  });

  test("one item rules out next to nothing", () => {
    expect(sequentialDifference([[false, true]], 1).delta).toEqual({ value: 1, low: near(-1, 1), high: 1 });
  });
});
