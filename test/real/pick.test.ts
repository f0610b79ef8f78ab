import { execFile } from "node:child_process";
import { existsSync, symlinkSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { describeWith } from "../support/needs.js";
import { testModelGguf } from "../support/test-model.js";

describeWith(["model", "llama-quantize"], "pick on the embedded engine", () => {
  test("takes the smallest file of a folder that clears the job, and estimates its memory", async () => {
    const { run, path, write } = project({
      "cases/a.jsonl": [
        {
          id: "france",
          prompt: "What is the capital of France?",
          must_include: ["Paris"],
          severity: { truncated: "warn" },
        },
      ],
    });
    write("models/cut-short.gguf", "GGUF");
    const full = await testModelGguf();
    symlinkSync(full, path("models/F16.gguf"));
    await promisify(execFile)("llama-quantize", [full, path("models/Q8_0.gguf"), "Q8_0", "1"]);

    const { json } = await run(["pick", "models/", "--max-tokens", "20", "--json"]);
    expect(json().jobs[0].candidates.map(({ model, verdict }) => [model, verdict])).toEqual([
      ["models/cut-short.gguf", "undecided"],
      ["models/Q8_0.gguf", "usable"],
      ["models/F16.gguf", "skipped"],
    ]);
    const { estimate_mb, peak_memory_mb } = json().models[1];
    expect(Math.abs(Math.log(estimate_mb / peak_memory_mb))).toBeLessThan(Math.log(2));
    expect(existsSync(path("models/cut-short.gguf"))).toBe(true);
  });
});
