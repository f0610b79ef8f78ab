import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { describeWith, ROOT, SHARED_DATA } from "../support/needs.js";
import { taskFile } from "../support/tasks.js";
import { testModelGguf } from "../support/test-model.js";

const run = promisify(execFile);

describeWith(["model", "lm-eval", "shared"], "against lm-evaluation-harness", () => {
  test("prompts are identical and scores agree", async () => {
    const { dir } = project();
    const script = join(ROOT, "benchmarks/lm-eval-agreement.mjs");
    const args = [script, "--data", SHARED_DATA, "--items", "2", "--lines", "4", "--work", dir, "--json"];
    const { stdout } = await run(process.execPath, args, { env: { ...process.env, SWAPGATE_CACHE: dir } });
    const rows = Object.values(JSON.parse(stdout));
    expect(rows.map((row) => row.same_prompts)).toEqual(rows.map((row) => row.items));
    const choices = rows.filter((row) => "median_gap" in row);
    expect(choices.map((row) => row.same_prediction)).toEqual([2, 2, 2, 1, 1, 2]);
    expect(Math.max(...choices.map((row) => row.median_gap))).toBeLessThan(0.05);
    expect(rows.find((row) => "perplexity_gap" in row).perplexity_gap).toBeLessThan(0.005);
  });
});

describeWith(["model", "lm-eval"], "lm-evaluation-harness on the adapter", () => {
  const shared = { test_split: "train", doc_to_text: "Q: {{q}}\nA:", doc_to_target: "answer" };
  const FILES = {
    "rows.jsonl": [
      { q: "What is the capital of France?", options: ["Paris", "Köln"], answer: "Paris" },
      { q: "What do bees make?", options: ["steel", "honey"], answer: "honey" },
    ],
    "tasks/pick.yaml": taskFile({
      ...shared,
      task: "pick",
      output_type: "multiple_choice",
      doc_to_choice: "options",
      description: "A quiz.\n\n",
      fewshot_split: "train",
      num_fewshot: 1,
    }),
    "tasks/write.yaml": taskFile({
      ...shared,
      task: "write",
      generation_kwargs: { until: ["."], max_gen_toks: 8 },
    }),
    "tasks/read.yaml": taskFile({
      ...shared,
      task: "read",
      output_type: "loglikelihood_rolling",
      doc_to_target: "q",
    }),
  };

  test("gets what bench gets, through all three request types", async () => {
    const app = project(FILES);
    const model = ["--model", await testModelGguf()];
    const args = [
      "--include_path",
      "tasks",
      "--tasks",
      "pick,write,read",
      "--log_samples",
      "--output_path",
      "out",
    ];
    const harness = await app.run(["lm-eval", ...model, "--", ...args], {
      HF_DATASETS_CACHE: app.path("hf"),
    });
    expect(harness.code, harness.stderr).toBe(0);
    const files = readdirSync(app.path("out"), { recursive: true });
    const replies = (task) =>
      app
        .lines(
          join(
            "out",
            files.find((file) => file.includes(`samples_${task}`)),
          ),
        )
        .map(({ resps }) => resps);

    const tasks = ["pick", "write", "read"].map((task) => `tasks/${task}.yaml`);
    const bench = await app.run(["bench", ...tasks, ...model, "--out", "r.jsonl", "--json"]);
    // Only identical requests can all be hits.
    expect(bench.json().cache).toEqual({ hits: 6, misses: 0 });
    const ours = (id) => app.lines("r.jsonl").find((line) => line.id === id);
    expect(replies("pick")[1].map(([[logprob]]) => Number(logprob))).toEqual(ours("pick/1").logprobs);
    expect(replies("write")[0]).toEqual([[ours("write/0").output]]);
    expect(replies("read")[0].flat().map(Number)).toEqual(ours("read/0").logprobs);
    expect(bench.json().tasks[0].metrics.acc.value).toBe(1);
  });

  test("works with simple_evaluate and a chat template", async () => {
    const app = project(FILES);
    const model = await testModelGguf();
    const program = `
import sys, lm_eval, swapgate_lm_eval
from lm_eval.tasks import TaskManager
tasks = TaskManager(include_path="tasks", include_defaults=False)
found = lm_eval.simple_evaluate("swapgate", {"model": sys.argv[1]}, ["pick"], task_manager=tasks, apply_chat_template=True)
print(found["config"]["swapgate"]["scoring"]["method"], found["samples"]["pick"][0]["arguments"][0][0])`;
    const PYTHONPATH = (await app.run(["lm-eval", "--adapter-path"])).stdout.trim();
    const env = {
      ...process.env,
      PYTHONPATH,
      SWAPGATE_CACHE: app.path(".cache"),
      HF_DATASETS_CACHE: app.path("hf"),
    };
    const { stdout } = await run("python3", ["-c", program, model], { cwd: app.dir, env });
    expect(stdout).toMatch(/^exact <\|im_start\|>system\nA quiz\./);
    const bench = await app.run(["bench", "tasks/pick.yaml", "--model", model, "--chat-template", "--json"]);
    expect(bench.json().cache).toEqual({ hits: 2, misses: 0 });
  });
});
