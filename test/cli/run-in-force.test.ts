// What was asked is what was in force, and a time depends on nothing but its case.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:https";
import { describe, expect, onTestFinished, test } from "vitest";
import { project } from "../support/cli.js";
import { recorded } from "../support/dialects.js";
import { findProgram } from "../support/needs.js";
import { errs, expectRows, fails, PASS, raw, scriptedRun } from "../support/scripted-run.js";
import { standInServer } from "../support/server.js";

const CASE = { id: "a", prompt: "Capital?", must_include: "Paris" };
const twice = (fields) => ["a", "b"].map((id) => ({ ...CASE, id, prompt: id, ...fields }));
const statuses = ({ results }) => results.map(({ status }) => status);
const lastTurns = ({ chats }) => chats.map(({ messages }) => messages.at(-1).content);
const SILENT = { send: () => {} };

describe("waiting", () => {
  test("a busy server is waited for as it asks, within a bound, and the wait is not the case's", async () => {
    const busy = (status, seconds) => raw("{}", status, { "retry-after": seconds });
    const tries = [busy(429, "1"), busy(503, "0"), busy(429, "0"), "Oslo"];
    const start = performance.now();
    const { results } = await expectRows([
      ["waited for", () => tries.shift(), { ...PASS, retried: true }],
      ["too long", busy(429, "3600"), errs(/Try again in 3600 s/)],
    ]);
    expect(performance.now() - start - results[0].elapsed_ms).toBeGreaterThan(1500);
  });

  test("a timeout without a token is the model's only while the server answers a tiny prompt", async () => {
    const cases = twice({ limit_ms: 300 }).with(0, CASE);
    const reply = ({ count }) => (count === 1 ? "Paris" : SILENT);
    const args = ["--require", "general", "--stall-timeout", "2"];
    const [hung, slow] = await Promise.all([
      scriptedRun(cases, { reply, greet: ({ count }) => (count === 0 ? "Hi" : SILENT) }, args),
      scriptedRun(cases, { reply }, args),
    ]);
    expect([hung.code, hung.results[1]]).toMatchObject([3, errs(/tiny prompt/)]);
    expect([slow.code, slow.results[1]]).toMatchObject([1, fails("timeout")]);
  });
});

describe("the prompt cache", () => {
  const system = "You answer the questions of travellers, briefly, and you never guess at anything.";
  const cases = [...twice({ system }), { ...CASE, id: "c", prompt: "c" }];

  test("cold: no case follows one that began the same way", async () => {
    const old = await scriptedRun(cases, { kind: "ollama" });
    expect([lastTurns(old), old.server.loads.length]).toEqual([["Hello.", "a", "Hello.", "b", "c"], 1]);
    expect(old.chats[2].messages).toHaveLength(1);
    expect(old.header).toMatchObject({ timing: "cold", prompt_cache: "reloaded" });
    // This version would bring the earlier prompt back from memory.
    const routes = { "/api/version": () => ({ version: "0.33.0" }) };
    expect((await scriptedRun(cases, { kind: "ollama", routes })).server.loads).toHaveLength(2);
  });

  test("warm: every case follows its own system prompt, and the record cannot be resumed cold", async () => {
    const run = await scriptedRun(cases, { kind: "llama-server" }, ["--prompt-cache", "warm"]);
    expect(run.chats.slice(1).map(({ messages, cache_prompt }) => [messages.length, cache_prompt])).toEqual([
      ...Array(4).fill([2, true]),
      [1, true],
    ]);
    expect(lastTurns(run).slice(1)).toEqual(["Hello.", "a", "Hello.", "b", "c"]);
    expect(run.header).toMatchObject({ timing: "warm", prompt_cache: "warm" });
    expect((await run.folder.run(["run", "--resume", "r.jsonl"])).code).toBe(0);
    const cold = await run.folder.run(["run", "--resume", "r.jsonl", "--prompt-cache", "cold"]);
    expect([cold.code, cold.stderr]).toEqual([2, expect.stringContaining("way of timing changed")]);
  });
});

