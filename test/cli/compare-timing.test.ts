import { describe, expect, test } from "vitest";
import { FRANCE, SUM, setUp } from "../support/comparing.js";

/** Far enough apart that a busy test machine cannot blur them. */
const EAGER = ["--latency-ms", "500"];
const SLOW_MS = 1200;

describe("measuring again before a keep", () => {
  test("one slow timing keeps nothing", async () => {
    const reply = ({ count }) => ({ text: "4", delayMs: count === 2 ? SLOW_MS : 0 });
    const { compare, measured } = await setUp({ cases: [SUM], reply });
    const { code, json } = await compare("old", "new", ...EAGER);
    expect([code, ...measured()]).toEqual([0, "old", "new", "old", "old", "new", "new"]);
    expect(json().notes.join()).toContain("1 case got 3 timings");
  });

  test("three slow timings do, and the records then say the same", async () => {
    const reply = ({ model }) => ({ text: "4", delayMs: model === "new" ? SLOW_MS : 0 });
    const { compare } = await setUp({ cases: [SUM], reply });
    const { code, json } = await compare("old", "new", ...EAGER);
    expect(code).toBe(1);
    const stored = await compare(json().baselines[0].record, json().candidate.record, ...EAGER);
    expect(stored.json().jobs).toEqual(json().jobs);
  });

  test("reused times alone keep nothing, and their record stays as it was", async () => {
    const reply = ({ count }) => ({ text: "4", delayMs: count === 2 ? SLOW_MS : 0 });
    const { compare, measured, read } = await setUp({ cases: [SUM], reply });
    const { record } = (await compare("old", "new")).json().candidate;
    const stored = read(record);
    expect(measured()).toEqual(["old", "new"]);
    expect([(await compare("old", "new", ...EAGER)).code, ...measured()]).toEqual([0, "new"]);
    expect(read(record)).toBe(stored);
  });

  test("a wrong answer among the further timings counts", async () => {
    const reply = ({ count }) => ({ text: count === 6 ? "5" : "4", delayMs: count === 2 ? SLOW_MS : 0 });
    const { compare } = await setUp({ cases: [SUM], reply });
    expect((await compare("old", "new", ...EAGER)).json().jobs).toMatchObject([{ regressed: ["sum"] }]);
  });

  test("a wrong answer needs no second measurement", async () => {
    const reply = ({ model }) => ({ text: model === "new" ? "5" : "4" });
    const { compare, measured } = await setUp({ cases: [SUM], reply });
    await compare("old", "new");
    expect([(await compare("old", "new")).code, ...measured()]).toEqual([1, "old", "new"]);
  });

  test.for([
    ["passes", [3], 0],
    ["times out again", [3, 5], 1],
  ])("a single timeout is tried once more, and %s", async ([, slow, code]) => {
    const reply = ({ count }) => ({ text: "Paris 4", delayMs: slow.includes(count) ? 1100 : 0 });
    const { compare, server } = await setUp({ cases: [{ ...FRANCE, limit_ms: 1000 }, SUM], reply });
    expect((await compare("old", "new")).code).toBe(code);
    expect(server.prompts.slice(4)).toEqual(["France?"]);
  });

  test("one timeout of the baseline does not excuse a candidate that fails the job", async () => {
    const reply = ({ model, count }) => ({
      text: model === "old" ? "Paris 4" : "4",
      delayMs: count === 1 ? 1100 : 0,
    });
    const { compare, measured } = await setUp({ cases: [{ ...FRANCE, limit_ms: 1000 }, SUM], reply });
    expect([(await compare("old", "new")).code, ...measured()]).toEqual([
      1,
      "old",
      "old",
      "new",
      "new",
      "old",
    ]);
  });

  test("an incumbent is measured again, but not when it is the candidate itself", async () => {
    let delayMs = 0;
    const { compare, record, run, measured } = await setUp({
      cases: [SUM],
      reply: () => ({ text: "4", delayMs }),
    });
    await record("old", "--repeat", "3");
    await run(["promote", "old.jsonl"]);
    measured();
    delayMs = SLOW_MS;
    expect([(await compare("old", ...EAGER)).code, ...measured()]).toEqual([1, "old", "old", "old"]);
    expect([(await compare("new", ...EAGER)).code, ...measured()]).toEqual([
      0,
      "new",
      "new",
      "new",
      "old",
      "old",
      "old",
    ]);
  });
});
