import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { afterEach, describe, expect, test, vi } from "vitest";
import { Checker } from "../../src/checks/checker.js";
import { resolveSubject } from "../../src/config/subject.js";
import { openFlagTables } from "../../src/machine/flags/tables.js";
import { withModel } from "../../src/models/connect.js";
import { threadCount } from "../../src/models/embedded/install.js";
import { weightsFacts } from "../../src/models/embedded/weights-file.js";
import { hubWeights } from "../../src/models/hub/weights.js";
import { DEFAULT_SETTINGS } from "../../src/models/settings.js";
import { Runner } from "../../src/runner/runner.js";
import { openScorer } from "../../src/scoring/open.js";
import { project } from "../support/cli.js";
import { recorded } from "../support/dialects.js";
import { useHub } from "../support/hub.js";
import { describeWith, ROOT } from "../support/needs.js";
import { raw } from "../support/scripted-run.js";
import { standInServer } from "../support/server.js";
import { standInSwap } from "../support/switching-servers.js";
import { tinyRepository, writeTinyModel } from "../support/tiny-model.js";

afterEach(() => vi.unstubAllEnvs());

const CASE = { id: "a", job: "a", critical: true, prompt: "Capital?", must_include: ["Paris"] };
const KIND = { kind: "openai-compatible" };
const refusing = (status, error) => raw(JSON.stringify({ error }), status);
const always = (reply) => ({ reply, greet: reply });

/** All that the user is told of a failure, or null if the work succeeds. */
const complaintOf = (work) =>
  work.then(
    (result) => result?.error ?? null,
    (error) => `${error.message} ${error.remedy}`,
  );

/** Runs one case with what the options of `run` would give. */
async function ask(choices) {
  const { target, settings, process } = resolveSubject({ model: "smol", ...choices }, {});
  return withModel(target, {}, async (model) => {
    const runner = new Runner(model, { settings, process, checker: new Checker(new Map()) });
    await runner.startPass();
    const result = await runner.attempt(CASE, 1);
    return { error: result.status === "pass" ? null : (result.error ?? result.status) };
  });
}

async function needingKey(header) {
  const reply = () =>
    server.requests.at(-1).headers.authorization === header ? "Paris" : refusing(401, "No");
  const server = await standInServer({ ...KIND, ...always(reply) });
  return server;
}

/** A model that was trained for 8,192 tokens, asked a prompt of this many. */
function withPromptOf(tokens) {
  let context;
  const load = ({ options }) => {
    context = options && Math.min(options.num_ctx, 8192);
    return {};
  };
  const running = () => ({ models: context ? [{ name: "smol:latest", context_length: context }] : [] });
  const reply = () =>
    context > tokens ? "Paris" : refusing(400, "the input length exceeds the context length");
  return standInServer({ reply, routes: { "/api/generate": load, "/api/ps": running } });
}

