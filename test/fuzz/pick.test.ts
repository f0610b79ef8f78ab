import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { runCases } from "../../src/api/library.js";
import { pickAmong } from "../../src/api/pick/pick.js";
import { summarizePick } from "../../src/evals/pick/summary.js";
import { project } from "../support/cli.js";
import { fuzzing } from "../support/fuzz.js";
import { casesOf, shelfOf } from "../support/shelf.js";

const CASES = [...casesOf("a", 6, 1), ...casesOf("b", 5), ...casesOf("c", 1)];
const failures = fc.subarray(
  CASES.map(({ prompt }) => prompt),
  { maxLength: 6 },
);

test("pick names what running everything would", async () => {
  const home = process.cwd();
  onTestFinished(() => process.chdir(home));
  const picked = new Set();
  const property = fc.asyncProperty(fc.array(failures, { minLength: 2, maxLength: 5 }), async (drawn) => {
    const names = drawn.map((_, size) => `m${size}`);
    const { server } = await shelfOf(
      Object.fromEntries(drawn.map((fails, size) => [names[size], { megabytes: size + 1, fails }])),
    );
    const folder = project({ "cases/a.jsonl": CASES });
    process.chdir(folder.dir);
    vi.stubEnv("SWAPGATE_CACHE", folder.path(".cache"));
    const { jobs, all_jobs } = summarizePick(
      await pickAmong(names.toReversed(), { host: server.url }, {}, {}),
    );

    const runs = [];
    for (const model of names) runs.push(await runCases({ model, host: server.url }));
    const firstFor = (...wanted) =>
      runs.find(({ usable_for }) => wanted.every((job) => usable_for.includes(job)))?.model ?? null;
    expect([...jobs.map(({ pick }) => pick), all_jobs]).toEqual([
      firstFor("a"),
      firstFor("b"),
      firstFor("c"),
      firstFor("a", "b", "c"),
    ]);
    picked.add(all_jobs);
  });
  await fc.assert(property, fuzzing(25));
  expect(picked.size).toBeGreaterThan(2);
});
