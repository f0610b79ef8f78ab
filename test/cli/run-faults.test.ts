import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { project } from "../support/cli.js";
import { recorded } from "../support/dialects.js";
import { freePort, until } from "../support/real-servers.js";
import { standInServer } from "../support/server.js";

const CASES = ["a", "b", "c"].map((id) => ({ id, prompt: id, must_include: "Paris" }));
const OUT = ["--out", "r.jsonl"];
const resultsIn = (folder) => folder.lines("r.jsonl").filter(({ type }) => type === "result");
const answering = (status, body) => ({
  send: (response) => response.writeHead(status).end(JSON.stringify(body)),
});

/** Only case b meets the fault. */
async function runWithFault(kind, fault, cases = CASES) {
  const server = await standInServer({
    kind,
    reply: ({ prompt }) => (prompt.startsWith("b") ? fault : "Paris"),
  });
  const folder = project({ "cases/a.jsonl": cases });
  const outcome = await folder.run(["run", ...server.args, ...OUT]);
  const results = resultsIn(folder);
  expect([results[0].status, results[2].status]).toEqual(["pass", "pass"]);
  return { ...outcome, result: results[1] };
}

describe("before any request", () => {
  test.each([
    ["an unknown model", ["--model", "smal"], 2, /no model "smal"\.\nIt has: smol:latest/],
    ["a cloud name", ["--model", "gpt-oss:120b-CLOUD"], 2, /cloud service/],
    ["an existing --out", ["--out", "cases/a.jsonl"], 2, /already exists/],
    ["an unwritable --out", ["--out", "cases/a.jsonl/r.jsonl"], 2, /Cannot write/],
    ["a size without a unit", ["--max-memory", "20"], 2, /such as 20G/],
    ["an unknown flag", ["--repeet", "2"], 2, /--repeat/],
    ["an unknown --only", ["--only", "generall"], 2, /Did you mean "general"/],
  ])("%s is refused in plain lines", async (_name, args, exit, message) => {
    const server = await standInServer();
    const folder = project({ "cases/a.jsonl": CASES });
    const { code, stderr } = await folder.run(["run", ...server.args, ...args]);
    expect(stderr).toMatch(message);
    expect(stderr.trim().split("\n").length).toBeLessThanOrEqual(2);
    expect([code, server.prompts]).toEqual([exit, []]);
    expect(JSON.stringify(server.requests)).not.toMatch(/cloud/i);
    expect(folder.lines("cases/a.jsonl")).toEqual(CASES);
  });

  test("an alias for a remote Ollama model is refused", async () => {
    const tags = () => ({ models: [{ name: "smol:latest", remote_host: "https://cloud.example" }] });
    const server = await standInServer({ routes: { "/api/tags": tags } });
    const { code, stderr } = await project({ "cases/a.jsonl": CASES }).run(["run", ...server.args]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("cloud service")]);
    expect(server.requests.map(({ path }) => path)).toEqual(["/api/version", "/api/tags"]);
  });

  test("no server: exit 3, a remedy, no record, and still one JSON object", async () => {
    const folder = project({ "cases/a.jsonl": CASES });
    const { code, stderr, json } = await folder.run([
      "run",
      "--host",
      `127.0.0.1:${await freePort()}`,
      "-m",
      "x",
      "--json",
      ...OUT,
    ]);
    expect(stderr).toMatch(/^Cannot reach .*ECONNREFUSED.*\nStart the server.*\n$/);
    expect([code, existsSync(folder.path("r.jsonl"))]).toEqual([3, false]);
    expect(json().error).toContain("Cannot reach");
  });
});