test("--concurrency runs cases together, and their times neither break nor clear a limit", async () => {
  const waiting = [];
  const reply = () =>
    new Promise((resolve) => {
      if (waiting.push(resolve) % 2 === 0)
        for (const answer of waiting) answer({ text: "Paris", delayMs: 5 });
    });
  const cases = [
    ...twice({ job: "free" }),
    ...twice({ job: "limited", limit_ms: 1 }).map((each) => ({ ...each, id: `${each.id}2` })),
  ];
  const { json, header, results } = await scriptedRun(cases, { reply }, ["--concurrency", "2", "--json"]);
  expect(header).toMatchObject({ timing: "concurrent", concurrency: 2 });
  expect(results.map(({ concurrency }) => concurrency)).toEqual([2, 2, 2, 2]);
  expect(json()).toMatchObject({ failed: 0, usable_for: ["free"], undecided_for: ["limited"] });
});

test.skipIf(process.platform === "win32")(
  "a model on the CPU spills only where there is a card",
  async () => {
    const tools = project({
      "nvidia-smi": '#!/bin/sh\ncase "$1" in --query-gpu*) echo "8192, 8000, Card";; esac\n',
    });
    chmodSync(tools.path("nvidia-smi"), 0o755);
    const cases = [{ ...CASE, severity: { spill: "fail" } }];
    const withCard = await scriptedRun(cases, { kind: "ollama" }, [], { PATH: tools.dir });
    const without = await scriptedRun(cases, { kind: "ollama" }, [], { PATH: project().dir });
    expect([...withCard.results, ...without.results]).toMatchObject([fails("spill"), PASS]);
  },
);

describe("thinking", () => {
  const reply = () => ({ reasoning: "France.", text: "Paris" });

  test("is judged from the cases too", async () => {
    const off = await scriptedRun([CASE], { reply }, ["--think", "off"]);
    expect(off.stderr).toContain("Thinking was set off, but with this model it is on");
    expect(off.stdout).toContain("thinking on");
    expect(off.chats[1]).toMatchObject({
      reasoning_effort: "none",
      presence_penalty: 0,
      frequency_penalty: 0,
    });
    expect((await scriptedRun([CASE], { reply }, ["--think", "on"])).stderr).not.toContain(
      "Thinking was set",
    );
  });

  test("has levels, which are sent and recorded", async () => {
    const routes = {
      "/api/show": () => ({ ...recorded("ollama").show, capabilities: ["completion", "thinking"] }),
    };
    const ollama = await scriptedRun([CASE], { kind: "ollama", reply, routes }, ["--think", "low"]);
    const other = await scriptedRun([CASE], {}, ["--think", "high"]);
    expect([ollama.chats[1].think, other.chats[1].reasoning_effort]).toEqual(["low", "high"]);
    expect([ollama.header.settings.think, other.header.settings.think]).toEqual(["low", "high"]);
    expect([ollama.stderr, other.stderr].map((text) => text.includes("no reply held any reasoning"))).toEqual(
      [false, true],
    );
  });

  test("is still switched on a server that refuses reasoning_effort", async () => {
    const strict = ({ body }) =>
      body.reasoning_effort ? raw('{"error":"bad reasoning_effort"}', 400) : "Paris";
    const run = await scriptedRun([CASE], { reply: strict, greet: strict }, ["--think", "off"]);
    expect(statuses(run)).toEqual(["pass"]);
    expect(run.chats.at(-1).chat_template_kwargs).toEqual({ enable_thinking: false, thinking: false });
    expect((await scriptedRun([CASE], { reply: strict, greet: strict }, ["--think", "low"])).code).toBe(3);
  });
});

test("fields that a server refuses can be left out as its error says, and the record shows it", async () => {
  const strict = ({ body }) =>
    ["top_k", "min_p", "repeat_penalty", "repetition_penalty"].some((field) => field in body)
      ? raw('{"detail":"Extra inputs are not permitted"}', 422)
      : "Paris";
  const refused = await scriptedRun([CASE], { reply: strict, greet: strict });
  expect(refused.code).toBe(3);
  const run = await scriptedRun(
    [CASE],
    { reply: strict, greet: strict },
    /--omit \S+/.exec(refused.stderr)[0].split(" "),
  );
  expect(statuses(run)).toEqual(["pass"]);
  expect(run.header.settings.omit).toEqual(["top_k", "min_p", "repeat_penalty", "repetition_penalty"]);
});

