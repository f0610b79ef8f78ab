import fc from "fast-check";
import { expect, test } from "vitest";
import { compareMatches } from "../../src/evals/gate/compare/compare.js";
import { matchRuns } from "../../src/evals/gate/compare/match.js";
import { summarizeRun } from "../../src/evals/gate/summary.js";
import { compareRuns } from "../../src/index.js";
import { shuffled } from "../../src/stats/random.js";
import { project } from "../support/cli.js";
import { fuzzing } from "../support/fuzz.js";
import { runOf } from "../support/lettered-runs.js";

const letter = fc.constantFrom(..."ppppppppppppfftke");
const time = fc.constantFrom(300, 500, 500, 500, 700, 1900);
const aCase = fc.record({
  critical: fc.nat(4).map((draw) => draw === 0),
  old: letter,
  // Most cases come out alike on both sides, as they do for real models.
  new: fc.option(letter, { freq: 2, nil: undefined }),
  oldMs: time,
  newMs: fc.option(time, { freq: 2, nil: undefined }),
});
const contest = fc.record({
  jobs: fc.array(fc.array(aCase, { minLength: 1, maxLength: 8 }), { minLength: 1, maxLength: 4 }),
  repeats: fc.record({ old: fc.constantFrom(1, 1, 2), new: fc.constantFrom(1, 1, 2) }),
});

function linesOf({ jobs, repeats }, side) {
  const outcome = (each) => each[side] ?? each.old;
  const words = jobs.map((cases) =>
    cases.map((each) => (each.critical ? outcome(each).toUpperCase() : outcome(each))).join(""),
  );
  const [header, ...rest] = runOf(side, words.join(" "), { repeat: repeats[side] });
  const results = rest.slice(0, -1).map((result) => {
    const [job, place] = result.id.split(".").map((number) => number - 1);
    const each = jobs[job][place];
    return { ...result, elapsed_ms: result.elapsed_ms && (each[`${side}Ms`] ?? each.oldMs) };
  });
  return [header, ...results, rest.at(-1)];
}

function recordOf(drawn, side) {
  const [header, ...rest] = linesOf(drawn, side);
  return { path: side, header, results: rest.slice(0, -1), finished: true };
}

const judge = async (baseline, candidate) => compareMatches([await matchRuns(baseline, candidate, {})]);

const WORSENINGS = [
  (result) => (result.status === "pass" ? { ...result, status: "fail", failures: ["missing:x"] } : result),
  (result) => ({ ...result, elapsed_ms: result.elapsed_ms && result.elapsed_ms * 3 }),
];

test("making a candidate worse never turns keep into swap", async () => {
  const harms = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...WORSENINGS)), { minLength: 1, maxLength: 6 });
  let kept = 0;
  const property = fc.asyncProperty(contest, harms, async (drawn, chosen) => {
    const [baseline, candidate] = [recordOf(drawn, "old"), recordOf(drawn, "new")];
    if ((await judge(baseline, candidate)).verdict !== "keep") return;
    kept += 1;
    for (const [place, worsen] of chosen) {
      const index = place % candidate.results.length;
      candidate.results[index] = worsen(candidate.results[index]);
      expect((await judge(baseline, candidate)).verdict).not.toBe("swap");
    }
  });
  await fc.assert(property, fuzzing(400));
  expect(kept).toBeGreaterThan(50);
});

test("a swap means that the candidate is usable, and breaks no critical case", async () => {
  let swaps = 0;
  const property = fc.asyncProperty(contest, async (drawn) => {
    const [baseline, candidate] = [recordOf(drawn, "old"), recordOf(drawn, "new")];
    const { verdict, jobs } = await judge(baseline, candidate);
    const swapped = jobs.filter((job) => job.verdict === "swap").map(({ job }) => job);
    expect(summarizeRun(candidate).usable_for).toEqual(expect.arrayContaining(swapped));
    if (verdict !== "swap") return;
    swaps += 1;
    expect(swapped).not.toEqual([]);
    const attempts = ({ results }, id) =>
      results.filter((each) => each.id === id).map(({ status }) => status);
    for (const { id } of baseline.results.filter((each) => each.case.critical))
      if (attempts(baseline, id).every((status) => status === "pass"))
        expect(attempts(candidate, id)).not.toContain("fail");
  });
  await fc.assert(property, fuzzing(400));
  expect(swaps).toBeGreaterThan(30);
});

