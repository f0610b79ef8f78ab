// How long `swapgate quant --text` takes beside the bare forward passes, and where the rest goes.
//   node benchmarks/quant-speed.mjs TEXT REFERENCE.gguf MODEL.gguf... [--context 512] [--chunks 8] [--threads 1]
// A bare pass computes the logits of the scored positions and reads none. Times are CPU seconds (Linux only).
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { klDivergence } from "../dist/evals/quant/divergence.js";
import { distributions, plainTokens } from "../dist/models/embedded/child/distributions.js";
import { Session } from "../dist/models/embedded/child/session.js";

const option = (value) => ({ type: "string", default: value });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { context: option("512"), chunks: option("8"), threads: option("1") },
});
const [text, ...files] = positionals;
const [context, chunks, threads] = [values.context, values.chunks, values.threads].map(Number);
const { signal } = new AbortController();

/** Of this process and the children that have ended. */
function cpuSeconds() {
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / 100;
}

async function timed(work) {
  const start = cpuSeconds();
  const result = await work();
  return [cpuSeconds() - start, result];
}

async function barePass(session, { tokens, from }) {
  const { sequence } = session;
  await session.rewind([]);
  const steps = tokens.map((token, index) => ({ token, wanted: index >= from }));
  for (const batch of session.batches(steps, signal)) {
    const [ids, wanted] = [batch.map((step) => step.token), batch.map((step) => step.wanted)];
    await sequence._decodeTokens(
      ids,
      wanted,
      undefined,
      sequence.tokenMeter,
      sequence._contextShift,
      () => 0,
    );
  }
}

async function readingPass(session, task) {
  const all = [];
  for await (const batch of distributions(session, task, signal)) all.push(...batch);
  return all;
}

const expected = [];
const rows = [];
for (const path of files) {
  const [load, session] = await timed(() => Session.open({ path, threads, context, purpose: "score" }));
  const { tokens } = await plainTokens(session, readFileSync(text, "utf8").slice(0, 16 * context * chunks));
  const row = { model: path.replace(/^.*\//, ""), load, forward: 0, reading: 0, arithmetic: 0 };
  for (let chunk = 0; chunk < chunks; chunk += 1) {
    const task = { tokens: tokens.slice(chunk * context, (chunk + 1) * context - 1), from: context >> 1 };
    const [forward] = await timed(() => barePass(session, task));
    const targets = expected[chunk]?.map((next) => next.tokens);
    const [both, read] = await timed(() => readingPass(session, { ...task, targets }));
    expected[chunk] ??= read;
    const [arithmetic] = await timed(() =>
      read.map((next, at) => klDivergence(expected[chunk][at].logprobs, next.logprobs)),
    );
    row.forward += forward;
    row.reading += both - forward;
    row.arithmetic += arithmetic;
  }
  await session.model.dispose();
  rows.push(row);
}

const folder = mkdtempSync(join(tmpdir(), "swapgate-quant-"));
const main = join(import.meta.dirname, "../dist/cli/main.js");
const flags = Object.entries({ text, context, chunks, threads, out: join(folder, "quant.jsonl") });
const args = [main, "quant", ...files, ...flags.flatMap(([name, value]) => [`--${name}`, String(value)])];
const [command] = await timed(() => execFileSync(process.execPath, args, { stdio: "ignore" }));
rmSync(folder, { recursive: true });

const total = (key) => rows.reduce((sum, row) => sum + row[key], 0);
const positions = expected.flat();
const listed = positions.reduce((sum, { tokens }) => sum + tokens.length, 0) / positions.length;
const ratio = (seconds) =>
  `${seconds.toFixed(1)} s, ${(seconds / total("forward")).toFixed(2)} times the forward passes`;
console.table(
  JSON.parse(
    JSON.stringify(rows, (_, value) => (typeof value === "number" ? Number(value.toFixed(2)) : value)),
  ),
);
console.log(`${positions.length} positions, with ${Math.round(listed)} tokens above the floor at each`);
console.log(`Scoring: ${ratio(total("forward") + total("reading") + total("arithmetic"))}`);
console.log(`The whole command, with loads and speed probes: ${ratio(command)}`);
