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
    .filter(([, parent]) => Number(parent) === server.pid())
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

  test("a model that is made again under its name is measured again, and can be compared with its base", async () => {
    const folder = project({
      "cases/a.jsonl": [
        {
          id: "france",
          prompt: "What is the capital of France?",
          must_include: ["Paris"],
          severity: { truncated: "warn" },
        },
      ],
    });
    const ollama = await startOllama({ base: await testModelGguf() });
    onTestFinished(ollama.stop);
    async function compareWith(line) {
      folder.write("Modelfile", `FROM base\n${line}\n`);
      const env = { ...process.env, OLLAMA_HOST: ollama.url };
      await execute("ollama", ["create", "variant", "-f", folder.path("Modelfile")], { env });
      const args = ["base", "variant", "--host", ollama.url, "--max-tokens", "20", "--latency-ms", "600000"];
      return (await folder.run(["compare", ...args, "--json"])).json();
    }

    const first = await compareWith("PARAMETER repeat_last_n 32");
    const same = await compareWith("PARAMETER repeat_last_n 32");
    const silenced = await compareWith('PARAMETER stop "Paris"');
    expect([first, same, silenced].map(({ verdict }) => verdict)).toEqual(["swap", "swap", "keep"]);
    expect(same.candidate.record).toBe(first.candidate.record);
    expect(silenced.baselines[0].record).toBe(first.baselines[0].record);
  });
});
