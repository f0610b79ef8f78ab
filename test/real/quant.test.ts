import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { builtInPieces } from "../../src/evals/context/built-in-filler.js";
import { project } from "../support/cli.js";
import { describeWith } from "../support/needs.js";
import { quantizedTestModel, testModelGguf } from "../support/test-model.js";
import { writeTinyModel } from "../support/tiny-model.js";

const TEXT = `${builtInPieces().slice(0, 30).join(" ")}\n`;
const ONE_THREAD = ["--threads", "1", "--json"];

/**
 * Batches of 16 keep a build with BLAS on llama.cpp's own kernels, which the embedded engine has too.
 * Its last lines are lost when it exits before its logger has written them. So it gets `spare` chunks more,
 * and the figures come from its table of running means.
 */
async function llamaPerplexity(folder, reference, model, { context, chunks, spare }) {
  const shared = ["-c", context, "-b", context, "-t", 1, "-fa", "off", "--kl-divergence-base", "base.kld"];
  const run = (args) =>
    promisify(execFile)("llama-perplexity", [...args, ...shared].map(String), { cwd: folder.dir });
  await run(["-m", reference, "-f", "text.txt", "--chunks", chunks + spare]);
  const { stdout } = await run(["-m", model, "--kl-divergence", "-ub", 16]);
  const row = stdout.split("\n").filter((line) => line.includes("±"))[chunks - 1];
  const [, , kl, , sameTop] = row.match(/\S+(?= ±)/g).map(Number);
  return { kl, sameTop: sameTop / 100 };
}

async function bothWays(folder, reference, model, sizes) {
  const text = ["--text", "text.txt", "--context", `${sizes.context}`, "--chunks", `${sizes.chunks}`];
  const [{ json, stderr }, theirs] = await Promise.all([
    folder.run(["quant", reference, model, ...text, ...ONE_THREAD]),
    llamaPerplexity(folder, reference, model, sizes),
  ]);
  expect(json().models, stderr).toBeDefined();
  return { ours: json().models[0], theirs };
}

describeWith(["model", "llama-perplexity", "llama-quantize"], "quant beside llama-perplexity", () => {
  test("agrees on the test model's Q8_0", async () => {
    const folder = project({ "text.txt": TEXT });
    const model = await quantizedTestModel(folder.path("q8.gguf"));
    const { ours, theirs } = await bothWays(folder, await testModelGguf(), model, {
      context: 64,
      chunks: 2,
      spare: 1,
    });
    expect(ours).toMatchObject({ scoring: "exact", positions: 62, quantization: "Q8_0" });
    expect(theirs.kl).toBeGreaterThan(0.002);
    expect(Math.abs(ours.kl.value - theirs.kl)).toBeLessThan(0.001);
  }, 300_000);

  // In float32 the two builds agree so closely that one wrong position, or a missing BOS, would show.
  test("scores the same positions, with BOS and an odd context", async () => {
    const folder = project({ "text.txt": `<|end|> ${TEXT.repeat(6)}` });
    const metadata = { "tokenizer.ggml.add_bos_token": true };
    const reference = await writeTinyModel(folder.path("a.gguf"), { metadata });
    const change = (name, values) =>
      name === "output" ? values.map((value, i) => value * (i % 3 ? 1 : 0.3)) : values;
    const model = await writeTinyModel(folder.path("b.gguf"), { metadata, change });
    const { ours, theirs } = await bothWays(folder, reference, model, { context: 65, chunks: 5, spare: 200 });
    expect(ours.positions).toBe(160);
    expect(ours.kl.value / theirs.kl).toBeCloseTo(1, 3);
    expect(ours.same_top.value).toBeCloseTo(theirs.sameTop, 4);
  }, 120_000);
});

describeWith(["model"], "quant on files", () => {
  test("finds no divergence in a copy, on the reference's answers", async () => {
    const folder = project({
      "cases/a.jsonl": ["a", "b"].map((id) => ({ id, prompt: `Say ${id}.`, must_not_include: "zzz" })),
    });
    const files = await Promise.all(
      [1, 1, 2].map((seed, n) => writeTinyModel(folder.path(`${n}.gguf`), { seed })),
    );
    const { json, stderr } = await folder.run(["quant", ...files, "--max-tokens", "8", ...ONE_THREAD]);
    expect(json().models, stderr).toMatchObject([
      { scoring: "exact", kl: { value: 0, high: 0 }, same_top: { value: 1 }, regressed: [], fixed: [] },
      { scoring: "exact", passages: 2 },
    ]);
    expect(json().models[1].kl.low).toBeGreaterThan(0.5);
  }, 120_000);

  test("refuses another vocabulary", async () => {
    const folder = project({ "text.txt": TEXT });
    const tiny = await writeTinyModel(folder.path("tiny.gguf"));
    const { code, stderr } = await folder.run(["quant", tiny, await testModelGguf(), "--text", "text.txt"]);
    expect(code).toBe(2);
    expect(stderr).toContain("has another vocabulary");
  }, 60_000);
});
