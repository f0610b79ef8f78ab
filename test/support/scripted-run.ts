import { existsSync } from "node:fs";
import { expect } from "vitest";
import { project } from "./cli.js";
import { standInServer } from "./server.js";

export const TOOLS = [
  { name: "restart", parameters: { required: ["unit"], properties: { unit: { type: "string" } } } },
  { name: "wipe" },
];

export const event = (value) => `data: ${JSON.stringify(value)}\n\n`;
export const raw = (body, status = 200, headers = {}) => ({
  send: (response) => response.writeHead(status, headers).end(body),
});

/** An OpenAI stream of these deltas, exactly as given. */
export const deltas = (list, { finish = "stop", ...rest } = {}) =>
  raw(
    `${list.map((delta) => event({ ...rest, choices: [{ delta }] })).join("")}${event({ ...rest, choices: [{ delta: {}, finish_reason: finish }] })}data: [DONE]\n\n`,
  );

/** Runs the real command once on a stand-in server. */
export async function scriptedRun(cases, options = {}, args = [], env = {}) {
  const server = await standInServer({ kind: "openai-compatible", ...options });
  const folder = project({ "cases/a.jsonl": cases });
  const outcome = await folder.run(["run", ...server.args, "--out", "r.jsonl", ...args], env);
  const lines = existsSync(folder.path("r.jsonl")) ? folder.lines("r.jsonl") : [];
  const results = lines.filter(({ type }) => type === "result");
  const chats = server.requests.flatMap(({ body }) => (body?.messages ? [body] : []));
  return { ...outcome, server, folder, header: lines[0], results, chats };
}

/**
 * Each row is [name, reply, what its result must match, the case's checks], and all go through one run. A reply may be
 * a function of the request. The checks are `must_include: Oslo` unless given.
 */
export async function expectRows(rows, options = {}, args = []) {
  const cases = rows.map(([id, , , checks = { must_include: "Oslo" }]) => ({ id, prompt: id, ...checks }));
  const reply = (request) => {
    const [, scripted] = rows[cases.findIndex(({ prompt }) => prompt === request.prompt)];
    return typeof scripted === "function" ? scripted(request) : scripted;
  };
  const run = await scriptedRun(cases, { ...options, reply }, args);
  expect(Object.fromEntries(run.results.map((result) => [result.id, result])), run.stderr).toMatchObject(
    Object.fromEntries(rows.map(([id, , expected]) => [id, expected])),
  );
  return run;
}

export const PASS = { status: "pass" };
export const fails = (...failures) => ({ status: "fail", failures });
export const errs = (pattern) => ({ status: "error", failures: [], error: expect.stringMatching(pattern) });
