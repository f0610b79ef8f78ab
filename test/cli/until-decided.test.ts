import { expect, test } from "vitest";
import { setUp } from "../support/comparing.js";

/** Ninety cases in three jobs. The last three of each job are critical. */
const CASES = ["a", "b", "c"].flatMap((job) =>
  Array.from({ length: 30 }, (_, n) => ({
    id: `${job}${n}`,
    job,
    prompt: `${job}${n}`,
    critical: n >= 27,
    must_include: ["yes"],
  })),
);

const failing = (wrong, more = {}) =>
  setUp({
    cases: CASES,
    reply: ({ model, prompt }) => (wrong[model]?.includes(prompt) ? "no" : "yes"),
    ...more,
  });
const askedOf = (asked, name) => asked.filter(({ model }) => model === name).length;

test("a required job that fails a critical case ends the run, and --resume completes it", async () => {
  const { record, run, measured, lines } = await failing({ old: ["b28"] });
  const stopped = await record("old", "--until-decided", "--require", "b");
  expect([stopped.code, measured().length]).toEqual([1, 5]);
  expect(stopped.stdout).toContain(
    "This record is partial. To run the rest: swapgate run --resume old.jsonl",
  );
  expect(lines("old.jsonl").at(-1)).toMatchObject({
    partial: true,
    blocked_for: ["b"],
    undecided_for: ["a", "c"],
  });
  expect((await run(["promote", "old.jsonl", "--force"])).code).toBe(2);

  const resumed = await run(["run", "--resume", "old.jsonl", "--json"]);
  expect(resumed.json()).toMatchObject({ partial: false, passed: 89, usable_for: ["a", "c"] });
  expect(measured().length).toBe(85);
});

test("only a blocked job stops, and cases that were failed before go first", async () => {
  const wrong = ["a20", "a21", "a22", "a23", "a24", "a25"];
  const { run, measured } = await failing({ old: wrong, new: wrong });
  const first = (await run(["run", "--model", "old", "--json"])).json();
  expect(measured().length).toBe(90);
  const second = await run(["run", "--model", "new", "--until-decided", "--json"]);
  expect([second.code, measured().length]).toEqual([0, 60 + 3 + 6]);
  expect(second.json()).toMatchObject({ usable_for: first.usable_for, blocked_for: ["a"] });
});

test("compare turns a candidate away within the critical cases, and asks nothing the second time", async () => {
  const { compare, asked } = await failing({ new: ["c29"] });
  expect((await compare("old", "new", "--until-decided")).json()).toMatchObject({ verdict: "keep" });
  expect((await compare("old", "new", "--until-decided")).code).toBe(1);
  expect(askedOf(asked, "new")).toBe(9);
  expect((await compare("old", "new")).json().jobs.map(({ verdict }) => verdict)).toEqual([
    "swap",
    "swap",
    "keep",
  ]);
  expect(askedOf(asked, "new")).toBe(90);
});

test.for([
  ["the baseline fails that critical case too", { old: ["c29"], new: ["c29"] }],
  ["later cases make up for an early loss", { old: ["a5", "a6", "a7", "a8"], new: ["a1", "a2", "a3", "a4"] }],
])("compare goes on to its swap when %s", async ([, wrong]) => {
  const { compare, asked } = await failing(wrong);
  expect([(await compare("old", "new", "--until-decided")).code, askedOf(asked, "new")]).toEqual([0, 90]);
});

test("a job that was cut off after its losses and before its gains is not called a keep", async () => {
  const { compare } = await failing({
    old: ["a5", "a6", "a7", "a8"],
    new: ["a1", "a2", "a3", "a4", "c0", "c1", "c2", "c3", "c4", "c5"],
  });
  const verdicts = async (...args) =>
    (await compare("old", "new", ...args)).json().jobs.map((job) => job.verdict);
  expect(await verdicts("--until-decided")).toEqual(["undecided", "swap", "keep"]);
  expect(await verdicts()).toEqual(["swap", "swap", "keep"]);
});

test("with --repeat, a critical case that is broken once is enough", async () => {
  const { compare, asked } = await failing({ old: ["c27", "c1"], new: ["c27", "c28"] });
  const stopped = (await compare("old", "new", "--job", "c", "--until-decided", "--repeat", "2")).json();
  expect([stopped.verdict, stopped.jobs[0].regressed, askedOf(asked, "new")]).toEqual(["keep", ["c28"], 1]);
});

test("a run whose later passes were stopped does not stand in for a whole one", async () => {
  const reply = ({ model, prompt }) => (model === "new" && prompt === "a29" && seen++ === 1 ? "no" : "yes");
  let seen = 0;
  const { compare, run } = await setUp({ cases: CASES, reply });
  await run(["run", "--model", "old", "--repeat", "2"]);
  await run(["run", "--model", "new", "--repeat", "2", "--until-decided", "--require", "a"]);
  expect((await compare("old", "new", "--job", "b")).json().verdict).toBe("swap");
});