test("each attempt has its own seed above temperature 0, and only there", async () => {
  const cases = twice().with(1, { ...CASE, id: "b", prompt: "b", settings: { temperature: 0.8 } });
  const { chats } = await scriptedRun(cases, {}, ["--repeat", "3"]);
  const seeds = (prompt) =>
    chats.filter(({ messages }) => messages[0].content === prompt).map(({ seed }) => seed);
  expect([seeds("a"), seeds("b")]).toEqual([
    [42, 42, 42],
    [42, 43, 44],
  ]);
});

test("an MLX model's answer that breaks its schema is an error, where a GGUF model's is a failure", async () => {
  const checks = { response_format: "schema", json_schema: { required: ["city"] } };
  const routes = {
    "/api/show": () => ({
      ...recorded("ollama").show,
      modelfile: "FROM smol\n",
      details: { format: "safetensors" },
    }),
  };
  const rows = [
    ["kept", '{"city":1}', PASS, checks],
    ["broken", "{}", errs(/did not apply response_format/), checks],
  ];
  expect((await expectRows(rows, { kind: "ollama", routes })).stderr).toContain("may ignore response_format");
  await expectRows([["broken", "{}", fails("missing_key:city"), checks]], { kind: "ollama" });
});

describe("reaching the server", () => {
  const ask = (host, env) =>
    project({ "cases/a.jsonl": [CASE] }).run(["run", "--host", host, "-m", "smol"], env);

  test("a route's own address works, and one that cannot names the path and the address to give", async () => {
    const other = await standInServer({
      kind: "openai-compatible",
      routes: { "/v3/models": () => ({ data: [{ id: "smol" }] }) },
    });
    expect((await ask(`${other.url}/v3/chat/completions`)).code).toBe(0);
    expect(other.requests.map(({ path }) => path)).toContain("/v3/chat/completions");
    const ollama = await standInServer();
    expect((await ask(`${ollama.url}/api`)).stderr).toContain(
      `nothing at ${ollama.url}/api/v1/models. Give --host the address that the routes start from: ${ollama.url} `,
    );
    expect((await ask(ollama.url.replace("http", "https"))).stderr).toMatch(
      /TLS handshake failed.*\n.*http:\/\//,
    );
  });

  test.skipIf(!findProgram("openssl"))(
    "a self-signed certificate is named, with a way to trust it that works",
    async () => {
      const { path, read } = project();
      const subject = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1";
      const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes ${subject}`.split(" ");
      execFileSync("openssl", [...args, "-keyout", path("key"), "-out", path("cert")], { stdio: "ignore" });
      const server = createServer({ key: read("key"), cert: read("cert") }, (_, response) =>
        response.writeHead(401).end(),
      );
      await once(server.listen(0, "127.0.0.1"), "listening");
      onTestFinished(() => server.close());
      const host = `https://127.0.0.1:${server.address().port}`;
      expect((await ask(host)).stderr).toMatch(/self-signed.*\n.*NODE_EXTRA_CA_CERTS/);
      expect((await ask(host, { NODE_EXTRA_CA_CERTS: path("cert") })).stderr).toMatch(
        /401.*\nPut the server's API key/,
      );
    },
  );

  test("a key that was refused is said to be, and is masked however the server escapes it", async () => {
    const quoted = "sk-ab%2Bcd%2fef%3D%3D sk-ab+cd&#x2F;ef== sk-ab+cd\\/ef== sk-other";
    const reply = () => raw(`bad key ${quoted}`, 401);
    const { results, folder, stdout, stderr } = await scriptedRun([CASE], { reply }, [], {
      LLM_API_KEY: "sk-ab+cd/ef==",
    });
    expect(results[0].error).toMatch(/bad key \*\*\* \*\*\* \*\*\* sk-other.*was sent, and refused/);
    expect(folder.read("r.jsonl") + stdout + stderr).not.toContain("sk-ab");
  });
});