/** Each row is a server, the choices that fail on it, the remedy, and the choices that follow the remedy. */
const ON_SERVERS = {
  "a password that is not escaped": [
    () => needingKey(`Basic ${btoa("me:12/34#")}`),
    ({ url }) => ({ host: url.replace("//", "//me:12/34#@") }),
    /write \/ as (%2F).* # as (%23)/,
    ({ url }, slash, hash) => ({ host: url.replace("//", `//me:12${slash}34${hash}@`) }),
  ],
  "an address in the model's place": [
    () => needingKey(`Basic ${btoa("me:pw")}`),
    ({ url }) => ({ model: url.replace("//", "//me:pw@") }),
    /^An address with a password was given as the model. Give it as --host.$/,
    ({ url }) => ({ host: url.replace("//", "//me:pw@") }),
  ],
  "https for a plain server": [
    standInServer,
    ({ url }) => ({ host: url.replace("http", "https") }),
    /write http:\/\/ in --host/,
    () => ({}),
  ],
  "a path that the server lacks": [
    standInServer,
    ({ url }) => ({ host: `${url}/ollama` }),
    /Give --host the address that the routes start from: (\S+)/,
    (_, host) => ({ host }),
  ],
  "another backend": [standInServer, () => ({ backend: "llama-server" }), /Leave out --backend/, () => ({})],
  "an unknown model": [
    standInServer,
    () => ({ model: "big" }),
    /It has: (\S+)\. Name one of these/,
    (_, model) => ({ model }),
  ],
  "no key": [
    () => needingKey("Bearer k3y"),
    () => ({}),
    /Put the server's API key in (\w+)/,
    (_, variable) => vi.stubEnv(variable, "k3y") && {},
  ],
  "a key in another variable": [
    () => vi.stubEnv("MY_KEY", "k3y") && needingKey("Bearer k3y"),
    () => ({}),
    /name its variable with --api-key-env/,
    () => ({ apiKeyEnv: "MY_KEY" }),
  ],
  "a field that the server refuses": [
    () => {
      const reply = ({ body }) => ("top_k" in body || "min_p" in body ? refusing(400, "top_k?") : "Paris");
      return standInServer({ ...KIND, ...always(reply) });
    },
    () => ({}),
    /--omit (\S+)$/,
    (_, fields) => ({ settings: { omit: fields.split(",") } }),
  ],
  "a server that is slow to say what it is": [
    () => standInServer({ routes: { "/api/version": () => sleep(300, recorded("ollama").version) } }),
    () => ({ stallSeconds: 0.01 }),
    /nothing for 0.01 seconds.* raise --stall-timeout/,
    () => ({ stallSeconds: 100 }),
  ],
  "a server that is still loading": [
    () => {
      let refusals = 2;
      const loading = (_, response) => refusals-- > 0 && refusing(503, "Loading model").send(response);
      return standInServer({ kind: "llama-server", routes: { "/api/version": loading } });
    },
    () => ({ stallSeconds: 0.4 }),
    /raise --stall-timeout/,
    () => ({ stallSeconds: 100 }),
  ],
  "a prompt that is too long": [
    () => withPromptOf(5000),
    () => ({}),
    /context of 4096 tokens. Raise it with --context/,
    () => ({ settings: { context: 8192 } }),
  ],
  "a turn's token in the answer": [
    () => standInServer({ reply: () => "Paris<|im_end|>" }),
    () => ({}),
    /holds (\S+), .* make that token a stop string/,
    (_, token) => ({ settings: { stop: [token] } }),
  ],
  "a peer of llama-swap": [
    standInSwap,
    () => ({ model: "far" }),
    /Name a model that llama-swap starts itself/,
    () => ({ model: "full" }),
  ],
};

test.each(Object.entries(ON_SERVERS))(
  "the remedy for %s works",
  async (_name, [start, wrong, remedy, mend]) => {
    const server = await start();
    const complaint = await complaintOf(ask({ host: server.url, ...wrong(server) }));
    expect(complaint).toMatch(remedy);
    const mended = mend(server, ...remedy.exec(complaint).slice(1));
    expect(await complaintOf(ask({ host: server.url, ...mended }))).toBe(null);
  },
);

test("a larger --context is not offered where the model has no more", async () => {
  const { url } = await withPromptOf(9000);
  const { error } = await ask({ host: url, settings: { context: 16_384 } });
  expect(error).toContain("context of 8192 tokens. That is the most that this model takes");
});

test("the remedy for a scoring method that cannot be had works", async () => {
  const { url } = await standInServer(KIND);
  const open = (method) =>
    complaintOf(
      withModel({ host: url }, {}, (model) => openScorer(model, { settings: DEFAULT_SETTINGS, method })),
    );
  expect([await open("exact"), await open(undefined)]).toEqual([
    expect.stringContaining("Leave out --scoring"),
    null,
  ]);
});

test("the remedy for a wrong SWAPGATE_THREADS works", () => {
  vi.stubEnv("SWAPGATE_THREADS", "many");
  expect(() => threadCount(undefined)).toThrow("SWAPGATE_THREADS must be a whole number");
  vi.stubEnv("SWAPGATE_THREADS", undefined);
  expect([threadCount(undefined), threadCount(2)]).toEqual([undefined, 2]);
});

