import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { connect } from "../../../src/models/connect.js";
import { writeGguf } from "../../../src/models/convert/gguf-writer.js";
import { DEFAULT_SETTINGS } from "../../../src/models/settings.js";
import { clearScoreCache } from "../../../src/scoring/cache.js";
import { openScorer } from "../../../src/scoring/open.js";
import { gradeLikelihoods } from "../../../src/tasks/grade.js";
import { recorded } from "../../support/dialects.js";
import { scratchCache } from "../../support/hub.js";
import { ROOT } from "../../support/needs.js";
import { logprobOf, scoringServer, tokensOf } from "../../support/scoring-server.js";
import { standInServer } from "../../support/server.js";

const pairsOf = (context, ...continuations) =>
  continuations.map((continuation) => ({ context, continuation }));
const numbered = (count) =>
  Array.from({ length: count }, (_, n) => ({ context: `Q${n}:`, continuation: ` ${"x".repeat(n + 1)}` }));
const valuesOf = (outcomes) => outcomes.map(({ value }) => value?.logprob);
const completions = (server) => server.requests.filter(({ path }) => path === "/v1/completions");

async function scorerOn(server, { digest = null, ...options } = {}) {
  const model = await connect({ host: server.url, model: "smol" });
  onTestFinished(() => model.close());
  model.identity.digest = digest;
  return openScorer(model, { settings: DEFAULT_SETTINGS, ...options });
}

describe("choosing a method", () => {
  it.each([
    ["echo", "exact", "Every token"],
    ["shifted echo", "bounded", "echo contradicts what it generates"],
    ["list", "bounded", "does not echo"],
    ["nothing", "generated", "returns no log-probabilities"],
  ])("a server that offers %s is scored as %s", async (offers, method, reason) => {
    const { scoring } = await scorerOn(await scoringServer({ offers }));
    expect(scoring).toMatchObject({ method, reason: expect.stringContaining(reason) });
  });

  it("obeys a forced method, or says why it cannot", async () => {
    const server = await scoringServer({ offers: "list" });
    await expect(scorerOn(server, { method: "exact" })).rejects.toThrow(
      /cannot be exact, because the server does not echo/,
    );
    const scorer = await scorerOn(server, { method: "generated" });
    await expect(scorer.loglikelihood(pairsOf("Q", " A"))).rejects.toThrow("scoring is generated");
  });
});

describe.each([false, true])("scoring from an echo (with vLLM's tokenizer: %s)", (vllm) => {
  it("sums the continuation's tokens, and moves a trailing space", async () => {
    const scorer = await scorerOn(await scoringServer({ vllm }));
    const outcomes = await scorer.loglikelihood([
      ...pairsOf("It is ", "Paris", "the spoon", ""),
      ...pairsOf("It is", " Paris"),
    ]);
    expect(outcomes.map(({ value }) => [value.logprob, value.greedy])).toEqual([
      [-0.5, true],
      [-18, false],
      [0, true],
      [-0.5, true],
    ]);
  });

  it("cuts a long context on the left, and counts it", async () => {
    const server = await scoringServer({ vllm, context: 20 });
    const scorer = await scorerOn(server);
    const [{ value }] = await scorer.loglikelihood(pairsOf("word ".repeat(50), "A"));
    expect(value).toMatchObject({ logprob: -2, truncated: true });
    expect(scorer.usage().truncated).toBe(1);
  });

  it("scores whole texts only with a tokenizer", async () => {
    const scoring = (await scorerOn(await scoringServer({ vllm, context: 20 }))).loglikelihoodRolling([
      " A B".repeat(30),
    ]);
    if (vllm) expect(valuesOf(await scoring)[0]).toBeCloseTo(logprobOf("<s>") - 150);
    else await expect(scoring).rejects.toThrow("shows no tokenizer");
  });
});

