import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../support/cli.js";
import { describeWith } from "../support/needs.js";
import { startOllama } from "../support/real-servers.js";
import { quantizedTestModel, testModelGguf } from "../support/test-model.js";

const execute = promisify(execFile);

/** Ollama starts a process for each load of a model. */
async function runnersOf(server) {
  const { stdout } = await execute("ps", ["-A", "-ww", "-o", "ppid=,pid=,args="]);
  return [...stdout.matchAll(/^ *(\d+) +(\d+) .* runner .*--model (\S+)/gm)]
    .filter(([, parent]) => Number(parent) === server.pid)
    .map(([, , pid, weights]) => ({ pid, digest: `sha256:${weights.slice(-64)}` }));
}

describeWith(["model", "ollama", "llama-quantize", "ps"], "compare on real Ollama", () => {
  test("two quantizations are each loaded once, and never together", async () => {
    const folder = project({
      "cases/a.jsonl": [{ id: "france", prompt: "What is the capital of France?", must_include: ["Paris"] }],
    });
    const small = await quantizedTestModel(folder.path("q8.gguf"));
    const ollama = await startOllama({ full: await testModelGguf(), small });
    onTestFinished(ollama.stop);
    const args = ["compare", "full", "small", "--host", ollama.url, "--latency-ms", "600000", "--json"];

    const { child, done } = folder.start(args);
    const seen = [];
    while (child.exitCode === null && child.signalCode === null) {
      seen.push(await runnersOf(ollama));
      await sleep(50);
    }
    const { code, json } = await done;
    const { baselines, candidate, jobs } = json();
    const digests = [baselines[0], candidate].map(({ record }) => folder.lines(record)[0].model.digest);
    expect([...new Map(seen.flat().map(({ pid, digest }) => [pid, digest])).values()]).toEqual(digests);
    expect(Math.max(...seen.map((runners) => runners.length))).toBe(1);
    expect(baselines[0].differences).toContainEqual({
      what: "quantization",
      baseline: "F16",
      candidate: "Q8_0",
    });
    expect([code, jobs[0].verdict, jobs[0].compared]).toEqual([0, "swap", 1]);

    expect((await folder.run(args)).json().candidate.record).toBe(candidate.record);
  });
});
