import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { Engine } from "../../src/models/embedded/engine.js";
import { EngineScorer } from "../../src/models/embedded/likelihood.js";
import { openEmbedded } from "../../src/models/embedded/open.js";
import { openSnapshot } from "../../src/models/hub/snapshot.js";
import { hubWeights } from "../../src/models/hub/weights.js";
import { DEFAULT_SETTINGS } from "../../src/models/settings.js";
import { openScorer } from "../../src/scoring/open.js";
import { scratchCache, useHub } from "../support/hub.js";
import { describeWith, testModelFolder } from "../support/needs.js";
import { testModelGguf } from "../support/test-model.js";
import { randomValues, tinyRepository, writeTinyModel } from "../support/tiny-model.js";

const JOB = { settings: DEFAULT_SETTINGS, spend() {} };
const START = 256;
const bytesOf = (text) => [...Buffer.from(text)];
const letters = (count, seed) =>
  String.fromCharCode(...randomValues(seed)(count, 12).map((value) => 110 + value));
const sum = (values) => values.reduce((a, b) => a + b, 0);

async function scorerOf(path, context = 4096) {
  const model = await openEmbedded(path, { threads: 1 });
  onTestFinished(() => model.close());
  return { model, scorer: await openScorer(model, { settings: { ...DEFAULT_SETTINGS, context } }) };
}

function engineOf(path, threads = 1) {
  const engine = new Engine();
  onTestFinished(() => engine.stop());
  return new EngineScorer(engine, path, threads);
}

/** The binding's public way, from an empty cache: the whole distribution before each continuation token. */
async function publicPath(modelPath) {
  const llama = await (await import("node-llama-cpp")).getLlama({
    build: "never",
    gpu: false,
    logLevel: "fatal",
  });
  const model = await llama.loadModel({ modelPath });
  onTestFinished(() => llama.dispose());
  const sequence = (
    await model.createContext({ contextSize: 4096, threads: 1, flashAttention: false })
  ).getSequence();
  return async (context, continuation) => {
    await sequence.clearHistory();
    const asked = [context.at(-1), ...continuation.slice(0, -1)].map((token) => [
      token,
      { generateNext: { probabilities: true } },
    ]);
    const results = (await sequence.controlledEvaluate([...context.slice(0, -1), ...asked])).slice(
      context.length - 1,
    );
    return results.map(({ next: { probabilities } }, index) => ({
      logprob: Math.log(probabilities.get(continuation[index])),
      rank: [...probabilities.keys()].indexOf(continuation[index]) + 1,
    }));
  };
}

/** Scores the pairs one call at a time, so that each meets the cache that the one before left. */
async function expectFreshValues(path, pairs) {
  const [{ scorer }, fresh] = await Promise.all([scorerOf(path), publicPath(path)]);
  for (const [context, continuation] of pairs) {
    const [{ value }] = await scorer.loglikelihood([{ context, continuation }]);
    const expected = await fresh(bytesOf(context), bytesOf(continuation));
    expect(value.logprob).toBeCloseTo(sum(expected.map(({ logprob }) => logprob)), 1);
  }
}

