import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useBrowser } from "../support/browser.js";
import { project } from "../support/cli.js";
import { startCurate } from "../support/curate.js";
import { describeWith, ROOT } from "../support/needs.js";
import {
  expectDrawn,
  expectUsable,
  exported,
  exportOf,
  PIXEL,
  PIXEL_IMAGE,
  readChart,
  resize,
} from "../support/pages.js";
import { forbidden, storedRun } from "../support/stored-runs.js";

/** What real servers sent. */
const RECORDS = join(ROOT, "test/fixtures/format-1/records");
const LATER_RECORDS = join(ROOT, "test/fixtures/records");
const LONG_NAME = "hf.co/some-org/Some-Long-Model-Name-8B-Instruct-GGUF";

const linesOf = (name, folder = RECORDS) =>
  readFileSync(join(folder, `${name}.jsonl`), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const textsOf = (page, selector) => page.locator(selector).allTextContents();
const shownCases = (page) => textsOf(page, ".row:not([hidden]) .case b");

/** The real record of `load`, with a cell for each level. `describe` overrides parts of a request. */
function loadRecord(axis, levels, describe, limits = { ttft_ms: null, elapsed_ms: null }) {
  const [header, request, { cell_end }] = linesOf("load");
  const cells = levels.map((level) => ({ ...header.cells[0], concurrency: null, [axis]: level }));
  const requests = levels.flatMap((level) =>
    times(16, (index) => {
      const cell = `${axis[0]}${level}-short-nostop-cold`;
      const { client_busy = 0.1, ...parts } = describe(level, index);
      const end = index === 15 ? { ...cell_end, client_lag_ms: 0, client_busy } : undefined;
      return { ...request, cell, id: `${cell}/${index}`, cell_end: end, ...parts };
    }),
  );
  return [{ ...header, cells, requests: 16, limits }, ...requests, { type: "summary" }];
}

describeWith(["chromium"], "the pages", () => {
  const open = useBrowser();

  test.each([
    ["run-baseline"],
    ["run-baseline run-candidate"],
    ["run-baseline run-candidate run-tuned"],
    ["load"],
    ["guard"],
    ["bench-generated"],
    ["bench-exact bench-bounded"],
    ["ablate-task"],
    ["history"],
    ...readdirSync(LATER_RECORDS).map((file) => [file.replace(".jsonl", "")]),
  ])("open from a real server's record: %s", async (names) => {
    const folder = project();
    for (const source of [RECORDS, LATER_RECORDS]) cpSync(source, folder.path("runs"), { recursive: true });
    const args =
      names === "history" ? [names] : ["report", ...names.split(" ").map((name) => `runs/${name}.jsonl`)];
    const { page, problems } = await open((await exportOf(folder, args)).url);
    for (const summary of await page.locator("summary:visible").all()) await summary.press("Enter");
    expect(await page.locator("details:not([open]) > summary:visible").count()).toBe(0);
    await expectUsable(page);
    expect(problems).toEqual([]);
  });

  test("open from a real server's record: curate", async () => {
    const results = linesOf("run-baseline").filter(({ type, attempt }) => type === "result" && attempt === 1);
    const cases = results.map(({ id, case: { prompt } }) => ({
      id,
      prompt,
      suggested: { covers: ["Paris"] },
    }));
    const folder = project({ "cases/a.jsonl": cases, "run.jsonl": linesOf("run-baseline") });
    const { page, problems } = await open((await startCurate(folder, ["run.jsonl"])).url.href);
    await page.locator("#suggestions small").first().waitFor();
    await expectUsable(page);
    expect(problems).toEqual([]);
  });

  test("load labels every level, marks those that failed, and states and draws its limit", async () => {
    const levels = [1, 2, 4, 8, 10, 16, 32, 64];
    const refused = {
      status: "error",
      error: "busy",
      error_detail: "503",
      ttft_ms: null,
      within_limits: false,
    };
    const record = loadRecord(
      "concurrency",
      levels,
      (level, index) =>
        level === 8 && index > 1
          ? refused
          : { ttft_ms: level * 10, elapsed_ms: 3000 + level * 50, within_limits: level <= 20 },
      { ttft_ms: 200, elapsed_ms: null },
    );
    const { url, csv } = await exported(record);
    const { page } = await open(url);
    expect(await page.locator(".verdict").textContent()).toMatch(
      /The limits: 200 ms to the first token\..*Requests failed at concurrency 8 \(14 of 16\)/,
    );
    await expectUsable(page);
    const sound = csv("summary").filter(({ errors }) => errors === 0);
    const columns = {
      latency: ["elapsed_p50_ms", 1000],
      ttft: ["ttft_p50_ms", 1000],
      throughput: ["total_tokens_per_second", 1],
    };
    for (const size of ["phone", "desktop"]) {
      await resize(page, size);
      for (const [name, [column, unit]] of Object.entries(columns)) {
        const { xLabels, points, rules, texts } = await readChart(page, name);
        expect(xLabels).toEqual(csv("summary").map(({ concurrency }) => String(concurrency)));
        expect(points.map(({ xLabel }) => Number(xLabel))).toEqual(
          sound.map(({ concurrency }) => concurrency),
        );
        expectDrawn(
          points,
          "y",
          sound.map((row) => row[column] / unit),
        );
        expect([rules[0].xLabel, texts.includes("✗")]).toEqual(["8", true]);
        expectDrawn(rules.slice(1), "y", name === "ttft" ? [0.2] : []);
      }
    }

    const rates = await open((await exported(loadRecord("rate", [0.25, 5, 15, 25], () => ({})))).url);
    expect((await readChart(rates.page, "latency")).xLabels).toEqual(["0.25", "5", "15", "25"]);
  });

  test("load gives no advice from a level that the client could not drive", async () => {
    const oneAtATime = (index) => ({
      ttft_ms: index * 100 + 10,
      last_token_ms: index * 100 + 100,
      elapsed_ms: index * 100 + 100,
    });
    for (const [client_busy, advised] of [
      [0.99, false],
      [0.2, true],
    ]) {
      const { url } = await exported(
        loadRecord("concurrency", [64], (_, index) => ({ ...oneAtATime(index), client_busy })),
      );
      const text = await (await open(url)).page.locator("main").textContent();
      expect([text.includes("OLLAMA_NUM_PARALLEL"), text.includes("bottleneck")]).toEqual([
        advised,
        !advised,
      ]);
    }
  });

  test("a benchmark and an ablation draw their CSV, in the units of their words", async () => {
    const subjects = ["anatomy", "high_school_european_history", "high_school_government_and_politics"];
    const [bench, item] = linesOf("bench-exact");
    const items = times(90, (index) => {
      const acc = index % 30 < 12 + 8 * Math.floor(index / 30);
      const subject = subjects[Math.floor(index / 30)];
      return {
        ...item,
        id: `sample/${index}`,
        subject,
        status: acc ? "pass" : "fail",
        correct: { acc, acc_norm: acc },
      };
    });
    const scores = await exported([
      { ...bench, tasks: [{ ...bench.tasks[0], items: 90 }] },
      ...items,
      { type: "summary" },
    ]);
    const { page } = await open(scores.url);
    await expectUsable(page);
    const { points } = await readChart(page, "sample-subjects");
    const rows = scores.csv("scores").filter(({ subject, metric }) => subject && metric === "acc");
    expectDrawn(points, "x", rows.map(({ value }) => value * 100).toReversed());
    expect(points.at(-1).yLabel).toBe("anatomy");

    const [ablate, answer] = linesOf("ablate-cases");
    const long = "The disk is nearly full and the backup is late. ".repeat(8);
    const answers = ["baseline", "brief"].flatMap((variant) =>
      times(20, (index) => {
        const passes = index < (variant === "brief" ? 14 : 10);
        const prediction = `${long}${passes ? "Paris" : "Lyon"}.`;
        return {
          ...answer,
          variant,
          id: `${variant}:q${index}`,
          item: `q${index}`,
          status: passes ? "pass" : "fail",
          prediction,
        };
      }),
    );
    const flips = await exported([
      { ...ablate, design: { ...ablate.design, items: 20 } },
      ...answers,
      { type: "summary" },
    ]);
    await page.goto(flips.url);
    await page.getByText("The whole answers").first().press("Enter");
    expect(await textsOf(page, ".answer:visible")).toEqual([`${long}Lyon.`, `${long}Paris.`]);
    expect(await textsOf(page, "del:visible, ins:visible")).toEqual(["Lyon", "Paris"]);
    await expectUsable(page);
    const change = await readChart(page, "change");
    expect(change.texts.join(" ")).toMatch(/^([−+]\d+ )*0 (\+\d+ )+Change in points/);
    expectDrawn(change.points, "x", [flips.csv("variants")[1].delta * 100]);
  });

  test("pick, context and quant draw their CSV", async () => {
    const later = (name) => linesOf(name, LATER_RECORDS);
    const [header, turn] = later("pick-unfinished");
    const candidates = [300, 700, 1500].map((megabytes, index) => ({
      model: `m${index}`,
      size_bytes: megabytes * 2 ** 20,
    }));
    const turns = candidates.map(({ model }, index) => {
      const outcomes = times(10, (id) => ({ id: `c${id}`, passed: id < 7 + index, ms: 400 * (3 - index) }));
      const standing = { job: "a", verdict: "usable", reason: null, cases_run: 10, margin: 0, outcomes };
      return {
        ...turn,
        id: model,
        jobs: [index > 0 ? standing : { ...standing, verdict: "blocked", outcomes: [] }],
      };
    });
    const jobs = [{ ...header.jobs[0], job: "a", cases: 10 }];
    const pick = await exported([
      { ...header, by: "speed", candidates, jobs },
      ...turns,
      { type: "summary" },
    ]);
    const { page } = await open(pick.url);
    const drawn = async (name, side, rows, amountOf) =>
      expectDrawn((await readChart(page, name)).points, side, rows.map(amountOf));
    const usable = pick.csv("candidates").filter(({ verdict }) => verdict === "usable");
    await drawn("verdicts", "x", pick.csv("candidates"), (row) => row.size_bytes / 2 ** 30);
    await drawn("passes", "y", usable, (row) => (100 * row.passing) / row.cases);
    await drawn("seconds", "y", usable, (row) => row.mean_ms / 1000);

    const context = await exported(later("context"));
    await page.goto(context.url);
    const trials = context
      .csv("lengths")
      .filter(({ verdict, attempt, asked }) => verdict !== "blocked" || attempt > 1 || asked === 0);
    const having = (column) => trials.filter((row) => row[column] !== null);
    await drawn("first-token", "y", having("median_ttft_ms"), (row) => row.median_ttft_ms / 1000);
    await drawn("memory", "y", having("peak_memory_mb"), (row) => row.peak_memory_mb);
    const limits = await readChart(page, "limits", { logarithmic: "x" });
    expect(limits.points.map(({ yLabel }) => yLabel)).toEqual(trials.map(({ job }) => job));
    expectDrawn(
      limits.points,
      "x",
      trials.map((row) => Math.log(row.longest_tokens ?? row.window)),
    );

    const [first, ...lines] = later("quant-exact");
    const scores = lines.filter(({ kind }) => kind === "score");
    const worse = scores.map((line) => ({
      ...line,
      id: `${line.id} again`,
      model: 2,
      kl: line.kl.map((kl) => 20 * kl),
      same_top: 1,
    }));
    const models = [first.models[0], { ...first.models[0], size_mb: 20 }];
    const quant = await exported([{ ...first, models }, ...worse, ...lines]);
    await page.goto(quant.url);
    const costs = quant.csv("summary").slice(1);
    await drawn("same-top", "x", costs, (row) => 100 * row.same_top);
    const { points } = await readChart(page, "divergence", { logarithmic: "y" });
    expectDrawn(
      points,
      "x",
      costs.map((row) => row.size_mb),
    );
    expectDrawn(
      points,
      "y",
      costs.map((row) => Math.log(row.kl)),
    );
  });

  test("the address holds the search, the filters and the open case, and every id leads to its case", async () => {
    const cases = (fails) =>
      times(200, (index) => ({
        id: `case-${199 - index}`,
        job: index % 2 ? "odd" : "even",
        case: { critical: index < 4 },
        ...(fails(index) && forbidden("x")),
      }));
    const { url } = await exported(
      storedRun(
        "old",
        cases((index) => index >= 70),
      ),
      storedRun(
        "new",
        cases((index) => index === 1),
      ),
    );
    const { page, problems } = await open(url);
    const counts = () => textsOf(page, ".filters small");
    const fixed = page.locator("dt:text-is('Fixed') + dd a");
    expect(await fixed.count()).toBe(130);
    const unlinked = await page.evaluate(() => {
      const main = document.querySelector("main").cloneNode(true);
      for (const part of main.querySelectorAll("a, .grid")) part.remove();
      return main.textContent.match(/case-\d+/g);
    });
    expect(unlinked).toBeNull();
    expect(await page.locator("svg a:visible").count()).toBe(30);

    await page.getByRole("searchbox").fill("case-7");
    expect(await shownCases(page)).toHaveLength(11);
    expect((await shownCases(page))[0]).toBe("case-7");
    await page.getByRole("searchbox").fill("critical");
    expect(await shownCases(page)).toEqual([]);
    await page.getByRole("searchbox").fill("case-19");
    expect(await counts()).toEqual(["2", "2", "4"]);
    await page.getByLabel("Critical").press("Space");
    await page.getByLabel("Job", { exact: true }).selectOption("odd");
    expect([await shownCases(page), await counts()]).toEqual([
      ["case-198", "case-196"],
      ["1", "1", "2"],
    ]);
    await page.locator(".row:visible > summary").first().press("Enter");
    await page.waitForURL(`${url}#search=case-19&job=odd&critical=on&case=case-198`);

    await page.reload();
    expect(await shownCases(page)).toEqual(["case-198", "case-196"]);
    expect(await textsOf(page, ".row[open] .case b")).toEqual(["case-198"]);
    await page.emulateMedia({ media: "print" });
    expect(await page.locator(".printed:visible").textContent()).toBe(
      "Only 2 of 200 cases, filtered by: the search “case-19”, the job odd, critical.",
    );
    await page.emulateMedia({ media: "screen" });

    await fixed.getByText("case-3", { exact: true }).press("Enter");
    await page.locator(".row[open] > summary:focus", { hasText: "case-3 " }).waitFor();
    expect((await shownCases(page)).slice(0, 2)).toEqual(["case-199", "case-197"]);
    await page.goBack();
    await page.getByText("2 of 200 cases", { exact: true }).waitFor();
    expect(problems).toEqual([]);
  });

  test("seven long names stay apart, the grid scrolls, and the charts draw the CSV", async () => {
    const ids = ["north", "south"].map(
      (part) => `support/refunds-and-returns/${part}/with-a-missing-receipt-and-an-angry-customer`,
    );
    const runs = ["Q2_K", "Q3_K_M", "Q4_0", "Q4_K_M", "Q5_K_M", "Q6_K", "Q8_0"].map((quant, index) =>
      storedRun(
        `${LONG_NAME}:${quant}`,
        ids.map((id) => ({
          id,
          elapsed_ms: 40 + 200 * index,
          tokens_per_second: 70 - 9 * index,
          peak_memory_mb: 2000 + 900 * index,
        })),
      ),
    );
    const { url, csv } = await exported(...runs);
    const { page } = await open(url);
    await page.locator(".row > summary").first().click();
    await expectUsable(page);
    const rows = csv("results").filter(({ id }) => id === ids[0]);
    for (const size of ["desktop", "phone"]) {
      await resize(page, size);
      const latency = await readChart(page, "latency");
      expect(latency.yLabels.map((label) => label.match(/north|south/)?.[0])).toEqual(["north", "south"]);
      expect(new Set(latency.texts.filter((text) => /:Q\d/.test(text))).size).toBe(7);
      expectDrawn(
        latency.points.slice(0, 7),
        "x",
        rows.map(({ elapsed_ms }) => elapsed_ms / 1000).toReversed(),
      );
      expectDrawn(
        (await readChart(page, "speed")).bars,
        "x",
        rows.map((row) => row.tokens_per_second),
      );
      expectDrawn(
        (await readChart(page, "memory")).bars,
        "x",
        rows.map((row) => row.peak_memory_mb / 1024),
      );
    }
    expect(new Set(await textsOf(page, ".head .cells > *")).size).toBe(7);
    expect((await page.locator(".head").boundingBox()).height).toBeLessThan(80);
    await page.locator(".rows").evaluate((grid) => grid.scrollTo(10_000, 0));
    for (const part of [".row[open] .cell:last-child", ".row[open] .opened"]) {
      const { x, width } = await page.locator(part).boundingBox();
      expect([x >= 0, x + width <= 390]).toEqual([true, true]);
    }
  });

  test("a case shows its images, its exact text, its conversation step by step, and what changed", async () => {
    const images = [PIXEL_IMAGE];
    const [, reply] = storedRun("any", [{ id: "any" }]);
    const run = (name, service, indented) =>
      storedRun(name, [
        { id: "code", output: indented, case: { images } },
        {
          id: "restart",
          case: { images, follow_ups: [{ prompt: "Thanks" }] },
          steps: [
            {
              ...reply,
              turn: 1,
              output: "",
              tool_calls: [{ name: "status", arguments: { service } }],
              tool_results: ["failed"],
            },
            { ...reply, turn: 1, output: `${service} is down.` },
            { ...reply, turn: 2, output: "Welcome." },
          ],
        },
      ]);
    const folder = project({
      "a.jsonl": run("old", "nginx", "    return 12.50\n"),
      "b.jsonl": run("new", "apache", "  return 12.05\n"),
      [`record-images/${PIXEL_IMAGE.sha256}.png`]: PIXEL,
    });
    const { url, read } = await exportOf(folder, ["report", "a.jsonl", "b.jsonl"]);
    const { page, problems } = await open(`${url}#case=code&case=restart`);
    expect(await textsOf(page, "[id='case=code'] .answer")).toEqual([
      "    return 12.50\n",
      "  return 12.05\n",
    ]);
    expect(await textsOf(page, "del")).toEqual(["    ", "12.50", "nginx", "nginx"]);
    expect(await textsOf(page, "ins")).toEqual(["  ", "12.05", "apache", "apache"]);
    expect(await textsOf(page, "article:last-child .turns li > *")).toEqual([
      ...["Step 1: the model calls, 500 ms", 'status({"service":"apache"})', "Result of status", "failed"],
      ...["Step 2: the model answers, 500 ms", "apache is down.", "User", "Thanks"],
      ...["Step 3: the model answers, 500 ms", "Welcome."],
    ]);
    await expect
      .poll(() => page.locator("img").evaluateAll((all) => all.map((image) => image.naturalWidth)), {
        timeout: 20_000,
      })
      .toEqual([1, 1]);
    expect(read("out/report.html").split(PIXEL.toString("base64"))).toHaveLength(2);
    await expectUsable(page);
    expect(problems).toEqual([]);

    rmSync(folder.path("record-images"), { recursive: true });
    folder.write("dot.png", "another file");
    expect((await folder.run(["report", "a.jsonl", "--format", "html"])).stdout).toContain(
      "dot.png is not shown",
    );
  });
});