describe("bounded scoring", () => {
  it("leaves open whether a word is greedy when the likeliest token only begins it", async () => {
    const scorer = await scorerOn(await scoringServer({ offers: "list" }));
    const outcomes = await scorer.loglikelihood(pairsOf("It is", " Paris", " Parisian", " Andes"));
    const grades = outcomes.map(({ value }) => gradeLikelihoods({ type: "loglikelihood" }, [value]));
    expect(grades.map(({ correct }) => correct.acc)).toEqual([true, null, false]);
  });

  it("reads all letters from one request, and bounds what is not listed", async () => {
    const scorer = await scorerOn(await scoringServer({ offers: "list" }));
    const outcomes = await scorer.loglikelihood(pairsOf("Answer:", " A", " D", " spoon", " Andes"));
    expect(outcomes.map(({ value }) => [value.logprob, value.exact])).toEqual([
      [-2, true],
      [-5, true],
      [-6, false],
      [-2, false],
    ]);
    expect(scorer.usage().requests).toBe(1);
    expect((await scorer.loglikelihood(pairsOf("It is", " the Paris")))[0].value).toMatchObject({
      logprob: -6.5,
      exact: true,
    });
  });
});

describe("a server's faults", () => {
  it("during a probe do not hold later runs to a worse method", async () => {
    scratchCache();
    const intercept = ({ echo }, response) => echo && response.writeHead(400).end("out of memory");
    const methodOn = async (server) => (await scorerOn(await server, { digest: "a" })).scoring.method;
    expect(await methodOn(scoringServer({ intercept }))).toBe("bounded");
    expect(await methodOn(scoringServer())).toBe("exact");
  });

  it("lose nothing when they pass, and keep the order of requests", async () => {
    const load = { count: 0, now: 0, peak: 0 };
    const server = await scoringServer({
      intercept: async (_, response) => {
        load.peak = Math.max(load.peak, ++load.now);
        await sleep(++load.count % 4 === 0 ? 30 : 5);
        load.now--;
        if (load.count === 10) response.writeHead(502).end();
      },
    });
    const [pairs, onOutcome] = [numbered(20), vi.fn()];
    const outcomes = await (await scorerOn(server, { concurrency: 4 })).loglikelihood(pairs, { onOutcome });
    expect(valuesOf(outcomes)).toEqual(pairs.map(({ continuation }) => logprobOf(continuation)));
    expect(onOutcome).toHaveBeenCalledTimes(20);
    expect(load.peak).toBe(4);
  });

  it("are errors that are never cached", async () => {
    scratchCache();
    const intercept = ({ prompt }, response) => prompt.startsWith("Q1") && response.writeHead(400).end("no");
    const failing = await scorerOn(await scoringServer({ intercept }), { digest: "a" });
    expect((await failing.loglikelihood(numbered(2)))[1]).toEqual({
      error: expect.stringContaining("answered 400"),
    });
    const mended = await scorerOn(await scoringServer(), { digest: "a" });
    expect((await mended.loglikelihood(numbered(2))).map(({ cached }) => cached)).toEqual([true, false]);
  });

  it("end the call when the server is gone, after delivering what finished", async () => {
    const server = await scoringServer();
    const onOutcome = vi.fn(server.close);
    await expect((await scorerOn(server)).loglikelihood(numbered(5), { onOutcome })).rejects.toMatchObject({
      fault: "unreachable",
    });
    expect(onOutcome).toHaveBeenCalledTimes(1);
  });
});