describe("on the hub", () => {
  const REPOS = {
    "org/two": { "a-Q5_0.gguf": "a", "b-Q5_0.gguf": "b" },
    "org/gated": { "g-Q8_0.gguf": "gated" },
    "org/plain": tinyRepository(),
  };
  const gate = ({ url, headers }, response) =>
    url.includes("gated") &&
    !headers.authorization &&
    response.writeHead(401, { "x-error-code": "GatedRepo" }).end();
  const setting = (value) => (reference, variable) => vi.stubEnv(variable, value) && reference;

  test.each([
    [
      "several models",
      "org/two",
      {},
      /Write (\S+) followed by one of (\S+),/,
      (_, start, label) => start + label,
    ],
    [
      "a missing quantization",
      "org/two:Q2_K",
      {},
      /Write (\S+) .* (\S+)\.$/,
      (_, start, label) => start + label,
    ],
    [
      "a type that is not made",
      "org/plain:Q4_0",
      {},
      /Leave out "(.*)"/,
      (name, type) => name.replace(type, ""),
    ],
    ["a gated model", "org/gated", {}, /set (HF_TOKEN)/, setting("hf_abc")],
    [
      "working offline",
      "org/plain",
      { HF_HUB_OFFLINE: "1" },
      /(HF_HUB_OFFLINE) is set. Unset/,
      setting(undefined),
    ],
    [
      "a mangled token",
      "org/gated",
      { HF_TOKEN: "hf_a\nbc" },
      /^(HF_TOKEN) .* Copy it again/,
      setting("hf_abc"),
    ],
  ])("the remedy for %s works", async (_name, reference, env, remedy, mend) => {
    await useHub(REPOS, gate);
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    const complaint = await complaintOf(hubWeights(reference, {}));
    expect(complaint).toMatch(remedy);
    expect(await complaintOf(hubWeights(mend(reference, ...remedy.exec(complaint).slice(1)), {}))).toBe(null);
  });

  test.each(["org/plain", "org/gguf"])("the remedy for a damaged copy of %s works", async (name) => {
    const whole = readFileSync(await writeTinyModel(project().path("m.gguf")));
    await useHub({ ...REPOS, "org/gguf": { "m-F16.gguf": whole } });
    const open = async () => complaintOf(weightsFacts(await hubWeights(name, {}), {}));
    writeFileSync(await hubWeights(name, {}), "junk", { flag: "r+" });
    rmSync(/Delete (.*), and run/.exec(await open())[1]);
    expect(await open()).toBe(null);
  });
});

test("an error that a program logs whole holds no key", async () => {
  const { url } = await standInServer({ ...KIND, ...always(() => refusing(401, "s3cret has expired")) });
  vi.stubEnv("LLM_API_KEY", "s3cret");
  const logged = inspect(await ask({ host: url }).catch((error) => error));
  expect([logged.includes("*** has expired"), logged.includes("s3cret")]).toEqual([true, false]);
});

test("a folder in MANPATH that cannot be read is passed over", () => {
  const { path } = project({ "odd/man1": "not a folder", "man/man1/pack.1": ".TP\n.B \\-q\nQuiet.\n" });
  vi.stubEnv("SWAPGATE_CACHE", path("cache"));
  vi.stubEnv("MANPATH", `${path("odd")}:${path("man")}`);
  expect(openFlagTables().get("pack").flags).toEqual({ "-q": "none" });
});

describeWith(["lm-eval"], "the harness's adapter", () => {
  test("turns each kind of argument into the command's option", () => {
    // The harness itself takes seconds to import, and has no part in this.
    const script = `
import sys, unittest.mock
for name in ("", ".models", ".api", ".api.instance", ".api.model", ".api.registry"):
    sys.modules["lm_eval" + name] = unittest.mock.MagicMock(LM=object)
from swapgate_lm_eval import _flags
print(*_flags(dict(cache=False, think=True, start=True, api_key_env="K", trust_remote_code=False, seed=0)))
print(*_flags(dict(cache=True, think=False, start=False, host=None)))`;
    const { stdout, stderr } = spawnSync("python3", ["-B", "-c", script], {
      cwd: `${ROOT}/python`,
      encoding: "utf8",
    });
    expect(stdout + stderr).toBe("--no-cache --think=on --start --api-key-env=K --seed=0\n--think=off\n");
  });
});
