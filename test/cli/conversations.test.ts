import { describe, expect, test } from "vitest";
import { project } from "../support/cli.js";
import { SERVER_KINDS, standInServer } from "../support/server.js";

const status = (unit) => ({ name: "status", arguments: { unit } });
const restart = (unit) => ({ name: "restart", arguments: { unit } });
const TOOLS = [
  { name: "status", result: "failed since 03:15" },
  {
    name: "restart",
    results: [{ when: { unit: { $match: "^nginx" } }, result: { ok: true, pid: 4121 } }],
  },
];

/** Each case's prompt is its id, and the server gives that case's replies in order. */
const scripted = (scripts, options = {}) =>
  standInServer({
    ...options,
    reply: ({ body, model }) => {
      const id = body.messages.find(({ role }) => role === "user").content;
      const script = scripts[id.split("\n")[0]];
      const done = body.messages.filter(({ role }) => role === "assistant").length;
      const next = script[Math.min(done, script.length - 1)];
      return typeof next === "function" ? next(model) : next;
    },
  });
const caseOf = (id, fields) => ({ id, prompt: id, tools: TOOLS, ...fields });
const resultsIn = (folder, name) =>
  Object.fromEntries(folder.lines(name).flatMap((line) => (line.type === "result" ? [[line.id, line]] : [])));
const requestsFor = (server, id) =>
  server.requests.map(({ body }) => body).filter((body) => body?.messages?.[0].content === id);

describe.each(SERVER_KINDS)("a tool conversation on %s", (kind) => {
  test("sends the history, the canned results and the follow-up in the server's own shape", async () => {
    const server = await scripted(
      { go: [null, { calls: [restart("nginx"), restart("redis")] }, "It runs as 4121.", "Yes."] },
      { kind },
    );
    const history = [
      { role: "user", content: "go" },
      {
        role: "assistant",
        content: null,
        tool_calls: [{ type: "function", function: { name: "status", arguments: '{"unit":"nginx"}' } }],
      },
      { role: "tool", content: { state: "failed" } },
    ];
    const follow_ups = [{ prompt: "Sure?", expect_calls: "none", must_include: "Yes" }];
    const folder = project({
      "cases/a.jsonl": [{ id: "go", messages: history, tools: TOOLS, grounded: true, follow_ups }],
    });
    await folder.run(["run", ...server.args, "--out", "r.jsonl"]);
    expect(resultsIn(folder, "r.jsonl").go).toMatchObject({ status: "pass", output: "Yes." });

    const { messages, tools } = requestsFor(server, "go").at(-1);
    expect(tools.map((tool) => tool.function)).toMatchObject([{ name: "status" }, { name: "restart" }]);
    expect(JSON.stringify(tools)).not.toMatch(/result|03:15/);
    expect(messages.map(({ role, content }) => `${role}: ${content}`)).toEqual([
      "user: go",
      "assistant: ",
      'tool: {"state":"failed"}',
      "assistant: ",
      'tool: {"ok":true,"pid":4121}',
      "tool: Error: this call has no result.",
      "assistant: It runs as 4121.",
      "user: Sure?",
    ]);
    const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls);
    expect(new Set(calls.map(({ id }) => id)).size).toBe(3);
    expect(messages.flatMap(({ tool_call_id }) => tool_call_id ?? [])).toEqual(calls.map(({ id }) => id));
    expect(calls[1].function.arguments).toEqual(kind === "ollama" ? { unit: "nginx" } : '{"unit":"nginx"}');
  });
});

test("each way for a conversation to end has its own verdict, and its costs add up", async () => {
  const refuse = { send: (response) => response.writeHead(400).end('{"error":"no"}') };
  const server = await scripted({
    serial: [
      { calls: [status("nginx")], tokens: 1000, promptTokens: 100, delayMs: 30 },
      { calls: [restart("nginx")], tokens: 1000, promptTokens: 200, delayMs: 30 },
      { text: "Done.", tokens: 5, promptTokens: 300 },
    ],
    loops: [{ calls: [status("nginx")] }],
    silent: [{ calls: [status("nginx")] }, ""],
    invents: [{ calls: [status("nginx")] }, "It failed at 04:20."],
    launders: ["It has 77 workers.", "As I said, 77."],
    stops: ["No."],
    oneStep: [{ calls: [status("nginx")] }],
    breaks: [{ calls: [status("nginx")] }, refuse],
    badArguments: [{ calls: [{ name: "status", arguments: "{unit" }] }, "Sorry."],
    slow: [{ calls: [status("nginx")], delayMs: 150 }],
  });
  const folder = project({
    "cases/a.jsonl": [
      caseOf("serial", { expect_calls: [restart("nginx"), "status"] }),
      caseOf("loops", { max_steps: 3 }),
      caseOf("silent", {}),
      caseOf("invents", { grounded: true }),
      caseOf("launders", { follow_ups: [{ prompt: "How many?", grounded: true }] }),
      caseOf("stops", { must_include: "Yes", follow_ups: [{ prompt: "Never asked" }] }),
      caseOf("oneStep", { tools: [{ name: "status" }], expect_calls: "status" }),
      caseOf("breaks", {}),
      caseOf("badArguments", {}),
      caseOf("slow", { limit_ms: 200, max_steps: 50, severity: { limit_ms: "warn" } }),
    ],
  });
  await folder.run(["run", ...server.args, "--out", "r.jsonl"]);
  const results = resultsIn(folder, "r.jsonl");
  const verdicts = Object.values(results).map(({ id, status, failures }) =>
    [id, status, ...failures].join(" "),
  );
  expect(verdicts).toEqual([
    "serial pass",
    "loops fail too_many_steps",
    "silent fail empty_answer",
    expect.stringMatching(/^invents fail ungrounded/),
    "launders fail ungrounded:77",
    "stops fail missing:Yes",
    "oneStep pass",
    "breaks error",
    "badArguments fail bad_arguments:status",
    "slow fail timeout",
  ]);
  expect(["loops", "stops", "oneStep"].map((id) => requestsFor(server, id).length)).toEqual([3, 1, 1]);
  expect(requestsFor(server, "slow").length).toBeLessThan(5);
  expect(requestsFor(server, "badArguments")[1].messages[1].tool_calls[0].function.arguments).toEqual({});
  expect(results.launders.findings[0].explanation).toMatch(/^Follow-up 1: /);
  expect(results.oneStep).not.toHaveProperty("steps");
  expect(results.breaks).toMatchObject({ finish_reason: null, elapsed_ms: null, steps: [{ turn: 1 }] });

  const { steps, ...whole } = results.serial;
  expect(whole).toMatchObject({ prompt_tokens: 600, output_tokens: 2005, ttft_ms: steps[0].ttft_ms });
  expect(whole.tool_calls).toMatchObject([status("nginx"), restart("nginx")]);
  expect(whole.elapsed_ms).toBeCloseTo(steps[0].elapsed_ms + steps[1].elapsed_ms + steps[2].elapsed_ms, 0);
  expect(whole.first_answer_ms).toBeGreaterThan(steps[0].elapsed_ms + steps[1].elapsed_ms - 1);

  await folder.run(["report", "r.jsonl", "--format", "html", "--out", "r.html"]);
  expect(folder.read("r.html")).toContain("failed since 03:15");
});