describe("the cache", () => {
  it("answers a rerun with no request, and is keyed by weights, method and context", async () => {
    scratchCache();
    const server = await scoringServer();
    const rerun = async (options) => {
      const scorer = await scorerOn(server, { digest: "a", ...options });
      await scorer.loglikelihood(pairsOf("Q", " A", " B"));
      return [scorer.usage().hits, scorer.usage().misses];
    };
    expect(await rerun()).toEqual([0, 2]);
    const before = completions(server).length;
    expect(await rerun()).toEqual([2, 0]);
    expect(completions(server)).toHaveLength(before);
    const others = [
      { digest: "b" },
      { digest: null },
      { digest: null },
      { method: "bounded" },
      { cache: false },
    ];
    for (const options of [...others, { settings: { ...DEFAULT_SETTINGS, context: 99 } }]) {
      expect(await rerun(options)).toEqual([0, 2]);
    }
    await clearScoreCache();
    expect(await rerun()).toEqual([0, 2]);
  });

  it("tells llama-server's runs of one file apart by their context and adapters", async () => {
    const path = scratchCache().path("weights.gguf");
    await writeGguf(path, { "general.architecture": "llama" }, []);
    async function isCached(n_ctx, adapters = []) {
      const routes = {
        "/props": () => ({
          ...recorded("llama-server").props,
          model_path: path,
          default_generation_settings: { n_ctx },
        }),
        "/v1/models": () => ({ data: [{ meta: { size: 0 } }] }),
        "/lora-adapters": () => adapters,
      };
      const model = await connect({ host: (await standInServer({ kind: "llama-server", routes })).url });
      onTestFinished(() => model.close());
      const scorer = await openScorer(model, { settings: DEFAULT_SETTINGS, method: "generated" });
      return (await scorer.generateUntil([{ input: "Q" }]))[0].cached;
    }
    expect([await isCached(512), await isCached(512, [{ id: 0, scale: 0 }])]).toEqual([false, true]);
    expect([await isCached(4096), await isCached(512, [{ id: 0, scale: 1 }])]).toEqual([false, false]);
  });

  it("keeps greedy generations, cut at the stop string, and no sampled ones", async () => {
    scratchCache();
    const scorer = await scorerOn(await scoringServer({ reply: () => "Paris. More" }), {
      digest: "a",
      method: "generated",
    });
    const prompts = [0, 0.7].map((temperature) => ({ input: "Q", settings: { temperature, stop: ["."] } }));
    await scorer.generateUntil(prompts);
    expect(await scorer.generateUntil(prompts)).toMatchObject([
      { value: { text: "Paris" }, cached: true },
      { cached: false },
    ]);
  });

  it("replaces damaged entries", async () => {
    const home = scratchCache();
    const scorer = await scorerOn(await scoringServer(), { digest: "a" });
    const score = async () => (await scorer.loglikelihood(pairsOf("Q", " A")))[0];
    await score();
    for (const entry of readdirSync(home.path(".cache/scores"), {
      recursive: true,
      withFileTypes: true,
    })) {
      const path = join(entry.parentPath, entry.name);
      if (entry.isFile())
        writeFileSync(path, readFileSync(path, "utf8").replace('"logprob":-2', '"logprob":-1'));
    }
    expect([await score(), await score()]).toMatchObject(
      [false, true].map((cached) => ({ value: { logprob: -2 }, cached })),
    );
  });

  it("keeps what a killed process finished, while another writes the same entries", async () => {
    scratchCache();
    const server = await scoringServer();
    const script = `
      const model = await (await import("./dist/models/connect.js")).connect({ host: "${server.url}" });
      model.identity.digest = "a";
      const scorer = await (await import("./dist/scoring/open.js")).openScorer(model, { settings: ${JSON.stringify(DEFAULT_SETTINGS)} });
      let done = 0;
      const onOutcome = () => ++done === Number(process.argv[1]) && process.kill(process.pid, "SIGKILL");
      await scorer.loglikelihood(${JSON.stringify(numbered(60))}, { onOutcome });`;
    const start = (killAt) =>
      once(spawn(process.execPath, ["--input-type=module", "-e", script, killAt], { cwd: ROOT }), "exit");
    expect(await Promise.all([start("20"), start("40")])).toEqual(Array(2).fill([null, "SIGKILL"]));

    const scorer = await scorerOn(server, { digest: "a" });
    const outcomes = await scorer.loglikelihood(numbered(60));
    expect(valuesOf(outcomes)).toEqual(
      numbered(60).map(({ continuation }) => logprobOf(tokensOf(continuation)[0])),
    );
    expect(scorer.usage().hits).toBeGreaterThanOrEqual(40);
  });
});