describe.each(["ollama", "llama-server"])("a reply from %s", (kind) => {
  const frame = (value) =>
    kind === "ollama" ? `${JSON.stringify(value)}\n` : `data: ${JSON.stringify(value)}\n\n`;
  const cutWith = (tail) => ({ text: "Paris", send: (response, [first]) => response.end(first + tail) });

  test.each([
    ["ends without its final message", cutWith(""), /ended unfinished/],
    ["carries an error under status 200", cutWith(frame({ error: "runner crashed" })), /runner crashed/],
    ["holds invalid JSON", cutWith(frame({ a: 1 }).replace("}", "")), /not a model's reply/],
    [
      "is a proxy's page",
      { send: (response) => response.end("<html><title>Sign in</title></html>") },
      /HTML page titled "Sign in"/,
    ],
    [
      "is an overflow",
      answering(400, recorded(kind).overflow),
      /context of 4096 tokens\. (Raise it with --context|Restart llama-server)/,
    ],
  ])("that %s is an error, not an answer", async (_name, fault, message) => {
    const { result, code } = await runWithFault(kind, fault);
    expect(result).toMatchObject({
      status: "error",
      failures: [],
      elapsed_ms: null,
      error: expect.stringMatching(message),
    });
    expect(code).toBe(3);
  });
});

test("Ollama's cut-off of a loop is the model's repetition", async () => {
  const looping = {
    text: " again".repeat(31),
    send: (response, pieces) => response.end(pieces.slice(0, -1).join("")),
  };
  const { result, code } = await runWithFault("ollama", looping);
  expect(result).toMatchObject({ status: "fail", failures: expect.arrayContaining(["repetition"]) });
  expect(code).toBe(0);
});

test("a prompt that an OpenAI-compatible server cut silently is an error", async () => {
  const cases = CASES.with(1, { ...CASES[1], prompt: "b ".repeat(5000) });
  const { result } = await runWithFault("openai-compatible", { text: "Paris", promptTokens: 4096 }, cases);
  expect(result).toMatchObject({ status: "error", error: expect.stringContaining("does not fit") });
});

describe("resuming", () => {
  test("a server that dies gets one visible retry, and the printed command finishes the run", async () => {
    const server = await standInServer({
      reply: ({ prompt }) => (prompt === "b" ? { send: () => server.close() } : "Paris"),
    });
    const folder = project({ "mine.jsonl": CASES });
    const died = await folder.run(["run", ...server.args, "--cases", "mine.jsonl", "--seed", "7", ...OUT]);
    expect(died.code).toBe(3);
    expect(died.stderr.match(/Retrying once/g)).toHaveLength(1);
    expect(died.stdout).toContain("2 cases still to run");

    const restarted = await standInServer({ port: server.port });
    const resumed = await folder.run([
      .../Continue with: swapgate (.*)/.exec(died.stderr)[1].split(" "),
      "--json",
    ]);
    expect([resumed.code, resumed.json().passed, restarted.prompts]).toEqual([0, 3, ["b", "c"]]);
  });

  test("Ctrl-C exits 130 and leaves a record that resumes", async () => {
    const server = await standInServer({
      reply: ({ count }) => (count === 2 ? { send: () => {} } : "Paris"),
    });
    const folder = project({ "cases/a.jsonl": CASES });
    const { child, done } = folder.start(["run", ...server.args, ...OUT]);
    await until(() => server.prompts.length === 2);
    child.kill("SIGINT");
    expect(await done).toMatchObject({
      code: 130,
      stderr: expect.stringContaining("swapgate run --resume r.jsonl"),
    });
    await folder.run(["run", "--resume", "r.jsonl"]);
    expect(resultsIn(folder).map(({ id }) => id)).toEqual(["a", "b", "c"]);
  });

  test("errors are retried, failures are not, and the last line for a case wins", async () => {
    const replies = ["Rome", answering(500, { error: "out of memory" }), "Paris", "Paris"];
    const server = await standInServer({ reply: ({ count }) => replies[count - 1] });
    const folder = project({ "cases/a.jsonl": CASES });
    expect((await folder.run(["run", ...server.args, ...OUT])).code).toBe(3);
    const { json, code } = await folder.run(["run", ...server.args, "--resume", "r.jsonl", "--json"]);
    expect([code, server.prompts]).toEqual([0, ["a", "b", "c", "b"]]);
    expect(json()).toMatchObject({ passed: 2, failed: 1, errors: 0 });
  });

  test("another model, other settings or other cases are refused", async () => {
    const server = await standInServer({ models: ["smol", "big"] });
    const folder = project({
      "cases/a.jsonl": CASES,
      "edited.jsonl": CASES.with(0, { ...CASES[0], prompt: "z" }),
    });
    await folder.run(["run", ...server.args, ...OUT]);
    const before = folder.read("r.jsonl");
    for (const [what, ...args] of [
      ["model", "-m", "big"],
      ["settings", "--seed", "1"],
      ["cases", "--cases", "edited.jsonl"],
    ]) {
      const { code, stderr } = await folder.run(["run", "--resume", "r.jsonl", ...args]);
      expect([code, stderr]).toEqual([2, expect.stringContaining(`Cannot resume r.jsonl: the ${what}`)]);
    }
    expect(folder.read("r.jsonl")).toBe(before);
  });
});
