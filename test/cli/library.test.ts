import { expect, test } from "vitest";
import { compareRuns, InputError, runCases } from "../../dist/bundle/index.js";
import { project } from "../support/cli.js";
import { standInServer } from "../support/server.js";

async function setUp() {
  const server = await standInServer();
  const folder = project({ "c.jsonl": [{ id: "a", prompt: "France?", must_include: "Paris" }] });
  const options = {
    model: "smol",
    host: server.url,
    cases: [folder.path("c.jsonl")],
    out: folder.path("r.jsonl"),
  };
  return { server, folder, options };
}

test.each([
  [{ maxMemory: "1" }, "maxMemory: should be a size with its unit"],
  [{ max_memory: "1M" }, 'unknown field "max_memory"'],
  [{ only: [] }, "only"],
  [{ repeat: 0 }, "repeat"],
  [{ settings: { maxTokens: 5 } }, "max_tokens"],
])("runCases refuses %j before any request", async (mistake, message) => {
  const { server, options } = await setUp();
  await expect(runCases({ ...options, ...mistake })).rejects.toThrow(message);
  expect(server.requests).toEqual([]);
});

test("compareRuns refuses a threshold that it does not know", async () => {
  await expect(compareRuns("a", "b", { thresholds: { lossCases: 1 } })).rejects.toThrow("loss_cases");
});

test("the command resumes and rescores the library's record with its model, settings and ceiling", async () => {
  const { folder, options } = await setUp();
  await runCases({ ...options, maxMemory: "1M", settings: { max_tokens: 9 } });
  for (const args of [["run", "--resume"], ["rescore"]])
    expect((await folder.run([...args, "r.jsonl", "--json"])).json().undecided_for).toEqual(["general"]);
});

test("two calls cannot write one record", async () => {
  const { folder, options } = await setUp();
  const outcomes = await Promise.allSettled([runCases(options), runCases(options)]);
  expect(outcomes.map(({ reason }) => reason)).toEqual([undefined, expect.any(InputError)]);
  expect(folder.lines("r.jsonl").map(({ type }) => type)).toEqual(["run", "result", "summary"]);
});
