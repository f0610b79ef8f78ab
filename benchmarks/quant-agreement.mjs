// Mean KL divergence by `swapgate quant --text` and by llama-perplexity, which must be on PATH.
//   node benchmarks/quant-agreement.mjs TEXT REFERENCE.gguf MODEL.gguf... [--context 512] [--chunks 8] [--threads 1]
// A build with BLAS uses it for batches of 32 tokens and more, and then leaves activations unquantized.
// `--batch 16` keeps it on llama.cpp's own kernels, which generation uses; `--batch 512` shows the difference.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";

const option = (value) => ({ type: "string", default: value });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { context: option("512"), chunks: option("8"), threads: option("1"), batch: option("16") },
});
const [text, reference, ...models] = positionals;
const { context, chunks, threads, batch } = values;
const folder = mkdtempSync(join(tmpdir(), "swapgate-quant-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

function run(program, args) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { encoding: "utf8" });
  if (status !== 0) throw error ?? new Error(stderr);
  return { stdout, all: stdout + stderr };
}

const shared = ["-c", context, "-t", threads, "-fa", "off", "--kl-divergence-base", join(folder, "base")];
run("llama-perplexity", ["-m", reference, "-f", text, "--chunks", chunks, ...shared]);
const flags = ["--text", text, "--context", context, "--chunks", chunks, "--threads", threads, "--json"];
const main = join(import.meta.dirname, "../dist/cli/main.js");
const out = ["--out", join(folder, "quant.jsonl")];
const ours = JSON.parse(
  run(process.execPath, [main, "quant", reference, ...models, ...flags, ...out]).stdout,
);

console.table(
  ours.models.map(({ model, quantization, kl, same_top, positions }) => {
    const { all } = run("llama-perplexity", ["-m", model, "--kl-divergence", "-ub", batch, ...shared]);
    const theirs = Number(/Mean +KLD: +(\S+)/.exec(all)[1]);
    return {
      quantization,
      positions,
      kl: Number(kl.value.toFixed(6)),
      "their kl": theirs,
      difference: `${((kl.value / theirs - 1) * 100).toFixed(1)}%`,
      within: Math.abs(kl.value - theirs) <= Math.max(0.001, 0.03 * theirs),
      "same top": `${(same_top.value * 100).toFixed(1)}%`,
      "their same top": `${/Same top p: +(\S+)/.exec(all)[1]}%`,
    };
  }),
);
