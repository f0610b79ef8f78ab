import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { until } from "../support/real-servers.js";
import { standInServer } from "../support/server.js";

const textOf = ({ messages }) => messages.map(({ content }) => content).join("\n");
/** Not the three bytes that swapgate starts from, so that it has to learn the server's count. */
const tokensOf = (body) => Math.ceil(textOf(body).length / 2.7);

const CAPITALS = [1, 2, 3].map((n) => ({
  id: `c${n}`,
  job: "ask",
  prompt: `Capital ${n}?`,
  equals: "Paris",
}));
const lease = (id, fields = {}) => ({
  id,
  job: "leases",
  prompt: `What is the rent (${id})?`,
  documents: [{ name: "lease.md", text: "The rent is 950 euros." }],
  must_include: "950",
  grounded: true,
  ...fields,
});

/** `script(tokens, body)` gives what differs from a right answer. */
async function serve(script = () => {}, options = {}) {
  const sent = [];
  const reply = ({ body }) => {
    const promptTokens = tokensOf(body);
    sent.push({ body, text: textOf(body), tokens: promptTokens });
    return { text: "Paris", promptTokens, ...script(promptTokens, body) };
  };
  return { ...(await standInServer({ ...options, reply })), sent };
}

async function context(server, cases, args = [], files = {}) {
  const folder = project({ "cases.jsonl": cases, ...files });
  const line = ["context", ...server.args, "--cases", "cases.jsonl", "--out", "r.jsonl", "--json", ...args];
  const { code, json, stderr } = await folder.run(line);
  expect(json().error, stderr).toBeUndefined();
  return { folder, code, jobs: json().jobs, job: json().jobs[0] };
}

function expectBracket(job, cause, limit) {
  expect(job).toMatchObject({ verdict: "usable", cause });
  expect(job.usable_tokens).toBeLessThanOrEqual(limit);
  expect(job.failed_at_tokens).toBeGreaterThan(limit);
  expect(job.failed_at_tokens / job.usable_tokens).toBeLessThan(1.35);
}

const refusal = (status, error) => ({
  send: (response) => response.writeHead(status).end(JSON.stringify({ error })),
});

test("brackets the length at which answers go wrong, raises the window, and has every format", async () => {
  const server = await serve((tokens) => tokens > 5000 && { text: "Lyon" });
  const { folder, code, job } = await context(server, CAPITALS, ["--export", "out"]);
  expect(code).toBe(0);
  expectBracket(job, "answers", 5000);
  expect(server.sent.map(({ tokens }) => tokens)).toEqual(
    expect.arrayContaining([job.usable_tokens, job.failed_at_tokens]),
  );
  for (const { body, tokens } of server.sent)
    expect(body.options.num_ctx).toBeGreaterThanOrEqual(tokens + 1024);

  const long = server.sent.filter(({ body }) => body.messages.length > 1);
  expect(new Set(long.map(({ text }) => text.slice(0, 12))).size).toBe(long.length);
  expect(long.every(({ body }) => /^Capital \d\?$/.test(body.messages.at(-1).content))).toBe(true);
  expect(folder.read("out/report.md")).toContain("its answers go wrong");
  expect(folder.read("out/limits.svg")).toContain("answers");
  expect(folder.read("out/summary.csv")).toContain(
    `ask,usable,${job.usable_tokens},${job.failed_at_tokens},answers`,
  );
});

test("tells a right answer that comes too late from a wrong one", async () => {
  const server = await serve((tokens) => tokens > 600 && { delayMs: 2200 });
  const { job } = await context(server, [{ ...CAPITALS[0], limit_ms: 2000 }], ["--refine", "0"]);
  expect(job).toMatchObject({ cause: "time", verdict: "usable" });
  expect([job.usable_tokens < 600, job.failed_at_tokens > 600]).toEqual([true, true]);
});

test("finds the length whose window no longer fits in memory", async () => {
  const load = (body, response) => {
    if (body.options?.num_ctx > 7000)
      return response
        .writeHead(500)
        .end('{"error":"model requires more system memory (9.1 GiB) than is available (7.6 GiB)"}');
    return { done: true };
  };
  const { job } = await context(await serve(undefined, { routes: { "/api/generate": load } }), CAPITALS);
  expectBracket(job, "memory", 7000 - 1024);
  expect(job.reasons[0]).toContain("more system memory");
});

test("goes to the edge of a window that the server fixes, and sends nothing beyond it", async () => {
  const server = await serve(undefined, { kind: "llama-server" });
  const { job } = await context(server, CAPITALS);
  const [{ window }] = job.trials;
  expect(job).toMatchObject({ cause: "window", failed_at_tokens: window });
  expect(job.usable_tokens).toBeGreaterThan(0.85 * window);
  expect(Math.max(...server.sent.map(({ tokens }) => tokens))).toBeLessThan(window);
});

test.each([
  [
    "refuses",
    (tokens) => tokens > 3000 && refusal(400, "This model's maximum context length is 3000 tokens"),
  ],
  ["silently cuts", (tokens) => tokens > 3000 && { promptTokens: 3000, text: "Lyon" }],
  [
    "cuts, to a length that varies,",
    (tokens) => tokens > 3000 && { promptTokens: 2900 + Math.round(tokens / 20) },
  ],
])("blames the window when a server that hides it %s a prompt", async (_, script) => {
  const { job } = await context(
    await serve(script, {
      kind: "openai-compatible",
      routes: { "/v1/models": () => ({ data: [{ id: "smol" }] }) },
    }),
    CAPITALS,
    ["--refine", "0"],
  );
  expect(job).toMatchObject({ cause: "window", failed_at_tokens: 4096 });
  expect(job.usable_tokens).toBeGreaterThan(1800);
});

