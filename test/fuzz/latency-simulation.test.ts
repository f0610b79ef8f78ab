import { expect, test } from "vitest";
import { judgeLatency, needsMoreTimings, TIMING_ROUNDS } from "../../src/evals/gate/compare/latency.js";
import { DEFAULT_THRESHOLDS } from "../../src/evals/gate/compare/rules.js";
import { seededNormals } from "../../src/stats/random.js";

const NOISE = 0.3;
const TRIALS = Number(process.env.SWAPGATE_TRIALS ?? 500);
const JOBS = { alike: [2000, 2000, 2000], unlike: [1000, 2000, 4000] };

function verdictOn(cases) {
  const { slowdown, doubt } = judgeLatency(cases, DEFAULT_THRESHOLDS);
  if (doubt) return "undecided";
  return slowdown ? "keep" : "swap";
}

/** The share of each verdict from one timing of each case, and after the rounds that named models get. */
function simulate(typical, ratio) {
  const normal = seededNormals(2026);
  const [records, models] = [0, 0].map(() => ({ swap: 0, keep: 0, undecided: 0 }));
  let timings = 0;
  for (let trial = 0; trial < TRIALS; trial += 1) {
    const cases = typical.map((ms, id) => ({ id: String(id), ms, baseline: [], candidate: [] }));
    const timeUpTo = (count) => {
      for (const { ms, baseline, candidate } of cases) {
        while (baseline.length < count) {
          baseline.push(ms * Math.exp(NOISE * normal()));
          candidate.push(ms * ratio * Math.exp(NOISE * normal()));
        }
      }
    };
    timeUpTo(1);
    records[verdictOn(cases)] += 1 / TRIALS;
    for (const count of TIMING_ROUNDS) {
      if (!needsMoreTimings(cases, DEFAULT_THRESHOLDS)) break;
      timeUpTo(count);
    }
    models[verdictOn(cases)] += 1 / TRIALS;
    timings += cases[0].baseline.length / TRIALS;
  }
  if (process.env.SWAPGATE_TRIALS) console.log(typical, ratio, { records, models, timings });
  return { records, models };
}

test.for(Object.keys(JOBS))("an equal model is turned away at most 2 times in 100, on %s cases", (job) => {
  const { records, models } = simulate(JOBS[job], 1);
  expect(models.keep + models.undecided).toBeLessThanOrEqual(0.02);
  expect(records.keep).toBeLessThanOrEqual(0.02);
});

test.for(Object.keys(JOBS))("one twice as slow is let in at most 5 times in 100, on %s cases", (job) => {
  const { records, models } = simulate(JOBS[job], 2);
  expect(models.swap).toBeLessThanOrEqual(0.05);
  expect(records.swap).toBeLessThanOrEqual(0.05);
});
