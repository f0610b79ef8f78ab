import { existsSync, readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { project } from "../support/cli.js";
import { SERVER_KINDS, standInServer } from "../support/server.js";

const CASES = [
  { id: "capital", prompt: "Capital of France?", must_include: "Paris" },
  { id: "total", kind: "extract", prompt: "Total as JSON", json_schema: { required: ["total"] } },
  { id: "gist", kind: "summary", prompt: "Summarize", max_words: 1 },
];
const ANSWERS = {
  "Capital of France?": "Paris",
  "Total as JSON": '{"sum": 3}',
  Summarize: "It rained all day",
};
const byPrompt = ({ prompt }) => ({ text: ANSWERS[prompt], tokenMs: 5 });

async function run(cases, serverOptions, args = [], files = {}) {
  const server = await standInServer(serverOptions);
  const folder = project({ "cases/a.jsonl": cases, ...files });
  const outcome = await folder.run(["run", ...server.args, "--out", "r.jsonl", ...args]);
  const lines = existsSync(folder.path("r.jsonl")) ? folder.lines("r.jsonl") : [];
  const results = lines.filter(({ type }) => type === "result");
  const sent = server.requests.filter(({ body }) => body?.messages && body.messages[0].content !== "Hello.");
  return { ...outcome, server, folder, lines, header: lines[0], results, sent: sent.map(({ body }) => body) };
}

describe.each(SERVER_KINDS)("run against %s", (kind) => {
  test("gives each job its verdict, in one JSON object that is also the record's last line", async () => {
    const { code, json, lines, header, results } = await run(CASES, { kind, reply: byPrompt }, ["--json"]);
    expect(code).toBe(0);
    expect(json()).toMatchObject({
      model: "smol",
      passed: 1,
      warnings: 1,
      failed: 1,
      errors: 0,
      usable_for: ["general", "summaries"],
      blocked_for: ["extraction"],
      undecided_for: [],
    });
    expect(lines.at(-1)).toEqual({ type: "summary", ...json() });
    expect(header).toMatchObject({ type: "run", format: 1, command: "run", server: { kind } });
    expect(header.prompt_cache).toBe(
      { ollama: "reloaded", "llama-server": "switched_off" }[kind] ?? "not_cleared",
    );
    expect(results.map(({ failures, warnings }) => [...failures, ...warnings])).toEqual([
      [],
      ["missing_key:total"],
      ["verbose"],
    ]);
  });

  test("an answer is whole at its final message, even if the connection stays open", async () => {
    const reply = () => ({ text: "Paris", send: (response, pieces) => response.write(pieces.join("")) });
    expect((await run([{ ...CASES[0], limit_ms: 5000 }], { kind, reply })).results).toMatchObject([
      { status: "pass" },
    ]);
  });

  test("keeps reasoning apart and takes token counts from the server", async () => {
    const cases = ["field", "tags", "closing"].map((id) => ({ id, prompt: id, equals: "Paris" }));
    const replies = {
      field: { reasoning: "Not Rome", text: "Paris", tokens: 77 },
      tags: { text: "<think> Not Rome </think> Paris", tokens: 77 },
      closing: { text: "Not Rome</think>Paris", tokens: 77 },
    };
    const { results } = await run(cases, {
      kind,
      reply: ({ prompt }) => ({ ...replies[prompt], tokenMs: 30 }),
    });
    expect(results).toHaveLength(3);
    for (const result of results) {
      expect(result).toMatchObject({
        status: "pass",
        output: "Paris",
        reasoning: "Not Rome",
        output_tokens: 77,
      });
      expect(result.first_answer_ms).toBeGreaterThanOrEqual(result.ttft_ms);
    }
  });

  test("sends system, turns, settings, constrained output and tools, and judges the call", async () => {
    const tool = {
      name: "restart",
      parameters: { required: ["unit"], properties: { unit: { type: "string" } } },
    };
    const messages = [
      { role: "user", content: "Hi" },
      { role: "assistant", content: "Yes?" },
    ];
    const cases = [
      {
        id: "a",
        system: "Be brief",
        messages,
        prompt: " {{x}} ",
        settings: { temperature: 0.5 },
        response_format: "schema",
        json_schema: { required: ["a"] },
      },
      {
        id: "b",
        prompt: "Restart nginx",
        tools: [tool],
        expect_call: { name: "restart", arguments: { unit: "nginx" } },
      },
    ];
    const reply = ({ body }) =>
      body.tools ? { calls: [{ name: "restart", arguments: { unit: "nginx" } }] } : '{"a":1}';
    const { results, sent } = await run(cases, { kind, reply });
    expect(results.map(({ status }) => status)).toEqual(["pass", "pass"]);
    expect(sent[0].messages).toEqual([
      { role: "system", content: "Be brief" },
      ...messages,
      { role: "user", content: " {{x}} " },
    ]);
    expect(sent[0].options ?? sent[0]).toMatchObject({
      temperature: 0.5,
      seed: 42,
      top_p: 1,
      repeat_penalty: 1,
    });
    expect(sent[0].format ?? sent[0].response_format.json_schema.schema).toEqual({
      type: "object",
      required: ["a"],
    });
    expect(sent[1].tools).toEqual([{ type: "function", function: tool }]);
  });
});

test("the text report names each failure, and holds no escape sequence when piped", async () => {
  const reply = (request) => (request.prompt === "Total as JSON" ? "\u001b[2Jno json" : byPrompt(request));
  const { stdout } = await run(CASES, { reply });
  expect(stdout).toMatch(/extraction +✗ blocked +0\/1 +1 critical case failed: total/);
  expect(stdout).toMatch(/✗ total \(extraction, critical\)\n +invalid_json.*\n +> \\x1b\[2Jno json/);
  expect(stdout).not.toContain("\u001b");
});

test("--require makes the run a gate, and refuses a job that has no cases", async () => {
  const exit = async (job) => (await run(CASES, { reply: byPrompt }, ["--require", job])).code;
  expect([await exit("general"), await exit("general,extraction"), await exit("extractoin")]).toEqual([
    0, 1, 2,
  ]);
});

test("--only selects by id or job", async () => {
  const { server } = await run(CASES, { reply: byPrompt }, ["--only", "capital", "summaries"]);
  expect(server.prompts).toEqual(["Capital of France?", "Summarize"]);
});

test("--repeat reloads before each pass, keeps the worst status and marks mixed outcomes", async () => {
  const reply = ({ count }) => (count === 2 ? "Rome" : "Paris");
  const { json, server, results } = await run([CASES[0]], { reply }, ["--repeat", "3", "--json"]);
  expect(results.map(({ attempt, status }) => `${attempt} ${status}`)).toEqual([
    "1 pass",
    "2 fail",
    "3 pass",
  ]);
  expect(json()).toMatchObject({ passed: 0, failed: 1, flaky: ["capital"], blocked_for: ["general"] });
  expect(server.loads).toHaveLength(3);
});

test("a late answer is correct but slow; one at twice the limit is abandoned", async () => {
  const cases = [
    { id: "late", job: "a", prompt: "late", limit_ms: 1500, must_include: "Paris" },
    {
      id: "never",
      job: "b",
      prompt: "never",
      limit_ms: 100,
      must_include: "Paris",
      severity: { timeout: "warn" },
    },
  ];
  const stall = (response, [first]) => response.write(first);
  const reply = ({ prompt }) =>
    prompt === "late" ? { text: "Paris", delayMs: 1510 } : { text: "Paris", send: stall };
  const { results, stdout } = await run(cases, { reply });
  expect(results).toMatchObject([
    { failures: ["timeout"], finish_reason: "stop" },
    { failures: ["timeout"], finish_reason: "abandoned", output_tokens: null, tokens_per_second: null },
  ]);
  expect(stdout).toMatch(/^a +✗ blocked: correct but slow/m);
  expect(stdout).toMatch(/^b +✗ blocked {2}/m);
});

test("running out of tokens is the model's failure only under a limit that the user set, or while answering", async () => {
  const cases = [
    { id: "default", prompt: "think" },
    { id: "chosen", prompt: "think", settings: { max_tokens: 1024 } },
    { id: "answering", prompt: "talk" },
    { id: "context", prompt: "full" },
  ];
  const replies = {
    think: { reasoning: "Hmm", tokens: 1024 },
    talk: { text: "So", tokens: 1024 },
    full: { text: "So", tokens: 9 },
  };
  const { results, code } = await run(cases, {
    reply: ({ prompt }) => ({ ...replies[prompt], finish: "length" }),
  });
  expect(results.map(({ status }) => status)).toEqual(["error", "fail", "fail", "error"]);
  expect(results[0].error).toMatch(/1,024 output tokens.*--think off/);
  expect(results[3].error).toMatch(/context/);
  expect(code).toBe(3);
});

test("a rate is never made from a reply that came in one piece", async () => {
  const reply = () => ({ text: "Paris", tokens: 50, delayMs: 20 });
  const { json } = await run([CASES[0]], { reply }, ["--json"]);
  expect(json()).toMatchObject({
    median_tokens_per_second: null,
    notes: { median_tokens_per_second: expect.any(String) },
  });
});

test("a request that the server spent reloading is measured again", async () => {
  const { results, stderr } = await run([CASES[0]], {
    reply: ({ count }) => ({ text: "Paris", loadMs: count === 1 ? 1500 : 1 }),
  });
  expect(results).toMatchObject([{ status: "pass", retried: true }]);
  expect(stderr).toContain("load the model again");
});

test("thinking is switched as asked, and the mode in force is recorded", async () => {
  const off = await run([CASES[0]], { kind: "llama-server" }, ["--think", "off"]);
  expect(off.sent[0]).toMatchObject({
    chat_template_kwargs: { enable_thinking: false },
    cache_prompt: false,
  });
  const on = await run([CASES[0]], {}, ["--think", "on"]);
  expect(on.header.settings.think).toBe("off");
  expect(on.stderr).toContain("Thinking was set on, but with this model it is off");
});

test("stop strings add to an Ollama model's own", async () => {
  const { sent } = await run([CASES[0]], {}, ["--stop", "END"]);
  expect(sent[0]).toMatchObject({
    truncate: false,
    shift: false,
    options: { stop: ["<|im_start|>", "<|im_end|>", "END"] },
  });
});

test("non-critical cases block only when two fail and too few pass", async () => {
  const job = (name, failing, total) =>
    Array.from({ length: total }, (_, index) => ({
      id: `${name}${index}`,
      job: name,
      critical: false,
      prompt: "?",
      must_include: index < failing ? "Rome" : "Paris",
    }));
  const cases = [...job("one", 1, 2), ...job("edge", 2, 10), ...job("under", 2, 9), ...job("lenient", 2, 4)];
  const { json } = await run(cases, {}, ["--json"], {
    "swapgate.yaml": "jobs: { lenient: { min_pass_rate: 0.5 } }",
  });
  expect(json()).toMatchObject({ usable_for: ["one", "edge", "lenient"], blocked_for: ["under"] });
});

test("flags override the environment, which overrides swapgate.yaml, whose entries keep their own host", async () => {
  const [flag, env, file, entry] = await Promise.all([1, 2, 3, 4].map(() => standInServer()));
  const folder = project({
    "cases/a.jsonl": [CASES[0]],
    "swapgate.yaml": `host: ${file.url}\nsettings: { seed: 7 }\nmodels:\n  daily: { model: smol, host: "${entry.url}", settings: { top_p: 0.5 } }`,
  });
  await folder.run(["run", ...flag.args], { OLLAMA_HOST: env.url });
  await folder.run(["run", "-m", "smol"], { OLLAMA_HOST: `0.0.0.0:${env.port}` });
  await folder.run(["run", "-m", "smol"]);
  const named = await folder.run(["run", "-m", "daily", "--seed", "9", "--json"], { LLM_HOST: env.url });
  expect([flag, env, file, entry].map(({ prompts }) => prompts.length)).toEqual([1, 1, 1, 1]);
  expect(named.json().model).toBe("daily");
  expect(folder.lines(named.json().record)[0].settings).toMatchObject({ seed: 9, top_p: 0.5 });
  expect(readdirSync(folder.path("runs"))).toHaveLength(4);
});

test("a tuned run changes the requests, keeps the cases' hashes, and says that it is tuned", async () => {
  const tuning = {
    "t.yaml":
      "system: Be brief\ntemplate: '{{prompt}} One word.'\ncases: { capital: { prompt: 'Capital $& ?' } }",
  };
  const tuned = await run([CASES[0]], {}, ["--tuning", "t.yaml"], tuning);
  const cold = await run([CASES[0]], {});
  expect(tuned.sent[0].messages.map(({ content }) => content)).toEqual([
    "Be brief",
    "Capital $& ? One word.",
  ]);
  expect(tuned.results[0].prompt_hash).toBe(cold.results[0].prompt_hash);
  expect(tuned.stdout).toContain("smol (tuned)");
});

describe("rescore", () => {
  test("applies edited checks without a model, into a new record", async () => {
    const { folder, server } = await run(CASES, { reply: byPrompt });
    server.close();
    const before = folder.read("r.jsonl");
    folder.write("cases/a.jsonl", [
      { ...CASES[0], must_include: "Lyon" },
      { ...CASES[1], json_schema: { required: ["sum"] } },
      { ...CASES[2], prompt: "Another question" },
    ]);
    const { json, stderr, code } = await folder.run(["rescore", "r.jsonl", "--out", "s.jsonl", "--json"]);
    expect(json()).toMatchObject({
      usable_for: ["extraction"],
      blocked_for: ["general"],
      undecided_for: ["summaries"],
    });
    expect(stderr).toMatch(/another prompt.*gist/);
    expect(code).toBe(3);
    expect(folder.read("r.jsonl")).toBe(before);
  });

  test("counts a new case as not run, and does not drop the run's configuration", async () => {
    const { folder } = await run([CASES[0]], {}, ["--config", "strict.yaml"], {
      "strict.yaml": "limit_ms: 9000",
    });
    expect(await folder.run(["rescore", "r.jsonl"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("strict.yaml"),
    });
    folder.write("cases/a.jsonl", [CASES[0], { ...CASES[0], id: "new" }]);
    expect(
      (await folder.run(["rescore", "r.jsonl", "--config", "strict.yaml", "--require", "general"])).code,
    ).toBe(3);
  });

  test("never turns an abandoned answer into a pass", async () => {
    const reply = () => ({ text: "Paris", send: (response, [first]) => response.write(first) });
    const { folder } = await run([{ ...CASES[0], limit_ms: 200 }], { reply });
    folder.write("cases/a.jsonl", [CASES[0]]);
    const { json } = await folder.run(["rescore", "r.jsonl", "--json"]);
    expect(json()).toMatchObject({ passed: 0, warnings: 0, errors: 1, usable_for: [] });
  });
});
