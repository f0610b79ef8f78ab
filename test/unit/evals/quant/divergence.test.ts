import fc from "fast-check";
import { expect, test } from "vitest";
import { klDivergence, leastKlDivergence } from "../../../../src/evals/quant/divergence.js";
import { summarizeQuant } from "../../../../src/evals/quant/summary.js";

const logs = (probabilities) => Float32Array.from(probabilities, Math.log);
const listOf = (probabilities) =>
  Object.entries(probabilities).map(([text, p]) => ({ text, logprob: Math.log(p) }));

function softmax(logits) {
  const total = logits.reduce((sum, logit) => sum + Math.exp(logit), 0);
  return logits.map((logit) => Math.exp(logit) / total);
}

test("KL divergence is taken from the reference, in nats", () => {
  expect(klDivergence(logs([0.5, 0.5]), logs([0.9, 0.1]))).toBeCloseTo(0.510826, 5);
  expect(klDivergence(logs([0.9, 0.1]), logs([0.5, 0.5]))).toBeCloseTo(0.368064, 5);
});

test("lists never give more than the true divergence, and give it all when they are whole", () => {
  const logits = fc.array(
    fc.integer({ min: -600, max: 600 }).map((n) => n / 100),
    { minLength: 12, maxLength: 12 },
  );
  const top = (all, count) =>
    listOf({ ...all })
      .sort((a, b) => b.logprob - a.logprob)
      .slice(0, count);
  const property = fc.property(logits, logits, fc.integer({ min: 1, max: 11 }), (a, b, count) => {
    const [p, q] = [softmax(a), softmax(b)];
    const truth = klDivergence(logs(p), logs(q));
    expect(leastKlDivergence(top(p, count), top(q, count))).toBeLessThanOrEqual(truth + 1e-4);
    expect(leastKlDivergence(top(p, 12), top(q, 12))).toBeCloseTo(truth, 4);
    expect(leastKlDivergence(top(p, count), top(p, count))).toBeCloseTo(0, 9);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a token that the model does not list is no likelier than the last that it does", () => {
  const least = 0.9 * Math.log(0.9 / 0.1) + 0.1 * Math.log(0.1 / 0.9);
  expect(leastKlDivergence(listOf({ a: 0.9 }), listOf({ b: 0.3, c: 0.1 }))).toBeCloseTo(least, 6);
});

test("tokens without a text of their own are not matched with each other", () => {
  expect(leastKlDivergence(listOf({ "": 0.9, a: 0.05 }), listOf({ "": 0.1, a: 0.05 }))).toBeCloseTo(0, 9);
});

test("the interval resamples prompts, so more positions in the same prompts do not narrow it", () => {
  const klOf = (positions) => {
    const results = [0.1, 0.2, 0.9].map((kl) => ({
      kind: "score",
      model: 1,
      kl: Array(positions).fill(kl),
      same_top: 0,
    }));
    return summarizeQuant({ header: { model: {}, models: [{ model: {} }] }, results }).models[0].kl;
  };
  const [few, many] = [klOf(2), klOf(500)];
  expect(many.value).toBeCloseTo(0.4);
  expect(many.high - many.low).toBeCloseTo(few.high - few.low);
  expect(many.high - many.low).toBeGreaterThan(0.5);
});
