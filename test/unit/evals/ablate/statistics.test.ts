import { describe, expect, test } from "vitest";
import { runAblation } from "../../../../src/evals/ablate/run.js";
import { summarizeAblation } from "../../../../src/evals/ablate/summary.js";
import { ablationReport } from "../../../../src/evals/ablate/view.js";
import { render } from "../../../../src/report/render.js";
import { inDrawingOrder } from "../../../../src/stats/difference.js";
import { median } from "../../../../src/stats/percentile.js";
import { seededIndices } from "../../../../src/stats/random.js";
import { ConfidenceSequence } from "../../../../src/stats/sequential.js";

/** Runs the real job in memory. `scores` holds, for each variant, whether it gets each item right. */
async function ablate(scores, options = {}) {
  const items = scores.baseline.map((_, index) => String(index));
  const variants = Object.keys(scores).map((name) => ({ name, changes: {} }));
  const experiment = async () => ({
    design: { on: "cases", items: items.length, variants },
    settings: {},
    items,
    ask: async (variant, wanted, onAnswer) => {
      for (const item of wanted) {
        const status = scores[variant][item] ? "pass" : "fail";
        onAnswer({ item, status, subject: null, question: "", expected: null, cost: null });
      }
    },
  });
  const results = new Map();
  let header = {};
  const writer = {
    begin: (line) => {
      header = line;
    },
    stored: (id) => results.get(id),
    append: (result) => results.set(result.id, result),
    finish: () => ({ header, results: [...results.values()], finished: true }),
  };
  const plan = { experiment, interval: "wilson", until_decided: null, ...options };
  return runAblation({ identity: { name: "m" }, server: {} }, plan, writer, {});
}

const variantsOf = async (...args) => summarizeAblation(await ablate(...args)).variants;

/** `both` pass on both sides. */
function table({ n, broken, fixed, both = 0 }) {
  const side = (from, to) =>
    Array.from({ length: n }, (_, index) => index < both || (index >= both + from && index < both + to));
  return { baseline: side(0, broken), variant: side(broken, broken + fixed) };
}

describe("against values computed with SciPy", () => {
  test.each([
    [161, 16, 6, -0.124, -0.0054, 0.052479],
    [24, 0, 0, -0.138, 0.138, 1],
    [250, 7, 14, -0.0086, 0.0677, 0.189247],
  ])("%i items, %i broken and %i fixed", async (n, broken, fixed, low, high, p) => {
    const [, variant] = await variantsOf(table({ n, broken, fixed }));
    expect(variant).toMatchObject({ n, broken, fixed, verdict: "not_distinguishable" });
    expect(variant.delta).toMatchObject({ low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) });
    expect(variant.p_value).toBeCloseTo(p, 6);
  });

  test("63.6% against 66.4% is not distinguishable", async () => {
    const scores = table({ n: 250, broken: 7, fixed: 14, both: 152 });
    const [wilson] = await variantsOf(scores);
    expect(wilson.acc).toEqual({
      value: 0.636,
      low: expect.closeTo(0.57472, 5),
      high: expect.closeTo(0.69317, 5),
    });
    const [{ acc }] = await variantsOf(scores, { interval: "bootstrap" });
    expect([acc.low * 250, acc.high * 250]).toEqual(
      [acc.low, acc.high].map((end) => expect.closeTo(Math.round(end * 250))),
    );
    expect(acc).toMatchObject({ low: expect.closeTo(0.576, 1.5), high: expect.closeTo(0.696, 1.5) });
    expect(await render(ablationReport(await ablate(scores)), "text")).toContain(
      "variant is not distinguishable from the baseline on 250 cases (+2.8 points, −0.9 to +6.8); about 920 cases",
    );
  });

  test.each([
    [1, "not_distinguishable", 0.20655],
    [30, "better", 0.88649],
  ])("none right against all right, of %i", async (n, verdict, low) => {
    const [baseline, variant] = await variantsOf(table({ n, broken: 0, fixed: n }));
    expect(baseline.acc).toEqual({ value: 0, low: 0, high: expect.closeTo(1 - low, 5) });
    expect(variant).toMatchObject({ verdict, acc: { value: 1, low: expect.closeTo(low, 5), high: 1 } });
    expect(variant.delta).toEqual({ value: 1, low: expect.closeTo(2 * low - 1, 4), high: 1 });
  });
});

describe("stopping early, over 2,000 items with a quarter of them discordant", () => {
  const STOPPING = { until_decided: { margin: 0.02 } };
  const below = seededIndices(42);
  const chance = (share) => below(1e6) < share * 1e6;
  const draw = () => Array.from({ length: 2000 }, () => chance(0.5));
  const gaining = (baseline, gap) =>
    baseline.map((right) => right !== chance(right ? 0.25 - gap : 0.25 + gap));

  test("a gap of 10 points stops within 300 items at the median", async () => {
    const runs = [];
    for (const baseline of Array.from({ length: 51 }, draw))
      runs.push((await variantsOf({ baseline, variant: gaining(baseline, 0.1) }, STOPPING))[1]);
    expect(median(runs.map(({ n }) => n))).toBeLessThanOrEqual(300);
    expect(new Set(runs.map(({ verdict }) => verdict))).toEqual(new Set(["better"]));
  });

  // stats.test.ts simulates how often that sequence gives a false verdict.
  test("three variants get the intervals of a sequence that shares the error rate among three", async () => {
    const baseline = draw();
    const scores = {
      baseline,
      up: gaining(baseline, 0.1),
      level: gaining(baseline, 0),
      down: gaining(baseline, -0.1),
    };
    const [, ...rivals] = await variantsOf(scores, STOPPING);
    expect(rivals.map(({ verdict }) => verdict)).toEqual(["better", "not_distinguishable", "worse"]);
    for (const { name, n, delta, items_saved } of rivals) {
      const sequence = new ConfidenceSequence(3);
      for (const item of inDrawingOrder([...baseline.keys()], String).slice(0, n))
        sequence.add(scores[name][item] - baseline[item]);
      expect([delta, items_saved]).toEqual([sequence.estimate(), 2000 - n]);
    }
  });
});
