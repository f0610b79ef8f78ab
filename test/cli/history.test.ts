import { describe, expect, test } from "vitest";
import { useBrowser } from "../support/browser.js";
import { jsonLines, project } from "../support/cli.js";
import { describeWith } from "../support/needs.js";
import { expectDrawn, expectUsable, exportOf, readChart } from "../support/pages.js";
import { forbidden, storedRun } from "../support/stored-runs.js";

const FAILS = forbidden("x");
const ERROR = { status: "error", finish_reason: null, elapsed_ms: null };
const [USUAL] = storedRun("small", []);

/** A run on a day of March. `cases` overrides, by id, parts of three results. */
function night(day, cases = {}, header = {}, name = "small") {
  const all = { easy: {}, rent: {}, hard: { ...FAILS, case: { critical: false } }, ...cases };
  const answers = Object.entries(all).flatMap(([id, parts]) =>
    parts ? { id, elapsed_ms: 100 * day, ...parts } : [],
  );
  return storedRun(name, answers, { started_at: `2026-03-0${day}T02:00:00.000Z`, ...header });
}

const UPGRADED = { server: { ...USUAL.server, version: "0.25.0" } };
const MOVED = { ...UPGRADED, hardware: { ...USUAL.hardware, id: "laptop" } };
/** The files' names are in no order of time. */
const WEEK = {
  "runs/z.jsonl": night(1),
  "runs/y.jsonl": night(2),
  "incumbents/y.jsonl": night(2),
  "runs/x.jsonl": night(3, { rent: FAILS }, UPGRADED),
  "runs/w.jsonl": night(4, { rent: ERROR }, UPGRADED),
  "runs/v.jsonl": night(5, { rent: FAILS }, MOVED),
  "runs/u.jsonl": night(
    6,
    { rent: FAILS, easy: { checks_hash: "stricter" } },
    { ...MOVED, cases_hash: "edited" },
  ),
  "incumbents/big.jsonl": night(2, { easy: FAILS }, { started_at: "2026-03-02T03:00:00.000Z" }, "big"),
};

