import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, it, onTestFinished } from "vitest";
import { connect } from "../../../src/models/connect.js";
import { generate } from "../../../src/models/generate.js";
import { takeInventory } from "../../../src/models/inventory.js";
import { DEFAULT_SETTINGS } from "../../../src/models/settings.js";
import { hashOfArguments } from "../../../src/models/switching/arguments.js";
import { renderJunit } from "../../../src/report/formats/junit.js";
import { loadAndWarm } from "../../../src/runner/warm.js";
import { openScorer } from "../../../src/scoring/open.js";
import { recorded } from "../../support/dialects.js";
import { standInServer } from "../../support/server.js";
import { standInLmStudio, standInSwap } from "../../support/switching-servers.js";

const QUESTION = { input: [{ role: "user", content: "?" }], settings: DEFAULT_SETTINGS };

async function open({ url }, model, backend) {
  const opened = await connect({ host: url, model, backend });
  onTestFinished(() => opened.close());
  return opened;
}

function standInVllm() {
  const vllm = recorded("vllm");
  const routes = { "/v1/models": () => vllm.models, "/version": () => vllm.version };
  const reply = () => ({ send: (response) => response.end(vllm.chat) });
  return standInServer({ kind: "openai-compatible", routes, reply });
}

/** Follows mlx_lm 0.32's source. `pieces` are the likeliest tokens, best first. */
function standInMlx(pieces = []) {
  const notFound = (_, response) => response.writeHead(404).end("Not Found");
  const top_logprobs = pieces.map((token, id) => ({ id, token, logprob: -1 - id })).reverse();
  const routes = {
    "/version": notFound,
    "/v1/models": () => ({ data: [{ id: "org/model", object: "model" }] }),
    "/v1/completions": (body, response) =>
      body.logprobs !== true || body.top_logprobs > 11
        ? response.writeHead(400).end('{"error":"logprobs must be of type bool"}')
        : { choices: [{ text: "Paris", logprobs: { content: [{ ...top_logprobs[0], top_logprobs }] } }] },
  };
  return standInServer({ kind: "openai-compatible", routes });
}

describe("detection", () => {
  const unowned = { "/v1/models": () => ({ data: [{ id: "smol" }] }) };
  it.each([
    ["ollama", () => standInServer(), ["smol:latest"]],
    ["llama-server", () => standInServer({ kind: "llama-server" }), ["smol.gguf"]],
    ["llama-swap", standInSwap, ["broken", "full", "small"]],
    ["lm-studio", standInLmStudio, ["full", "small"]],
    ["vllm", standInVllm, ["HuggingFaceTB/SmolLM2-135M-Instruct"]],
    ["mlx-lm", standInMlx, ["org/model"]],
    ["openai-compatible", () => standInServer({ kind: "openai-compatible", routes: unowned }), ["smol"]],
  ])("names %s and lists its models, loading none", async (kind, start, names) => {
    const { url, events = [] } = await start();
    for (const backend of [undefined, kind]) {
      const { server, models } = await takeInventory({ host: url, backend }, {});
      expect([server.kind, models.map(({ name }) => name), events]).toEqual([kind, names, []]);
    }
  });

  it("gives the sizes that a server shows", async () => {
    const sizeOn = async ({ url }) => (await takeInventory({ host: url }, {})).models[0].bytes;
    expect(await sizeOn(await standInServer())).toBe(recorded("ollama").tags.models[0].size);
    expect([await sizeOn(await standInLmStudio()), await sizeOn(await standInSwap())]).toEqual([
      2 ** 30,
      null,
    ]);
  });
});

describe("llama-swap", () => {
  it.each([
    ["other/far", undefined],
    ["far", undefined],
    ["any", undefined],
    ["other/far", "openai-compatible"],
    ["any", "openai-compatible"],
  ])("refuses %s, which can lead to a peer (backend %s)", async (name, backend) => {
    const server = await standInSwap();
    await expect(open(server, name, backend)).rejects.toThrow("could leave this machine");
    expect(server.requests.filter(({ body }) => body)).toEqual([]);
  });

  it("refuses a name that the active profile sends elsewhere, and no other", async () => {
    const profiles = { active: "cloud", profiles: [{ id: "cloud", pins: { full: "other/far" } }] };
    const server = await standInSwap({ routes: { "/api/profiles": () => profiles } });
    await expect(open(server, "full")).rejects.toThrow('active profile "cloud"');
    expect((await open(server, "quick")).identity).toMatchObject({ name: "quick", served: "small" });
  });

  it("says that a model did not start", async () => {
    const model = await open(await standInSwap(), "broken");
    await expect(model.load(DEFAULT_SETTINGS)).rejects.toThrow("llama-swap could not start broken");
  });

  it("does not load a model again to ask whether it was replaced", async () => {
    const server = await standInSwap();
    const model = await open(server, "full");
    await model.load(DEFAULT_SETTINGS);
    expect([await model.unload(), await model.isReplaced()]).toEqual([true, false]);
    expect(server.events).toEqual(["load full", "gone full"]);
  });

  it("through its OpenAI routes alone, does not take loading text for thinking", async () => {
    const { loading_stream, stream } = recorded("llama-swap");
    let isLoaded = false;
    const chat = (body, response) => {
      const wasLoaded = isLoaded;
      isLoaded = true;
      return body.stream ? response.end(wasLoaded ? stream : loading_stream) : {};
    };
    const server = await standInSwap({ routes: { "/v1/chat/completions": chat } });
    const model = await open(server, "full", "openai-compatible");
    expect((await generate(model, QUESTION)).reasoning).toContain("llama-swap");
    isLoaded = false;
    expect((await loadAndWarm(model, DEFAULT_SETTINGS, {}, {})).settings.think).toBe("off");
  });
});

