import { spawnSync } from "node:child_process";
import { afterAll, beforeAll, expect, test } from "vitest";
import { project } from "../support/cli.js";
import { describeWith } from "../support/needs.js";
import { freePort, startOllama, until } from "../support/real-servers.js";
import { testModelGguf } from "../support/test-model.js";

const processesIn = (group) =>
  spawnSync("ps", ["-A", "-o", "pgid=,stat="], { encoding: "utf8" })
    .stdout.split("\n")
    .filter((line) => new RegExp(`^\\s*${group}\\s+[^Z\\s]`).test(line));

describeWith(["model", "ollama"], "load on real Ollama", () => {
  let ollama;
  beforeAll(async () => {
    ollama = await startOllama({ smol: await testModelGguf() });
  });
  afterAll(() => ollama.stop());

  test.each([
    ["1", "queues"],
    ["4", "parallel"],
  ])(
    "under --start with %s slot(s): %s, slower cold than warm, and gone afterwards",
    async (slots, behaviour) => {
      const args =
        "--model smol --concurrency 4 --requests 4 --prompt long --long-words 60 --with-stop off --max-tokens 40";
      const env = {
        OLLAMA_HOST: `127.0.0.1:${await freePort()}`,
        OLLAMA_MODELS: ollama.store,
        OLLAMA_NUM_PARALLEL: slots,
      };
      const run = project().start(["load", "--start", "--context", "512", "--json", ...args.split(" ")], env);
      await until(() => run.output.stderr.includes("estimated") || run.child.exitCode !== null);
      const children = spawnSync("pgrep", ["-P", run.child.pid, "ollama"], { encoding: "utf8" });
      const group = Number(children.stdout);
      expect(processesIn(group).length, "the server and its runner").toBeGreaterThan(1);

      const summary = (await run.done).json();
      expect(summary).toMatchObject({ behaviour, errors: 0 });
      const [cold, warm] = summary.cells;
      expect(cold.ttft_p50_ms).toBeGreaterThan(warm.ttft_p50_ms);
      expect(processesIn(group)).toEqual([]);
    },
  );
});
