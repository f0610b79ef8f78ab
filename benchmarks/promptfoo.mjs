// The same cases through swapgate and promptfoo, against an instant server. Needs GNU time and Node 22.
// promptfoo calls home even with telemetry off, so this runs only where loopback is the sole network:
//   unshare --net --map-root-user sh -c 'ip link set lo up && node benchmarks/promptfoo.mjs node_modules/.bin/promptfoo'
import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { gateRun, interleaved, promptOf, startInstantServer, timed, work } from "./support/gate.mjs";
import { describeMachine } from "./support/machine.mjs";

if (
  Object.values(networkInterfaces())
    .flat()
    .some(({ internal }) => !internal)
) {
  throw new Error("Run this in a network namespace that has only loopback.");
}
const promptfoo = realpathSync(process.argv[2]);
const host = await startInstantServer();
const env = {
  OLLAMA_BASE_URL: host,
  PROMPTFOO_CONFIG_DIR: join(work, "promptfoo"),
  PROMPTFOO_DISABLE_TELEMETRY: "1",
  PROMPTFOO_DISABLE_UPDATE: "1",
};

/** @param {number} count @param {number} concurrency @returns {() => { ms: number, mb: number }} */
function promptfooRun(count, concurrency) {
  const [config, results] = [join(work, `${count}.json`), join(work, "results.json")];
  const tests = Array.from({ length: count }, (_, index) => ({
    vars: { prompt: promptOf(index) },
    assert: [
      { type: "contains", value: "Paris" },
      { type: "latency", threshold: 10_000 },
    ],
  }));
  writeFileSync(config, JSON.stringify({ prompts: ["{{prompt}}"], providers: ["ollama:chat:smol"], tests }));
  const flags = ["--no-cache", "--no-table", "--no-progress-bar", "-j", String(concurrency), "-o", results];
  return () => {
    const run = timed([promptfoo, "eval", "-c", config, ...flags], env);
    if (JSON.parse(readFileSync(results, "utf8")).results.stats.successes !== count)
      throw new Error(run.stdout);
    return run;
  };
}

console.log(`${describeMachine()}, promptfoo ${timed([promptfoo, "--version"], env).stdout.trim()}`);
// A first run also fills Node's compile cache and creates promptfoo's database, which no later run pays for.
promptfooRun(1, 1)();
gateRun(host, 1)();
for (const count of [24, 1000]) {
  const runs = interleaved(
    {
      swapgate: gateRun(host, count),
      "promptfoo -j 1": promptfooRun(count, 1),
      "promptfoo -j 4": promptfooRun(count, 4),
    },
    3,
  );
  const relative = ([name, { ms, mb }]) => [
    `${name}, ${count} cases`,
    {
      ms,
      mb,
      "time ratio": Number((ms / runs.swapgate.ms).toFixed(1)),
      "memory ratio": Number((mb / runs.swapgate.mb).toFixed(1)),
    },
  ];
  console.table(Object.fromEntries(Object.entries(runs).map(relative)));
}
