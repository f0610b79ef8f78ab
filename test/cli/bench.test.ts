import { describe, expect, test, vi } from "vitest";
import { project } from "../support/cli.js";
import { scoringServer } from "../support/scoring-server.js";
import { standInServer } from "../support/server.js";
import { mmluFiles, taskFile } from "../support/tasks.js";

const LETTERS = [..."ABCD"];
const MMLU = ["mmlu", "--data", "data", "--subjects", "anatomy,world_religions"];

/** A server that lists its likeliest tokens. `pick(row)` gives the first, an HTTP status, or nothing to hang. */
async function topListServer(pick) {
  const asked = [];
  function complete({ prompt }, response) {
    const question = /\w+ question (\d+)/.exec(prompt);
    if (question) asked.push(question[0]);
    const picked = question ? pick(Number(question[1])) : "Paris";
    if (picked === undefined) return new Promise(() => {});
    if (typeof picked === "number") return response.writeHead(picked).end("refused");
    const text = ` ${picked}`;
    const logprobs = { tokens: [text], token_logprobs: [-0.5], top_logprobs: [{ [text]: -0.5, " The": -4 }] };
    return { choices: [{ text, logprobs }], usage: { prompt_tokens: 40, completion_tokens: 1 } };
  }
  const { url } = await standInServer({ kind: "openai-compatible", routes: { "/v1/completions": complete } });
  return { asked, flags: ["--model", "smol", "--host", url] };
}

const right = (row) => LETTERS[row % 4];
const wrong = (row) => LETTERS[(row + 1) % 4];