test("a run that was cut short is never called worse, or swapped to, where the whole run is not", async () => {
  let cut = 0;
  const property = fc.asyncProperty(contest, fc.nat(), fc.nat(), async (drawn, seed, length) => {
    const [baseline, whole] = [recordOf(drawn, "old"), recordOf(drawn, "new")];
    const order = shuffled(whole.results, seed).toSorted((a, b) => a.attempt - b.attempt);
    const part = { ...whole, results: order.slice(0, length % order.length) };
    // No rule of time is at stake here: a median moves either way as cases are added.
    const [early, late] = await Promise.all(
      [part, whole].map(async (candidate) =>
        compareMatches([await matchRuns(baseline, candidate, {})], { latency_ms: 60_000 }),
      ),
    );
    if (early.jobs.some(({ worse }) => worse)) {
      cut += 1;
      expect(late.verdict).toBe("keep");
    }
    for (const { job } of early.jobs.filter(({ verdict }) => verdict === "swap"))
      expect(summarizeRun(part).usable_for).toContain(job);
    if (early.cleared) expect(late.verdict).toBe("swap");
  });
  await fc.assert(property, fuzzing(150));
  expect(cut).toBeGreaterThan(10);
});

test("a model that is usable for some job is never turned away by its equal", async () => {
  const property = fc.asyncProperty(contest, async (drawn) => {
    const baseline = recordOf(drawn, "old");
    const { usable_for, errors } = summarizeRun(baseline);
    fc.pre(usable_for.length > 0 && errors === 0);
    const { verdict, jobs } = await judge(baseline, recordOf(drawn, "old"));
    expect([verdict, ...jobs.flatMap(({ to_settle }) => to_settle)]).toEqual(["swap"]);
  });
  await fc.assert(property, fuzzing(150));
});

test("the order of cases changes nothing", async () => {
  const figuresOf = ({ verdict, cleared, jobs }) => [
    verdict,
    cleared,
    jobs
      .map((job) => [job.job, job.verdict, job.worse, job.p_value, job.latency, job.regressed.toSorted()])
      .sort(),
  ];
  const property = fc.asyncProperty(contest, fc.nat(), async (drawn, seed) => {
    const sides = [recordOf(drawn, "old"), recordOf(drawn, "new")];
    const mixed = sides.map((side, index) => ({
      ...side,
      header: { ...side.header, jobs: shuffled(side.header.jobs, seed) },
      results: shuffled(side.results, seed + index),
    }));
    expect(figuresOf(await judge(...mixed))).toEqual(figuresOf(await judge(...sides)));
  });
  await fc.assert(property, fuzzing(150));
});

test("the command, report and the library agree", async () => {
  const property = fc.asyncProperty(contest, async (drawn) => {
    const folder = project({ "old.jsonl": linesOf(drawn, "old"), "new.jsonl": linesOf(drawn, "new") });
    const paths = ["old.jsonl", "new.jsonl"].map(folder.path);
    const comparison = await compareRuns(...paths);
    const [command, report] = await Promise.all(
      ["compare", "report"].map((name) => folder.run([name, ...paths, "--json"])),
    );
    expect(command.json()).toEqual({ ...comparison, review: null });
    expect(report.json()).toEqual(command.json());
    expect(command.code === 0).toBe(comparison.cleared);
  });
  await fc.assert(property, { ...fuzzing(), numRuns: 6 });
});
