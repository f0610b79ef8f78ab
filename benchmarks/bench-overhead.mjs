// What `bench` costs beside the model: a cached rerun's time, and its own memory on all of MMLU.
// Usage: node benchmarks/bench-overhead.mjs --data DIR --model FILE.gguf [--limit N] [--shots 5] [--context 4096]
// Neither figure depends on the weights, so the smallest model at hand will do.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

const { values: options } = parseArgs({
  options: {
    data: { type: "string", default: "data" },
    model: { type: "string", default: "hf:HuggingFaceTB/SmolLM2-135M-Instruct" },
    shots: { type: "string", default: "5" },
    limit: { type: "string" },
    context: { type: "string", default: "4096" },
  },
});
const work = mkdtempSync(join(tmpdir(), "swapgate-overhead-"));
process.on("exit", () => rmSync(work, { recursive: true, force: true }));

// The engine is a child process, so this one's own peak is the memory outside the model.
const WATCH = `
  import { subscribe } from "node:diagnostics_channel";
  import { writeSync } from "node:fs";
  const children = [];
  subscribe("child_process", (event) => children.push(event.process));
  process.on("exit", () => {
    const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
    const engines = children.filter((child) => child.spawnfile === process.execPath).length;
    writeSync(3, JSON.stringify({ cpu_s: (userCPUTime + systemCPUTime) / 1e6, peak_mb: maxRSS >> 10, engines }));
  });
  process.execArgv.length = 0;`;

function bench(limit) {
  const flags = Object.entries({ ...options, limit }).flatMap(([name, value]) =>
    value ? `--${name}=${value}` : [],
  );
  const command = [resolve(import.meta.dirname, "../dist/cli/main.js"), "bench", "mmlu", ...flags, "--json"];
  const started = performance.now();
  const { status, stdout, output } = spawnSync(
    process.execPath,
    [
      `--import=data:text/javascript,${encodeURIComponent(WATCH)}`,
      ...command,
      `--out=${join(work, `${started}.jsonl`)}`,
    ],
    { env: { ...process.env, SWAPGATE_CACHE: work }, stdio: ["ignore", "pipe", "inherit", "pipe"] },
  );
  if (status !== 0) process.exit(1);
  return {
    ...JSON.parse(stdout).cache,
    wall_s: Math.round(performance.now() - started) / 1000,
    ...JSON.parse(output[3]),
  };
}

const rows = { "first run": bench(options.limit) };
for (const rerun of [1, 2, 3])
  rows[`cached rerun ${rerun}, 20 a subject`] = bench(Math.min(20, options.limit ?? 20));
console.table(rows);
