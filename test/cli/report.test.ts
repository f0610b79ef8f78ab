import { readdirSync } from "node:fs";
import fc from "fast-check";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { gateCharts } from "../../src/evals/gate/view/charts.js";
import { gateGrid } from "../../src/evals/gate/view/grid.js";
import { highlight } from "../../src/report/html/highlight.js";
import { project } from "../support/cli.js";
import { forbidden, HOSTILE, hostileRun, storedRun } from "../support/stored-runs.js";

const CONTROLS = /[^\P{Cc}\t\n]/u;

function recordOf(...parts) {
  const [header, ...lines] = storedRun(...parts);
  return { path: "run.jsonl", header, results: lines.slice(0, -1), finished: true };
}

describe("report", () => {
  const files = {
    "a.jsonl": storedRun("small", [
      { id: "one", job: "extraction" },
      { id: "two", job: "summaries", ...forbidden("answer") },
    ]),
    "b.jsonl": storedRun("large", [
      { id: "one", job: "extraction" },
      { id: "two", job: "summaries" },
    ]),
    "c.jsonl": storedRun("large", [{ id: "one", job: "extraction" }], {
      cases_hash: "fewer",
      server: { kind: "ollama", version: "0.25.0", host: null },
    }),
  };

  test("shows many runs as jobs by models, telling namesakes apart", async () => {
    const { run } = project(files);
    const { code, stdout } = await run(["report", ...Object.keys(files)]);
    expect(code).toBe(0);
    expect(stdout).toMatch(/^Job +small +large, ollama 0.24.0 +large, ollama 0.25.0$/m);
    expect(stdout).toMatch(/^summaries +✗ blocked 0\/1 +✓ usable 1\/1 +not run$/m);
    expect(stdout).toContain("differ in their cases");
    expect((await run(["report", ...Object.keys(files), "--json"])).json().jobs[1]).toEqual({
      job: "summaries",
      usable: ["large, ollama 0.24.0"],
      blocked: ["small"],
      undecided: [],
    });
  });

  test("tells namesakes apart in CSV too", async () => {
    const { stdout } = await project(files).run(["report", ...Object.keys(files), "--format", "csv"]);
    const rows = Papa.parse(stdout.trimEnd(), { header: true }).data.filter(({ id }) => id === "one");
    expect(rows.map(({ record }) => record)).toEqual(Object.keys(files));
  });

  test("warns of times from two machines, though one client measured them", async () => {
    const server = { kind: "ollama", version: "0.24.0", host: "http://gpu-box:11434" };
    const { run } = project({ ...files, "c.jsonl": storedRun("far", [{ id: "one" }], { server }) });
    const { cautions } = (await run(["report", ...Object.keys(files), "--json"])).json();
    expect(cautions).toEqual([expect.stringContaining("the machines differ")]);
  });

  test("writes the format that --out implies, and every file of --export", async () => {
    const { run, read, path } = project(files);
    const { code, stdout } = await run(["report", "a.jsonl", "--out", "new/a.xml", "--export", "all"]);
    expect([code, stdout]).toEqual([0, ""]);
    expect(read("new/a.xml")).toMatch(/<testsuites [^>]*tests="2" failures="1"/);
    expect(readdirSync(path("all")).sort()).toEqual([
      "latency.svg",
      "memory.svg",
      "report.html",
      "report.md",
      "results.csv",
      "speed.svg",
    ]);
  });

  test("never writes over a record", async () => {
    const { run, lines } = project(files);
    const { code, stderr } = await run(["report", "a.jsonl", "--out", "b.jsonl"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("b.jsonl is a record")]);
    expect(lines("b.jsonl")).toEqual(files["b.jsonl"]);
  });

  test.each([
    ["a newer format", storedRun("m", [], { format: 2 }), "Upgrade swapgate"],
    ["an unknown kind", storedRun("m", [], { command: "dream" }), 'a record of "dream"'],
    ["a case file", [{ id: "one", prompt: "Hello" }], "is not a swapgate record"],
  ])("refuses %s", async (_, lines, message) => {
    const { code, stderr } = await project({ "x.jsonl": lines }).run(["report", "x.jsonl"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});

describe("hostile text", () => {
  async function rendered(format) {
    const files = Object.fromEntries(
      [0, 2, 4].map((index) => [`${index}.jsonl`, hostileRun(HOSTILE[index])]),
    );
    const passing = storedRun(
      "plain",
      HOSTILE.map((text) => ({ id: text, job: text })),
    );
    const { run } = project({ ...files, "plain.jsonl": passing });
    const outputs = await Promise.all(
      [["4.jsonl"], ["plain.jsonl", "4.jsonl"], Object.keys(files)].map((paths) =>
        run(["report", ...paths, "--format", format]),
      ),
    );
    expect(outputs.map(({ code }) => code)).toEqual([0, 0, 0]);
    for (const { stdout } of outputs) expect(stdout).not.toMatch(CONTROLS);
    return outputs.map(({ stdout }) => stdout);
  }

  test("cannot steer a terminal", async () => {
    for (const text of await rendered("text")) expect(text).toMatch(/\\x1b\[2J.*\\u202e/);
  });

  test("survives JSON unchanged", async () => {
    const [json] = await rendered("json");
    expect(JSON.parse(json).blocked_for).toEqual(HOSTILE);
  });

  test("makes no markup in Markdown", async () => {
    for (const markdown of await rendered("md")) {
      const active = markdown.replace(/Answer: (`+) .* \1$/gm, "").replace(/\\./g, "");
      expect(active).not.toMatch(/[<>[\]`]|\*\*bold|^\s*# heading/m);
      expect(markdown).toContain("&lt;script&gt;");
    }
  });

  test("makes no formula in CSV", async () => {
    for (const csv of await rendered("csv")) {
      const cells = Papa.parse(csv.trimEnd()).data.flat();
      expect(cells).toContain("'=1+1\nsecond line");
      expect(cells.filter((cell) => /^\s*[=+\-@]/.test(cell) && Number.isNaN(Number(cell)))).toEqual([]);
    }
  });
});

describe("the grid", () => {
  test("keeps a case that one run lacks, and shows a run's own prompt where it differs", () => {
    const cold = recordOf("m", [{ id: "both" }, { id: "cold only" }]);
    const tuned = recordOf("m", [{ id: "both" }], { tuning: { system: "Be brief." } });
    const { models, rows } = gateGrid([cold, tuned]);
    expect(models).toEqual(["m", "m (tuned)"]);
    expect(rows[0].prompts).toMatchObject([
      { sentTo: ["m"], turns: [{ text: "Question both" }] },
      { sentTo: ["m (tuned)"], turns: [{ speaker: "System", text: "Be brief." }, { text: "Question both" }] },
    ]);
    expect(rows[1].cells[1]).toBeNull();
  });

  test("shows the attempt that failed", () => {
    const attempts = [{ id: "x" }, { id: "x", attempt: 2, output: "rm -rf", ...forbidden("rm") }];
    const [cell] = gateGrid([recordOf("m", attempts)]).rows[0].cells;
    expect(cell).toMatchObject({ status: "fail", answer: [{ text: "rm -rf" }] });
    expect(cell.measures[0]).toBe("attempt 2 of 2");
  });

  test("highlights a quote where it stands alone, and else inside a word", () => {
    const marked = (text, quotes) =>
      highlight(text, quotes)
        .map(({ text, marked }) => (marked ? `[${text}]` : text))
        .join("");
    expect(marked("42 and 4", ["4"])).toBe("42 and [4]");
    expect(marked("unsudoed", ["sudo", "absent", ""])).toBe("un[sudo]ed");
  });

  test("highlighting never loses or repeats text", () => {
    const text = fc.string({ unit: fc.constantFrom("a", "b", " ") });
    const property = fc.property(text, fc.array(text), (answer, quotes) => {
      expect(
        highlight(answer, quotes)
          .map((segment) => segment.text)
          .join(""),
      ).toBe(answer);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("the charts", () => {
  test("draw the cases nearest their limits, and say that others are left out", () => {
    const slow = Array.from({ length: 40 }, (_, index) => ({ id: `slow-${index}`, elapsed_ms: 1000 }));
    const [latency] = gateCharts([
      recordOf("m", [...slow, { id: "tight", elapsed_ms: 90, case: { limit_ms: 100 } }]),
    ]);
    expect(latency.title).toContain("the 30 tightest of 41 cases");
    expect(latency.spec.data.values[0]).toEqual({ id: "tight", model: "m", seconds: 0.09, limit: 0.1 });
  });

  test("never draw what was not measured as zero", () => {
    const remote = recordOf("remote", [{ id: "x", peak_memory_mb: null }]);
    const local = recordOf("local", [{ id: "x", case: { max_memory: "4G" } }]);
    expect(gateCharts([remote]).map(({ name }) => name)).toEqual(["latency", "speed"]);
    expect(gateCharts([remote, local])[2].spec.data.values).toMatchObject([
      { amount: null, name: "remote", text: "not measured" },
      { amount: 2, ceilings: [4] },
    ]);
  });
});
