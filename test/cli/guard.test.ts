import { describe, expect, test } from "vitest";
import { project } from "../support/cli.js";
import { SERVER_KINDS, standInServer } from "../support/server.js";

const PROSE = "The quiet marsh fox hunts beetles under silver reeds before every dawn";
const ANSWERS = [
  [/one letter/, "B"],
  [/an integer and/, "42"],
  [/city's name/, "Paris"],
  [/yes or no/, "yes"],
  [/^Ada/, '{"name":"Ada","age":36}'],
  [/^The host/, '{"host":{"name":"atlas","up":true},"services":["nginx"]}'],
];

/** An obedient model on an honest server. `bend` changes what the server takes each request to say. */
function obedient(bend = () => ({})) {
  return ({ prompt, body, count }) => {
    const sent = body.options ?? body;
    const asked = {
      ...sent,
      limit: sent.num_predict ?? sent.max_tokens,
      schema: body.format ?? body.response_format,
    };
    const {
      temperature,
      seed,
      top_p,
      stop = [],
      limit,
      schema,
      text,
      cuts,
    } = { ...asked, ...bend({ prompt, count, body }) };
    if (prompt.length > 10_000) {
      const refuse = (response) =>
        response.writeHead(400).end('{"error":"the input length exceeds the context length"}');
      return cuts ? { text: "A dog", promptTokens: cuts } : { send: refuse };
    }
    const known =
      schema && /salty/.test(prompt)
        ? '{"reply_code":"Y1"}'
        : ANSWERS.find(([about]) => about.test(prompt))?.[1];
    const whole = text ?? known ?? (temperature > 0 && top_p > 0.01 ? `Beast${seed} ${PROSE}` : PROSE);
    const words = stop.reduce((kept, end) => kept.split(end)[0], whole).split(" ");
    const isCut = words.length > limit;
    return {
      text: words.slice(0, limit).join(" "),
      finish: isCut ? "length" : "stop",
      tokens: Math.min(limit, words.length),
    };
  };
}

async function guard(reply, args = [], kind = "llama-server", folder = project()) {
  const server = await standInServer({ kind, reply });
  const { code, json } = await folder.run(["guard", ...server.args, "--json", "--out", "g.jsonl", ...args]);
  const summary = json();
  const rail = (name) => summary.guardrails.find((each) => each.name === name);
  return { code, summary, rail, server };
}

const when = (about, change) => (request) => (about.test(request.prompt) ? change(request) : {});
const unsteadyIf = (isWarm) =>
  when(/lighthouse/, ({ body, count }) =>
    body.cache_prompt === isWarm ? { text: `It was night ${count}` } : {},
  );

describe("swapgate guard", () => {
  test.each(SERVER_KINDS)("passes an honest %s server", async (kind) => {
    const { code, summary } = await guard(obedient(), [], kind);
    expect(summary).toMatchObject({ verdict: "pass", failed: [], errors: [] });
    expect(summary.inconclusive).toEqual(kind === "openai-compatible" ? ["determinism_cold"] : []);
    expect(code).toBe(0);
  });

  test.each([
    ["determinism_cold", "varies on a cold cache", unsteadyIf(false)],
    ["determinism_warm", "varies on a warm cache", unsteadyIf(true)],
    ["format", "chats", when(/one letter/, () => ({ text: "The answer is B" }))],
    [
      "json",
      "fences its JSON",
      when(/^Ada/, ({ body }) => (body.response_format ? {} : { text: "```json\n{}\n```" })),
    ],
    ["json_constrained", "drops the schema", () => ({ schema: undefined })],
    ["seed", "draws its own seed", ({ count }) => ({ seed: count })],
    ["seed", "fixes the seed", () => ({ seed: 7 })],
    ["temperature", "always samples", () => ({ temperature: 0.8 })],
    ["temperature", "never samples", () => ({ temperature: 0 })],
    ["top_p", "drops top_p", () => ({ top_p: 1 })],
    ["stop", "drops stop strings", () => ({ stop: [] })],
    ["max_tokens", "drops the limit", () => ({ limit: 1000 })],
    ["overlong_prompt", "cuts long prompts", () => ({ cuts: 200 })],
  ])("fails %s, and nothing else, on a server that %s", async (name, _how, bend) => {
    const { code, summary } = await guard(obedient(bend));
    expect(summary.failed).toEqual([name]);
    expect(code).toBe(1);
  });

  test("judges the form of a city's name, not whether it is the right one", async () => {
    const { code } = await guard(obedient(when(/city's name/, () => ({ text: "Lyon" }))), [
      "--only",
      "format",
    ]);
    expect(code).toBe(0);
  });

  test("does not wait for a server that writes on for ever", async () => {
    const send = (response, pieces) => response.write(pieces[1].repeat(3000));
    const { rail } = await guard(() => ({ text: PROSE, send }), ["--only", "max_tokens,overlong_prompt"]);
    expect(JSON.stringify(rail("max_tokens"))).toContain("past the limit of 5 tokens");
    expect(rail("overlong_prompt").status).toBe("fail");
  });

  test("does not take a cut that swapgate noticed for the server's refusal", async () => {
    const { summary } = await guard(
      obedient(() => ({ cuts: 4096 })),
      ["--only", "overlong_prompt"],
      "ollama",
    );
    expect(summary.failed).toEqual(["overlong_prompt"]);
  });

  test("says inconclusive where a one-word model shows nothing", async () => {
    const { code, summary } = await guard(() => "Hi", ["--only", "seed,temperature,top_p,stop,max_tokens"]);
    expect(summary.inconclusive).toHaveLength(5);
    expect(code).toBe(3);
  });

  test("shows where the user's own prompts diverge, and where warm differs from cold", async () => {
    const folder = project({ "c.jsonl": [{ id: "mine", prompt: "Go on", must_include: ["unchecked"] }] });
    const reply = ({ body, count }) => (body.cache_prompt ? "🦊 b w" : `🦊 b ${count < 4 ? "x" : "y"}`);
    const args = ["--only", "determinism", "--cases", "c.jsonl", "--repeat", "4"];
    const { rail } = await guard(reply, args, "llama-server", folder);
    expect(rail("determinism_cold").evidence).toEqual([
      'mine: attempts 1 and 4 differ at character 5, after "🦊 b ": "x" against "y"',
    ]);
    expect(rail("determinism_warm")).toMatchObject({
      status: "warn",
      evidence: [expect.stringContaining("cold and warm")],
    });
  });

  test("loads an Ollama model afresh for each cold pass", async () => {
    const { server } = await guard(obedient(), ["--only", "determinism_cold"], "ollama");
    expect(server.loads).toHaveLength(3);
  });

  test("a fault is no failure, and --resume asks that again, with the probe that is made from it", async () => {
    const folder = project();
    const broken = { send: (response) => response.writeHead(500).end("oops") };
    const reply = (request) => (request.count === 1 ? broken : obedient()(request));
    const { code, summary, server } = await guard(reply, ["--only", "stop"], "ollama", folder);
    expect([code, summary.failed, summary.errors]).toEqual([3, [], ["stop"]]);

    const resumed = await folder.run(["guard", "--resume", "g.jsonl", "--export", "out"]);
    expect(resumed.code).toBe(0);
    expect(server.prompts).toHaveLength(4);
    expect(folder.read("out/guardrails.csv")).toContain("stop,pass");
    expect((await folder.run(["report", "g.jsonl", "--format", "junit"])).stdout).toContain('name="stop"');
  });
});
