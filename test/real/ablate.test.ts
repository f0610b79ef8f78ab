import { expect, it } from "vitest";
import { project } from "../support/cli.js";
import { describeWith, TEST_MODEL_REPO } from "../support/needs.js";
import { mmluFiles } from "../support/tasks.js";

describeWith(["model"], "ablate on a trained model", () => {
  const OPTIONS = ["mmlu", "--model", `hf:${TEST_MODEL_REPO}`, "--data", "data", "--subjects", "anatomy"];

  it("scores each variant as bench does, and repeats itself without the cache", async () => {
    const folder = project(mmluFiles(2));
    async function results(command, out, ...more) {
      const done = await folder.run([command, ...OPTIONS, "--threads", "1", "--out", out, ...more]);
      expect(done.code, done.stderr).toBe(0);
      return folder.lines(out).filter(({ type }) => type === "result");
    }
    const scores = (lines) =>
      Object.fromEntries(lines.map(({ id, prediction, logprobs }) => [id, [prediction, logprobs]]));

    const first = await results("ablate", "a.jsonl");
    expect(new Set(first.map(({ logprobs }) => logprobs.join())).size).toBe(8);
    expect(first.every(({ cost }) => cost.requests === 1 && cost.ms > 0)).toBe(true);
    expect(scores(await results("ablate", "b.jsonl", "--no-cache"))).toEqual(scores(first));
    const bench = await results("bench", "c.jsonl", "--shots", "5");
    expect(bench.map(({ cached }) => cached)).toEqual([true, true]);
  });

  it("refuses a variant whose settings cannot change a likelihood", async () => {
    const folder = project({
      ...mmluFiles(2),
      "v.yaml": "variants: [{name: hot, settings: {temperature: 1}}]",
    });
    const done = await folder.run(["ablate", ...OPTIONS, "--variants", "v.yaml"]);
    expect(done.stderr).toContain('"hot" is identical to the baseline');
    expect(done.code).toBe(2);
  });
});