describe("history", () => {
  test("takes a name with and without :latest for one model, and another tag for another", async () => {
    const { run } = project({
      "runs/a.jsonl": night(1, {}, {}, "small:latest"),
      "runs/b.jsonl": night(2, { rent: FAILS }),
      "runs/c.jsonl": night(3, { easy: FAILS }, {}, "small:q4"),
    });
    const { failing } = (await run(["history", "--json"])).json();
    expect(failing).toMatchObject([{ model: "small:latest", id: "rent" }]);
  });

  test.each([
    ["false", false],
    ["0", false],
    ["1", true],
    ["3", true],
  ])("FORCE_COLOR=%s colours its text: %s", async (FORCE_COLOR, isColoured) => {
    const { stdout } = await project().run(["history"], { FORCE_COLOR, NO_COLOR: "" });
    expect(stdout.includes("\u001b[")).toBe(isColoured);
  });

  test("lists each run once, with what changed and when a case began to fail", async () => {
    const { run } = project(WEEK);
    const { code, json } = await run(["history", "--model", "small", "--json"]);
    const { runs, ...rest } = json();
    expect(code).toBe(0);
    expect(
      runs.map(({ record, changes, regressed }) => [record, changes.map(({ what }) => what), regressed]),
    ).toEqual([
      ["runs/z.jsonl", [], []],
      ["runs/y.jsonl", [], []],
      ["runs/x.jsonl", ["server"], ["rent"]],
      ["runs/w.jsonl", [], []],
      ["runs/v.jsonl", ["machine"], []],
      ["runs/u.jsonl", ["cases"], []],
    ]);
    expect(runs[2]).toMatchObject({
      changes: [{ before: "ollama 0.24.0", after: "ollama 0.25.0" }],
      jobs: [
        {
          job: "general",
          verdict: "blocked",
          passing: 1,
          cases: 3,
          median_elapsed_ms: 300,
          peak_memory_mb: 2048,
        },
      ],
    });
    expect(runs[5].changes[0].after).toBe("3 (1 edited)");
    expect(runs.map(({ jobs }) => Object.values(jobs[0].lines).join())).toEqual([
      "1,1",
      "1,1",
      "1,1",
      ",",
      "1,2",
      "2,2",
    ]);
    // Another model has failed "easy".
    expect(rest).toMatchObject({
      failing: [
        {
          id: "rent",
          since: { record: "runs/x.jsonl" },
          last_passed: { record: "runs/y.jsonl" },
          edited: false,
        },
      ],
      never_passed: ["hard"],
      never_failed: [],
    });
    expect((await run(["history"])).stdout).toMatch(
      /general, with small, since 2026-03-03 02:00 UTC\. Changed in that run: server ollama 0\.24\.0 → ollama 0\.25\.0/,
    );
    for (const wrong of [
      ["--model", "smal"],
      ["--job", "generl"],
    ])
      expect(await run(["history", ...wrong])).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("Did you mean"),
      });
  });

  test("takes a run of fewer jobs for no change of cases, unless one of those changed", async () => {
    const { run } = project({
      "runs/1.jsonl": night(1, { sum: { job: "sums" } }),
      "runs/2.jsonl": night(2, {}, { cases_hash: "one job" }),
      "runs/3.jsonl": night(3, { sum: { job: "sums", prompt_hash: "new" } }, { cases_hash: "edited" }),
    });
    const { runs } = (await run(["history", "--json"])).json();
    expect(runs.map(({ changes }) => changes)).toEqual([
      [],
      [],
      [{ what: "cases", before: "4", after: "4 (1 edited)" }],
    ]);
  });

  test("blames a model for no edit, deletion, tuning or rescoring", async () => {
    const { run } = project({
      "runs/1.jsonl": night(1, { gone: {} }),
      "runs/0.jsonl": night(
        1,
        { easy: FAILS },
        { rescored_at: "2026-04-01T00:00:00.000Z", cases_hash: "later" },
      ),
      "runs/2.jsonl": night(2, { gone: FAILS }),
      "runs/3.jsonl": night(3, { easy: FAILS }, { tuning: { system: "Be brief." } }),
      "runs/4.jsonl": night(
        4,
        { rent: { ...FAILS, prompt_hash: "new" } },
        { settings: { ...USUAL.settings, seed: 7 } },
      ),
    });
    const { runs, failing } = (await run(["history", "--json"])).json();
    expect(
      runs.map(({ record, changes }) => [record[5], ...changes.map(({ what }) => what)].join(" ")),
    ).toEqual(["1", "0 cases", "2", "3", "4 seed"]);
    expect(failing).toMatchObject([{ id: "rent", edited: true }]);
  });

  test("names a damaged or newer record and goes on, and has nothing to say of an empty folder", async () => {
    const [header, ...lines] = night(2);
    const { run } = project({
      "runs/good.jsonl": night(1),
      "runs/cut.jsonl": night(3).slice(0, 2),
      "runs/damaged.jsonl": `${jsonLines([header])}{"type":"res\n${jsonLines(lines)}`,
      "runs/empty.jsonl": "",
      "runs/load.jsonl": [{ ...header, command: "load" }],
      "runs/newer.jsonl": [{ ...header, format: 99 }, ...lines],
    });
    const { code, json } = await run(["history", "--json"]);
    expect(code).toBe(0);
    expect(json().runs).toMatchObject([{ finished: true }, { finished: false, jobs: [{ whole: false }] }]);
    expect(
      json()
        .skipped.map(({ record, reason }) => reason.includes(record) && record)
        .sort(),
    ).toEqual(["damaged", "empty", "newer"].map((name) => `runs/${name}.jsonl`));
    expect(await project().run(["history"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("There is no run"),
    });
  });
});

describeWith(["chromium"], "the history page", () => {
  const open = useBrowser();

  test("draws its CSV, and joins only what can be compared", async () => {
    const { url, csv } = await exportOf(project(WEEK), ["history"]);
    const { page } = await open(url);
    await expectUsable(page);
    const rows = csv("history").filter(({ whole }) => whole);
    const [passes, latency] = [await readChart(page, "job-1-passes"), await readChart(page, "job-1-latency")];
    expectDrawn(
      passes.points,
      "y",
      rows.map(({ passing, cases }) => (100 * passing) / cases),
    );
    expectDrawn(
      latency.points,
      "y",
      rows.map(({ median_elapsed_ms }) => median_elapsed_ms / 1000),
    );
    // Days 1 to 5 until the edit; days 1 to 3, and 5 to 6 on the other machine.
    expect([passes, latency].map(({ lines }) => lines.filter(Boolean))).toEqual([[3], [2, 1]]);
  });
});