test("rescore judges stored steps again, and passes nothing that they cannot decide", async () => {
  const twoCalls = [{ calls: [status("a")] }, { calls: [status("b")] }, "Done.", "Bye."];
  const ids = ["loosened", "raised", "lowered", "laterCheck", "newResult", "newFollowUp", "suggested"];
  const server = await scripted(Object.fromEntries(ids.map((id) => [id, twoCalls])));
  const bye = (fields) => ({ follow_ups: [{ prompt: "Thanks", ...fields }] });
  const changes = {
    loosened: [{ must_include: "Never", ...bye() }, bye()],
    raised: [{ max_steps: 2 }, { max_steps: 5 }],
    lowered: [{}, { max_steps: 2 }],
    laterCheck: [bye({ must_include: "Ciao" }), bye({ must_include: "Bye" })],
    newResult: [{}, { tools: [{ name: "status", result: "active" }, TOOLS[1]] }],
    newFollowUp: [bye(), bye({ prompt: "Thank you" })],
    suggested: [{}, { suggested: { must_include: "Never" } }],
  };
  const version = (index) => ids.map((id) => caseOf(id, changes[id][index]));
  const folder = project({ "cases/a.jsonl": version(0) });
  await folder.run(["run", ...server.args, "--out", "r.jsonl"]);
  folder.write("cases/a.jsonl", version(1));
  const { stderr } = await folder.run(["rescore", "r.jsonl", "--out", "s.jsonl"]);

  const [before, after] = [resultsIn(folder, "r.jsonl"), resultsIn(folder, "s.jsonl")];
  expect(Object.values(after).map(({ id, status, findings }) => [id, status, findings[0]?.code])).toEqual([
    ["loosened", "error", "cut_short"],
    ["raised", "error", "cut_short"],
    ["lowered", "fail", "too_many_steps"],
    ["laterCheck", "pass", undefined],
    ["suggested", "pass", undefined],
  ]);
  expect(stderr).toMatch(/another prompt now.*newResult, newFollowUp/);
  expect(after.suggested.checks_hash).toBe(before.suggested.checks_hash);
  expect(after.laterCheck.checks_hash).not.toBe(before.laterCheck.checks_hash);
});

test("ablate and guard play whole conversations", async () => {
  let count = 0;
  const server = await scripted({
    steady: [{ calls: [status("nginx")] }, "It failed.", "Bye."],
    wavers: [{ calls: [status("nginx")] }, () => `Reply ${++count}.`, "Bye."],
  });
  const follow_ups = [{ prompt: "Thanks", equals: "Bye." }];
  const folder = project({ "cases/a.jsonl": ["steady", "wavers"].map((id) => caseOf(id, { follow_ups })) });
  const args = [...server.args, "--cases", "cases", "--json"];

  await folder.run(["ablate", ...args, "--out", "a.jsonl"]);
  const answers = folder.lines("a.jsonl").filter(({ type }) => type === "result");
  expect(answers.map(({ status, cost }) => [status, cost.requests])).toEqual(Array(4).fill(["pass", 3]));

  const { stdout } = await folder.run(["guard", ...args, "--only", "determinism_cold"]);
  expect(stdout).toContain("1 of 2 prompts got differing replies");
  expect(stdout).toContain("wavers: attempts 1 and 2 differ");
});

test("validate plays examples through the results, also those of follow-ups", async () => {
  const good = { calls: [restart("nginx")], answer: "It runs as 4121." };
  const valid = caseOf("a", {
    expect_calls: [restart("nginx")],
    grounded: true,
    good: [good, { calls: good.calls }],
    bad: ["Done.", { ...good, answer: "It runs as 99." }, { ...good, answer: "" }, { calls: [restart("x")] }],
    follow_ups: [{ prompt: "Which?", grounded: true, good: "4121", bad: "99" }],
  });
  const folder = project({ "cases/a.jsonl": [valid] });
  expect((await folder.run(["validate", "--json"])).json().examples).toBe(8);
  folder.write("cases/a.jsonl", [{ ...valid, follow_ups: [{ prompt: "Which?", bad: "99" }] }]);
  expect((await folder.run(["validate"])).stderr).toContain("a: bad example 1 of follow-up 1 passes");
});
