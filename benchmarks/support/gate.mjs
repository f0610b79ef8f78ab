// What the gate's benchmarks share: an instant server in its own process, cases for it, and a timer.
import { fork, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { median } from "../../dist/stats/percentile.js";

export const SWAPGATE = join(import.meta.dirname, "../../dist/cli/main.js");
export const work = mkdtempSync(join(tmpdir(), "swapgate-benchmark-"));
process.on("exit", () => rmSync(work, { recursive: true, force: true }));

/** @returns {Promise<string>} The server's address. It ends with this process. */
export async function startInstantServer() {
  const child = fork(join(import.meta.dirname, "instant-server.mjs"));
  const [port] = await once(child, "message");
  child.unref();
  child.channel.unref();
  return `http://127.0.0.1:${port}`;
}

/** @param {number} index @returns {string} */
export const promptOf = (index) =>
  `Question ${index}: what is the capital of France? Answer in one sentence.`;

/** @param {number} count @returns {string} The path of a case file. */
function writeCases(count) {
  const lines = Array.from({ length: count }, (_, index) =>
    JSON.stringify({
      id: `case-${index}`,
      limit_ms: 10_000,
      prompt: promptOf(index),
      must_include: ["Paris"],
    }),
  );
  const path = join(work, `${count}.jsonl`);
  writeFileSync(path, lines.join("\n"));
  return path;
}

/**
 * Runs a Node script to its end, and fails if it does.
 * @param {string[]} args @param {NodeJS.ProcessEnv} env
 * @returns {{ ms: number, mb: number, stdout: string }} `mb` is the kernel's peak for the process.
 */
export function timed(args, env = {}) {
  const peak = join(work, "peak");
  // Extra certificates slow every start of Node alike, which would flatter the ratios.
  const { NODE_EXTRA_CA_CERTS, ...inherited } = process.env;
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(
    "/usr/bin/time",
    ["-f", "%M", "-o", peak, process.execPath, ...args],
    {
      cwd: work,
      env: { ...inherited, ...env },
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    },
  );
  const ms = performance.now() - start;
  if (status !== 0) throw new Error(`${args.join(" ")} exited with ${status}:\n${stdout}${stderr}`);
  return { ms, mb: Number(readFileSync(peak, "utf8")) / 1024, stdout };
}

/** @param {string} host @param {number} count @returns {() => { ms: number, mb: number }} */
export function gateRun(host, count) {
  const args = [SWAPGATE, "run", "--host", host, "--model", "smol", "--cases", writeCases(count), "--json"];
  return () => {
    const run = timed(args);
    if (JSON.parse(run.stdout).passed !== count) throw new Error(`Not every case passed: ${run.stdout}`);
    return run;
  };
}

/**
 * Takes turns, so that a change in the machine's load falls on all alike, and gives each one's medians.
 * @param {Record<string, () => { ms: number, mb: number }>} contenders @param {number} rounds
 * @returns {Record<string, { ms: number, mb: number }>}
 */
export function interleaved(contenders, rounds) {
  const runs = Array.from({ length: rounds }, () => Object.values(contenders).map((run) => run()));
  const middle = (index, key) => Math.round(median(runs.map((round) => round[index][key])));
  return Object.fromEntries(
    Object.keys(contenders).map((name, index) => [
      name,
      { ms: middle(index, "ms"), mb: middle(index, "mb") },
    ]),
  );
}