it("two entries are one set-up only if their options differ in nothing that shapes answers", () => {
  const hash = (line) => hashOfArguments(line.split(" "));
  const plain = hash("llama-server -m a.gguf --port 1 --alias a -c 2048");
  expect(hash("llama-server -m b.gguf --port=2 --api-key secret -c 2048")).toBe(plain);
  expect(hash("llama-server -m a.gguf --port 1 --alias a -c 2048 -ctk q4_0")).not.toBe(plain);
});

describe("LM Studio", () => {
  it.each([
    [{}, 4096, 4096, ["load small"]],
    [{ small: 16384 }, 4096, 16384, ["load small"]],
    [{ small: 16384 }, 2048, 2048, ["load small", "gone small", "load small"]],
    [{}, 65536, 32768, ["load small"]],
  ])("with %o loaded and %i asked for, has a context of %i", async (preloaded, context, inForce, events) => {
    const server = await standInLmStudio(preloaded);
    const model = await open(server, "small");
    await model.load({ ...DEFAULT_SETTINGS, context });
    expect((await model.load({ ...DEFAULT_SETTINGS, context })).context).toBe(inForce);
    expect([server.events, model.identity.quantization]).toEqual([events, "Q4_K_M"]);
  });

  it("refuses an image only for a model without vision", async () => {
    const server = await standInLmStudio();
    const images = [{ media_type: "image/png", data: "AA==" }];
    const ask = async (name) =>
      generate(await open(server, name), { ...QUESTION, input: [{ role: "user", content: "?", images }] });
    await expect(ask("small")).rejects.toMatchObject({ fault: "unsupported:images" });
    expect((await ask("full")).answer).toBe("Paris");
  });
});

describe("vLLM", () => {
  it.each([undefined, "openai-compatible"])(
    "is read, and asked for a cold cache (backend %s)",
    async (backend) => {
      const server = await standInVllm();
      const model = await open(server, undefined, backend);
      const { answer } = await generate(model, { ...QUESTION, cold: true });
      expect(answer).toContain("Paris");
      expect(model.server).toMatchObject({
        kind: backend ?? "vllm",
        version: recorded("vllm").version.version,
      });
      expect(server.requests.findLast(({ body }) => body).body).toMatchObject({
        top_k: -1,
        cache_salt: expect.any(String),
      });
    },
  );
});

describe("mlx_lm", () => {
  it.each([
    ["Not Found", "mlx-lm"],
    ['{"detail":"Not Found"}', "openai-compatible"],
    ['{"error":"not found"}', "openai-compatible"],
  ])("is told from other servers without an owner by a 404 of %s", async (body, kind) => {
    const server = createServer(({ url }, response) => {
      if (url === "/v1/models") response.end('{"data":[{"id":"tiny"}]}');
      else response.writeHead(404).end(body);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    expect((await open({ url: `http://127.0.0.1:${server.address().port}` })).server.kind).toBe(kind);
  });

  it.each([[["ĠParis", "ĠZÃ¼rich", "Ċ"]], [["▁Paris", "▁Zürich", "<0x0A>"]]])(
    "is scored from the pieces %o",
    async (pieces) => {
      const scorer = await openScorer(await open(await standInMlx(pieces)), { settings: DEFAULT_SETTINGS });
      const asked = [" Paris", " Zürich", "\n"].map((continuation) => ({ context: "It is", continuation }));
      expect(scorer.scoring.method).toBe("bounded");
      expect((await scorer.loglikelihood(asked)).map(({ value }) => [value.logprob, value.exact])).toEqual([
        [-1, true],
        [-2, true],
        [-3, true],
      ]);
    },
  );

  it("gets a seed only where it decides something, since a seed stops batching", async () => {
    const server = await standInMlx();
    const model = await open(server);
    for (const temperature of [0, 1])
      await generate(model, { ...QUESTION, settings: { ...DEFAULT_SETTINGS, temperature } });
    expect(server.requests.filter(({ body }) => body).map(({ body }) => body.seed)).toEqual([undefined, 42]);
  });
});

it.each([
  [2048, 2048],
  [8192, 8192],
  [undefined, null],
])("generated answers on a server with a context of %s are scored in %s", async (max_model_len, context) => {
  const routes = { "/v1/models": () => ({ data: [{ id: "smol", max_model_len }] }) };
  const model = await open(await standInServer({ kind: "openai-compatible", routes }));
  const scorer = await openScorer(model, { settings: DEFAULT_SETTINGS, method: "generated" });
  expect(await scorer.context()).toBe(context);
});

it("JUnit holds a reason inside its element too, which is all that GitLab shows", () => {
  const tests = ["failure", "error", "passed"].map((outcome) => ({
    suite: "s",
    name: outcome,
    outcome,
    message: "a <b> ]]> c",
  }));
  const xml = renderJunit({ title: "t", tests });
  for (const element of ["failure", "error"])
    expect(xml).toMatch(new RegExp(`<${element} message="a &lt;b[^"]*">\\s*(<!\\[CDATA\\[)?a (<|&lt;)b`));
  expect(xml).toMatch(/name="passed"\/>/);
});