test("reports no failure that does not happen again, and stops at --max", async () => {
  let slips = 1;
  const server = await serve((tokens) => tokens > 950 && tokens <= 1024 && slips-- > 0 && { text: "Lyon" });
  const { code, job } = await context(server, CAPITALS, ["--max", "3000"]);
  expect(code).toBe(0);
  expect(job).toMatchObject({ cause: null, failed_at_tokens: null, unsteady_at: [1024] });
  expect(job.usable_tokens).toBeGreaterThan(2750);
  expect(job.usable_tokens).toBeLessThanOrEqual(3000);
});

test("keeps a blocked job, a fault of the server and a limit apart, and retries the fault on resuming", async () => {
  let isBroken = true;
  const server = await serve(
    (tokens, body) => isBroken && tokens > 700 && /Capital 2/.test(textOf(body)) && refusal(500, "oops"),
  );
  const cases = [{ ...CAPITALS[0], job: "wrong", equals: "Rome" }, CAPITALS[1]];
  const { folder, code, jobs } = await context(server, cases, ["--max", "1024"]);
  expect(code).toBe(1);
  expect(jobs).toMatchObject([
    { job: "wrong", verdict: "blocked", usable_tokens: null, cause: "answers" },
    { job: "ask", verdict: "undecided", failed_at_tokens: null, cause: null },
  ]);

  isBroken = false;
  const before = server.sent.length;
  const resumed = (await folder.run(["context", "--resume", "r.jsonl", "--json"])).json();
  expect(resumed.jobs[1]).toMatchObject({ verdict: "usable", cause: null });
  expect(server.sent.length - before).toBe(1);
});

test("resumes after Ctrl-C without asking anything twice", async () => {
  let isHeld = true;
  const server = await serve((tokens) =>
    isHeld && tokens > 1500 ? { send: () => {} } : tokens > 3000 && { text: "Lyon" },
  );
  const folder = project({ "cases.jsonl": CAPITALS });
  const { child, done } = folder.start([
    "context",
    ...server.args,
    "--cases",
    "cases.jsonl",
    "--out",
    "r.jsonl",
  ]);
  await until(() => server.sent.some(({ tokens }) => tokens > 1500));
  child.kill("SIGINT");
  expect(await done).toMatchObject({
    code: 130,
    stderr: expect.stringContaining("context --resume r.jsonl"),
  });

  isHeld = false;
  const before = server.sent.length;
  expectBracket(
    (await folder.run(["context", "--resume", "r.jsonl", "--json"])).json().jobs[0],
    "answers",
    3000,
  );
  expect(server.sent.slice(before).every(({ tokens }) => tokens > 1500)).toBe(true);
});

test("puts documents at each depth, keeps the answer out of the user's filler, and grounds nothing in it", async () => {
  const notes =
    "The garage costs 777 euros.\r\n\r\nThe old flat was 950 a month.\r\n\r\nSee lease.md for more.\r\n";
  const server = await serve((tokens) => ({
    text: tokens > 700 ? "950 and 777 [lease.md]" : "950 [lease.md]",
  }));
  const cases = ["a", "b", "c"].map((id) => lease(id));
  const args = ["--filler", "notes", "--refine", "0"];
  const { folder, job } = await context(server, cases, args, {
    "notes/flat.txt": notes,
    "notes/scan.png": "x",
  });
  expect(job.cause).toBe("answers");
  expect(folder.lines("r.jsonl").findLast(({ kind }) => kind === "case").result.failures).toEqual([
    expect.stringMatching(/^ungrounded/),
  ]);

  const long = server.sent.filter(({ text }) => text.includes("777"));
  expect(long.some(({ text }) => /old flat|See lease/.test(text))).toBe(false);
  const depths = long
    .filter(({ tokens }) => tokens > 470 && tokens <= 512)
    .map(({ text }) => text.indexOf("The rent is") / text.length);
  expect(new Set(depths.map((depth) => Math.floor(depth * 3)))).toEqual(new Set([0, 1, 2]));
});

test("lengthens a conversation with tools, and measures its first request", async () => {
  const server = await serve((_, { messages }) =>
    messages.at(-1).role === "user" && messages.at(-1).content === "Is nginx up?"
      ? { text: "", calls: [{ name: "status", arguments: {} }] }
      : { text: "It is active." },
  );
  const talk = {
    id: "talk",
    prompt: "Is nginx up?",
    tools: [{ name: "status", result: "active" }],
    expect_calls: ["status"],
    follow_ups: [{ prompt: "Sure?", must_include: "active" }],
  };
  const { job } = await context(server, [talk], ["--max", "1024"]);
  expect(job).toMatchObject({ verdict: "usable", cause: null });
  expect(job.usable_tokens).toBe(server.sent.at(-3).tokens);
});

test("refuses filler without text before it loads anything", async () => {
  const server = await serve();
  const folder = project({ "cases.jsonl": CAPITALS, "empty.txt": "\n \n" });
  const { code, stderr } = await folder.run([
    "context",
    ...server.args,
    "--cases",
    "cases.jsonl",
    "--filler",
    "empty.txt",
  ]);
  expect([code, server.requests.length]).toEqual([2, 0]);
  expect(stderr).toContain("There is no text in empty.txt");
});