describe("bench", () => {
  test("scores each subject and category, and its record reports the same", async () => {
    const app = project(mmluFiles());
    const { flags } = await topListServer((row) => (row < 3 ? right(row) : wrong(row)));
    const run = await app.run([
      "bench",
      ...MMLU,
      ...flags,
      "--concurrency",
      "3",
      "--out",
      "r.jsonl",
      "--json",
      "--export",
      "out",
    ]);
    expect(run.code).toBe(0);
    const [task] = run.json().tasks;
    expect(task).toMatchObject({ task: "mmlu", n: 8, scoring: "bounded", undecided: 0, errors: 0 });
    expect(task.metrics.acc).toEqual({
      value: 0.75,
      min: 0.75,
      max: 0.75,
      low: expect.closeTo(0.4093, 4),
      high: expect.closeTo(0.9285, 4),
    });
    expect(task.categories.map(({ category, n }) => [category, n])).toEqual([
      ["stem", 4],
      ["humanities", 4],
    ]);
    expect(app.read("out/mmlu-subjects.svg")).toContain("world_religions");
    expect(app.lines("r.jsonl").at(-1)).toEqual({ type: "summary", ...run.json() });
    expect((await app.run(["report", "r.jsonl", "--format", "json"])).json()).toEqual(run.json());
  });

  test("gives a range when no letter is among the likeliest tokens", async () => {
    const { flags } = await topListServer((row) => (row === 0 ? "Well" : right(row)));
    const { code, stdout } = await project(mmluFiles()).run(["bench", ...MMLU, ...flags]);
    expect(stdout).toContain("75.0% to 100.0%");
    expect(stdout).toContain("cannot decide 2 items");
    expect(code).toBe(0);
  });

  test("withholds the score after a failed request, and resuming retries only that", async () => {
    const app = project(mmluFiles());
    let broken = true;
    const { flags, asked } = await topListServer((row) => (broken && row === 1 ? 400 : right(row)));
    const first = await app.run(["bench", ...MMLU, ...flags, "--out", "r.jsonl", "--json"]);
    expect(first.code).toBe(3);
    expect(first.json().tasks[0]).toMatchObject({ errors: 2, metrics: { acc: { value: null } } });
    [broken, asked.length] = [false, 0];
    const second = await app.run(["bench", "--resume", "r.jsonl", "--json"]);
    expect(second.json().tasks[0]).toMatchObject({ errors: 0, metrics: { acc: { value: 1 } } });
    expect(asked).toEqual(["anatomy question 1", "world_religions question 1"]);
  });

  test("survives an interruption, and will not resume on edited data", async () => {
    const app = project(mmluFiles());
    const { flags, asked } = await topListServer((row) => (row === 2 ? undefined : right(row)));
    const { child, done } = app.start(["bench", ...MMLU, ...flags, "--out", "r.jsonl"]);
    await vi.waitFor(() => expect(asked).toContain("anatomy question 2"), 30_000);
    child.kill("SIGINT");
    expect((await done).code).toBe(130);
    expect((await app.run(["report", "r.jsonl"])).stdout).toContain("mmlu has 2 of 8 items");
    const file = "data/mmlu/test/anatomy_test.csv";
    app.write(file, app.read(file).replace("None,A", "None,B"));
    expect(await app.run(["bench", "--resume", "r.jsonl"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("the items changed"),
    });
  });

  test("asks for letters where there are no log-probabilities and caches the replies", async () => {
    const app = project(mmluFiles());
    const { url, prompts } = await standInServer({ reply: () => "B." });
    const bench = async (...flags) =>
      (
        await app.run([
          "bench",
          ...MMLU,
          "--model",
          "smol",
          "--host",
          url,
          "--scoring",
          "generated",
          "--json",
          ...flags,
        ])
      ).json();
    const { tasks, cache } = await bench();
    expect(tasks[0]).toMatchObject({ scoring: "generated", metrics: { acc_generated: { value: 0.25 } } });
    expect([cache.misses, (await bench()).cache.hits, prompts.length]).toEqual([8, 8, 8]);
    expect((await bench("--no-cache")).cache.hits).toBe(0);
    await app.run(["cache", "clear"]);
    expect((await bench()).cache.hits).toBe(0);
  });

  test.each([
    [["mmul"], 'Did you mean "mmlu"'],
    [[], "Name a task"],
    [[...MMLU, "--shots", "9"], "only 5 examples"],
    [[...MMLU, "--limit", "0"], "--limit"],
    [[...MMLU, "--limit", "2", "--sample", "2"], "--sample"],
    [[...MMLU, "--until-decided"], "--baseline"],
    [["custom_qa", "--subjects", "anatomy"], "none of these tasks has subjects"],
  ])("%j is refused before any model is opened", async (args, message) => {
    const { code, stderr } = await project(mmluFiles()).run(["bench", ...args, "--model", "./absent.gguf"]);
    expect(stderr).toContain(message);
    expect(code).toBe(2);
  });
});

describe("two models", () => {
  async function measure(app, name, pick, args = MMLU) {
    const { flags, asked } = await topListServer(pick);
    return { asked, ...(await app.run(["bench", ...args, ...flags, "--out", name, "--json"])) };
  }

  test("are paired by item", async () => {
    const app = project(mmluFiles(20));
    await measure(app, "a.jsonl", (row) => (row < 1 ? wrong(row) : right(row)));
    await measure(app, "b.jsonl", (row) => (row >= 1 && row < 9 ? wrong(row) : right(row)), [
      ...MMLU,
      "--limit",
      "15",
    ]);
    const { code, json } = await app.run(["compare", "a.jsonl", "b.jsonl", "--json", "--export", "out"]);
    const [job] = json().jobs;
    expect(job).toMatchObject({
      job: "mmlu",
      verdict: "keep",
      n: 30,
      fixed: ["mmlu/anatomy/0", "mmlu/world_religions/0"],
    });
    expect(job.metrics.acc).toMatchObject({
      delta: { value: -14 / 30 },
      p_value: expect.closeTo(0.001312, 6),
    });
    expect(job.scoring).toEqual(["bounded", "bounded"]);
    expect(job.reasons).toEqual([expect.stringContaining("Left out: 10 results")]);
    expect(app.read("out/mmlu-subjects.svg")).toContain("anatomy");
    expect(code).toBe(1);
    expect((await app.run(["compare", "b.jsonl", "a.jsonl"])).code).toBe(0);
    expect((await app.run(["compare", "a.jsonl", "b.jsonl", "--margin", "0.9"])).code).toBe(0);
  });

  test("get the baseline's prompts, and no swap while one of its tasks is missing", async () => {
    const task = taskFile({
      output_type: "multiple_choice",
      doc_to_text: "q",
      doc_to_choice: ["A", "B"],
      doc_to_target: 0,
    });
    const app = project({ ...mmluFiles(10), "rows.jsonl": [{ q: "A question 0" }], "t.yaml": task });
    await measure(app, "a.jsonl", wrong, ["t.yaml", ...MMLU, "--shots", "0", "--system", "Be exact."]);
    expect((await measure(app, "b.jsonl", right, ["mmlu", "--baseline", "a.jsonl"])).code).toBe(0);
    await measure(app, "c.jsonl", right, ["--baseline", "b.jsonl"]);
    expect(app.lines("c.jsonl")[0].tasks).toMatchObject([{ items: 20, style: { system: "Be exact." } }]);
    await measure(app, "d.jsonl", right);
    expect((await app.run(["compare", "a.jsonl", "d.jsonl"])).code).toBe(3);
  });

  test("are not told apart by items that one of them left undecided", async () => {
    const app = project(mmluFiles(20));
    await measure(app, "a.jsonl", right);
    await measure(app, "b.jsonl", (row) => (row < 10 ? "Well" : right(row)));
    const { code, json } = await app.run(["compare", "a.jsonl", "b.jsonl", "--json"]);
    expect(json().jobs[0].metrics.acc).toMatchObject({
      delta: { value: null, min: -0.5, max: 0 },
      p_value: 1,
    });
    expect(code).toBe(3);
  });

  test("are compared only until the answer is known", async () => {
    const app = project(mmluFiles(200));
    await measure(app, "a.jsonl", (row) => (row % 2 ? right(row) : wrong(row)));
    const against = ["--baseline", "a.jsonl", "--until-decided"];
    const better = await measure(app, "b.jsonl", right, against);
    const [job] = better.json().jobs;
    expect(job).toMatchObject({ difference: "better", n: better.asked.length, items_saved: 400 - job.n });
    expect(job.n).toBeLessThan(100);
    expect((await app.run(["compare", "a.jsonl", "b.jsonl", "--json"])).json()).toEqual(better.json());
    const same = await measure(app, "c.jsonl", (row) => (row % 2 ? right(row) : wrong(row)), [
      ...against,
      "--margin",
      "0.1",
    ]);
    expect(same.json().jobs[0].difference).toBe("equivalent");
    expect(same.asked.length).toBeLessThan(200);
  });

  test("have every error retried, even when the first ones settle it", async () => {
    const app = project(mmluFiles(100));
    await measure(app, "a.jsonl", wrong, [...MMLU, "--context", "9000"]);
    const { flags, asked } = await topListServer((row) => (asked.length <= 40 ? 400 : right(row)));
    const against = ["--baseline", "a.jsonl", "--until-decided", "--out", "b.jsonl"];
    expect((await app.run(["bench", ...against, ...flags])).stderr).toContain(
      "Next: swapgate bench --resume b.jsonl",
    );
    expect((await app.run(["bench", "--resume", "b.jsonl"])).code).toBe(0);
    // What was asked for is inherited from the baseline, and what the server has is recorded.
    const [{ spec, settings }] = app.lines("b.jsonl");
    expect([spec.settings.context, settings.context]).toEqual([9000, 4096]);
  });

  test("get no verdict on perplexities at different contexts", async () => {
    const rows = Array.from({ length: 10 }, (_, row) => JSON.stringify({ text: " A".repeat(30 + row) }));
    const app = project({
      "rows.jsonl": rows.join("\n"),
      "t.yaml": taskFile({ output_type: "loglikelihood_rolling", doc_to_target: "text" }),
    });
    const { args } = await scoringServer({ vllm: true });
    for (const size of ["64", "128"])
      await app.run(["bench", "t.yaml", ...args, "--context", size, "--out", size]);
    const { code, stdout } = await app.run(["compare", "64", "128", "--json"]);
    expect([code, stdout]).toEqual([3, expect.stringContaining("these runs had 64 and 128 tokens")]);
  });
});

describe("lm-eval", () => {
  test("says how to install the harness", async () => {
    const args = ["lm-eval", "--model", "smol", "--python", "./no-python", "--", "--tasks", "piqa"];
    expect(await project().run(args)).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("pip install lm-eval"),
    });
  });

  test("is given bounds as numbers only when that was asked for", async () => {
    const { flags } = await topListServer(right);
    function ask(...more) {
      const { child, done } = project().start(["lm-eval", "--serve", ...flags, ...more]);
      const pairs = [" A", " B"].map((letter) => ["A question 0", letter]);
      child.stdin.end(JSON.stringify({ operation: "loglikelihood", arguments: pairs }));
      return done;
    }
    expect(await ask()).toMatchObject({ code: 3, stderr: expect.stringContaining("--scoring bounded") });
    const { stdout, stderr } = await ask("--scoring", "bounded");
    expect(stdout.split("\n")[1]).toBe("[[-0.5,true],[-4,false]]");
    expect(stderr).toContain("1 of 2 log-likelihoods are only upper bounds");
  });
});
