import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, it, onTestFinished } from "vitest";
import { connect } from "../../src/models/connect.js";
import { DEFAULT_SETTINGS } from "../../src/models/settings.js";
import { openScorer } from "../../src/scoring/open.js";
import { scratchCache } from "../support/hub.js";
import { describeWith } from "../support/needs.js";
import { freePort, startLlamaServer, startOllama, until } from "../support/real-servers.js";
import { testModelGguf } from "../support/test-model.js";
import { writeTinyModel } from "../support/tiny-model.js";

const pairsOf = (context, ...continuations) =>
  continuations.map((continuation) => ({ context, continuation }));
const LETTERS = pairsOf("2 + 2 = ?\nA. 3\nB. 4\nC. 5\nD. 6\nAnswer:", " A", " B", " C", " D");
const PAIRS = [
  ...LETTERS,
  ...pairsOf("The capital of France is", " Paris", " a spoon", " 東"),
  ...pairsOf(
    "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\nHello! How can I help you today?",
    "<|im_end|>",
    " Sure",
  ),
];

async function open(target, options) {
  const model = await connect({ ...target, threads: 1 });
  const scorer = await openScorer(model, { settings: DEFAULT_SETTINGS, ...options });
  onTestFinished(() => scorer.close().then(() => model.close()));
  return { model, scorer };
}

const readings = async (scorer, pairs) =>
  (await scorer.loglikelihood(pairs)).map(({ value, error }) => value ?? error);

/** Where a reading is exact it is the reference's value, and otherwise no lower. */
function expectToFit(found, reference) {
  for (const [index, { logprob, greedy }] of reference.entries()) {
    if (found[index].exact)
      expect(found[index]).toMatchObject({ logprob: expect.closeTo(logprob, 1), greedy });
    else expect(found[index].logprob).toBeGreaterThan(logprob - 0.05);
  }
}

describeWith(["model", "ollama", "llama-server"], "scoring on real servers", () => {
  it("agrees between llama-server, Ollama's weights and the bounds of both", async () => {
    scratchCache();
    const path = await testModelGguf();
    const [llama, ollama] = await Promise.all([startLlamaServer(path), startOllama({ smol: path })]);
    onTestFinished(() => Promise.all([llama.stop(), ollama.stop()]));
    const onOllama = { host: ollama.url, model: "smol" };

    const { model, scorer } = await open(onOllama);
    expect(scorer.scoring).toMatchObject({
      method: "exact",
      source: expect.stringContaining("Ollama's own weights"),
    });
    const reference = await readings(scorer, PAIRS);
    expect((await model.placement()).reportedMb).toBeNull();
    const [counted] = await scorer.generateUntil([{ input: "1, 2, 3,", settings: { stop: [", 5"] } }]);
    expect(counted.value.text).toBe(" 4");
    await model.unload();
    expect(await readings((await open(onOllama)).scorer, PAIRS)).toEqual(reference);
    expect((await model.placement()).reportedMb).toBeNull();

    const forced = (await open({ host: llama.url })).scorer;
    await readings(forced, LETTERS);
    expect(forced.usage().requests).toBe(1);
    const exact = await readings(forced, PAIRS);
    expect(exact.map((reading) => reading.exact)).not.toContain(false);
    expectToFit(exact, reference);

    for (const target of [onOllama, { host: llama.url }]) {
      const bounded = (await open(target, { method: "bounded" })).scorer;
      const bounds = await readings(bounded, PAIRS);
      expect(bounds.slice(0, 7).map((reading) => reading.exact)).toEqual([
        true,
        true,
        true,
        true,
        true,
        false,
        false,
      ]);
      expectToFit(bounds, reference);
      const chat = [
        { role: "user", content: "Hi" },
        { role: "assistant", content: "It is" },
      ];
      expect(await bounded.applyChatTemplate(chat, false)).toMatch(
        /user\nHi<\|im_end\|>\n<\|im_start\|>assistant\nIt is$/,
      );
    }
  });

  it("falls back to bounds when the file is not what Ollama runs", async () => {
    const home = scratchCache();
    const ollama = await startOllama({ tiny: await writeTinyModel(home.path("a.gguf")) });
    onTestFinished(ollama.stop);
    const model = await connect({ host: ollama.url, model: "tiny", threads: 1 });
    onTestFinished(() => model.close());
    model.weightsPath = await writeTinyModel(home.path("b.gguf"), { seed: 2 });
    const { scoring } = await openScorer(model, { settings: DEFAULT_SETTINGS });
    expect(scoring).toMatchObject({
      method: "bounded",
      reason: expect.stringContaining("disagrees with Ollama"),
    });
  });
});

describeWith(["llama-server", "nginx"], "scoring behind a pool", () => {
  it("loses nothing when one llama-server is killed", async () => {
    const home = scratchCache();
    const path = await writeTinyModel(home.path("m.gguf"));
    const servers = await Promise.all([startLlamaServer(path), startLlamaServer(path)]);
    const host = `127.0.0.1:${await freePort()}`;
    const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
      (name) => `${name}_temp_path ${name};`,
    );
    home.write(
      "nginx.conf",
      `daemon off; master_process off; pid nginx.pid; events {}
      http {
        access_log off; ${temporary.join(" ")}
        upstream pool { ${servers.map(({ port }) => `server 127.0.0.1:${port};`).join(" ")} }
        server { listen ${host}; location / { proxy_pass http://pool; } }
      }`,
    );
    const nginx = spawn("nginx", ["-p", home.dir, "-c", "nginx.conf", "-e", "error.log"]);
    onTestFinished(() =>
      Promise.all([servers[0].stop(), servers[1].stop(), nginx.kill() && once(nginx, "exit")]),
    );
    await until(async () => (await fetch(`http://${host}/health`).catch(() => null))?.ok);

    const pairs = Array.from({ length: 40 }, (_, n) => ({ context: `Question ${n}:`, continuation: " yes" }));
    const reference = await readings((await open({ host: servers[0].url }, { cache: false })).scorer, pairs);
    const { scorer } = await open({ host }, { cache: false, concurrency: 4 });
    let done = 0;
    const outcomes = await scorer.loglikelihood(pairs, {
      onOutcome: () => ++done === 10 && servers[1].stop("SIGKILL"),
    });
    expect(outcomes.map(({ value }) => value?.logprob)).toEqual(
      reference.map(({ logprob }) => expect.closeTo(logprob, 1)),
    );
  });
});