describeWith(["model"], "exact scoring in the embedded engine", () => {
  it("reads through its hook what the public path gives, on the trained model", async () => {
    const path = await testModelGguf();
    const [engine, fresh] = [engineOf(path, 2), await publicPath(path)];
    const [context, continuation] = await engine.tokenize(
      ["The capital of France", " is Paris, not a 東京 spoon.<|im_end|>"],
      JOB,
    );
    const [ours] = await engine.score(context, [continuation], JOB);
    for (const [index, { logprob, rank }] of (await fresh(context, continuation)).entries()) {
      expect(ours[index].logprob).toBeCloseTo(logprob, 3);
      expect(ours[index]).toMatchObject({ greedy: rank === 1, rank: rank <= 20 ? rank : null });
    }
  });

  it("evaluates a shared prefix once, whatever the order, and reruns without the engine", async () => {
    const path = await writeTinyModel(scratchCache().path("m.gguf"));
    const [a, b] = [`A${letters(99, 1)}`, `B${letters(99, 2)}`];
    const pairs = ["xyz", "q", "xyw", "xa"].flatMap((continuation) =>
      [`${a}1`, `${b}1`, `${a}2`].map((context) => ({ context, continuation })),
    );
    const [{ scorer }, fresh] = await Promise.all([scorerOf(path), publicPath(path)]);
    const outcomes = await scorer.loglikelihood(pairs);
    // Two prefixes; then for each of three contexts its digit, "x" and "y".
    expect(scorer.usage().promptTokens).toBe(200 + 3 * 3);
    for (const [index, { context, continuation }] of pairs.entries()) {
      const expected = await fresh(bytesOf(context), bytesOf(continuation));
      expect(outcomes[index].value.logprob).toBeCloseTo(sum(expected.map(({ logprob }) => logprob)), 1);
    }

    const again = await scorerOf(path);
    expect(await again.scorer.loglikelihood(pairs)).toEqual(
      outcomes.map(({ value }) => ({ value, cached: true })),
    );
    expect((await again.model.placement()).pid).toBeNull();
  });

  it("returns to where a hybrid model's choices part, without reading the context again", async () => {
    const path = await writeTinyModel(scratchCache().path("m.gguf"), { hybrid: true });
    const pairs = [`A${letters(99, 1)}`, `B${letters(99, 2)}`].flatMap((context) =>
      ["abcd", "abxy", "efg", "h", "ij"].map((continuation) => ({ context, continuation })),
    );
    const [{ scorer }, fresh] = await Promise.all([scorerOf(path), publicPath(path)]);
    const outcomes = await scorer.loglikelihood(pairs);
    for (const [index, { context, continuation }] of pairs.entries()) {
      const expected = await fresh(bytesOf(context), bytesOf(continuation));
      expect(outcomes[index].value.logprob).toBeCloseTo(sum(expected.map(({ logprob }) => logprob)), 1);
    }
    // Each context once, and then "abc", "x", "ef" and "i".
    expect(scorer.usage().promptTokens).toBe(2 * (100 + 7));
  });

  it("does not shift cached cells to fit a context that lacks their middle", async () => {
    const [head, tail] = [letters(20, 1), letters(20, 2)];
    await expectFreshValues(await writeTinyModel(scratchCache().path("m.gguf")), [
      [head + "0123456789".repeat(4) + tail, "end"],
      [head + tail, "end"],
    ]);
  });

  it("rewinds a sliding-window model to any point", async () => {
    const text = letters(1500, 3);
    // A window's cache holds 768 cells here, so one of these rewinds lands just after the oldest.
    const pairs = [740, 760, 790, 1000, 1030].flatMap((length) => [
      [text, "end"],
      [text.slice(0, length), "END"],
    ]);
    await expectFreshValues(await writeTinyModel(scratchCache().path("m.gguf"), { window: 64 }), pairs);
  });

  it("keeps exactly a full context, counts what it cuts, and rolls over windows", async () => {
    const path = await writeTinyModel(scratchCache().path("m.gguf"));
    const [{ scorer }, fresh] = await Promise.all([scorerOf(path, 256), publicPath(path)]);
    const freshSum = async (...input) => sum((await fresh(...input)).map(({ logprob }) => logprob));
    const text = letters(600, 4);
    const pairs = [254, 255, 600].map((length) => ({ context: text.slice(-length), continuation: "END" }));
    const outcomes = await scorer.loglikelihood([...pairs, { context: "a", continuation: text }]);
    const expected = await freshSum(bytesOf(text.slice(-254)), bytesOf("END"));
    for (const { value } of outcomes.slice(0, 3)) expect(value.logprob).toBeCloseTo(expected, 1);
    expect(outcomes.map(({ value }) => value?.truncated)).toEqual([false, true, true, undefined]);
    expect(outcomes[3].error).toContain("longer than the context of 256");
    expect(scorer.usage().truncated).toBe(2);

    const tokens = bytesOf(text);
    const blocks = [
      await freshSum([START], tokens.slice(0, 256)),
      await freshSum([tokens[255]], tokens.slice(256, 512)),
      await freshSum(tokens.slice(343, 512), tokens.slice(512)),
    ];
    expect((await scorer.loglikelihoodRolling([text]))[0].value.logprob).toBeCloseTo(sum(blocks), 0);
  });

  it("gives an error, not a number, when the model's arithmetic overflows", async () => {
    const change = (name, values) => (name.startsWith("output") ? values.fill(1e30) : values);
    const { scorer } = await scorerOf(await writeTinyModel(scratchCache().path("m.gguf"), { change }));
    expect(await scorer.loglikelihood([{ context: "a", continuation: "b" }])).toEqual([
      { error: expect.stringContaining("log-likelihood of NaN") },
    ]);
  });
});

const TRANSFORMERS = `
import json, sys, torch, transformers
torch.set_num_threads(1)
for folder in sys.argv[2:]:
    ids = transformers.AutoTokenizer.from_pretrained(folder)(sys.argv[1]).input_ids
    model = transformers.AutoModelForCausalLM.from_pretrained(folder).float()
    table = model(torch.tensor([ids])).logits[0].log_softmax(-1)
    print(json.dumps({"ids": ids, "logprobs": [table[i, token].item() for i, token in enumerate(ids[1:])]}))
`;

describeWith(["model", "lm-eval"], "a converted model", () => {
  it("has the tokens and log-probabilities of Python's transformers", async () => {
    const text =
      "In 1815, they didn't think that  café 東京 🙂 would\n\n\tcost $3.50.<|im_end|> The end is near.";
    const models = [[await testModelGguf(), testModelFolder()]];
    await useHub({ "org/tiny": tinyRepository({ config: { rope_theta: 500 } }) });
    const snapshot = await openSnapshot({ type: "model", name: "org/tiny" });
    models.push([
      await hubWeights("org/tiny", {}),
      dirname(await snapshot.download("model.safetensors.index.json")),
    ]);

    const python = spawnSync("python3", ["-c", TRANSFORMERS, text, ...models.map(([, folder]) => folder)], {
      encoding: "utf8",
    });
    expect(python.status, python.stderr).toBe(0);
    const references = python.stdout.trim().split("\n").map(JSON.parse);
    for (const [index, [path]] of models.entries()) {
      const { ids, logprobs } = references[index];
      const engine = engineOf(path);
      expect(await engine.tokenize([text], JOB)).toEqual([ids]);
      const [ours] = await engine.score(ids.slice(0, 1), [ids.slice(1)], JOB);
      expect(Math.max(...ours.map(({ logprob }, at) => Math.abs(logprob - logprobs[at])))).toBeLessThan(0.05);
    }
  });
});
