import { expect, onTestFinished, test } from "vitest";
import { project } from "../support/cli.js";
import { describeWith } from "../support/needs.js";
import { OLLAMA_TOOL_MODEL, startLlamaServer, startOllama } from "../support/real-servers.js";
import { TOOL_MODEL } from "../support/test-model.js";

const parameters = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const ASK = {
  prompt: "What is the weather in Oslo?",
  tools: [{ name: "get_weather", description: "Weather in a city", parameters }],
  settings: { max_tokens: 48 },
};
const CASES = Object.entries({ right: "Oslo", wrong: "Lima" }).map(([id, city]) => ({
  id,
  ...ASK,
  expect_call: { name: "get_weather", arguments: { city } },
}));

async function served(starting, ...args) {
  const server = await starting;
  onTestFinished(() => server.stop());
  return ["--host", server.url, ...args];
}

describeWith(["tool model", "model", "llama-server", "ollama"], "tool cases with granite-4.0-350m", () => {
  test.each([
    ["llama-server", () => served(startLlamaServer(TOOL_MODEL))],
    ["Ollama", () => served(startOllama({ granite: OLLAMA_TOOL_MODEL }), "--model", "granite")],
    ["the embedded engine", async () => ["--model", TOOL_MODEL, "--threads", "1"]],
  ])("on %s, the call passes the case that expects it and fails the other", async (_, serve) => {
    const folder = project({ "cases/a.jsonl": CASES });
    await folder.run(["run", ...(await serve()), "--prompt-cache", "warm", "--out", "r.jsonl"]);
    const results = folder.lines("r.jsonl").filter(({ type }) => type === "result");
    const tool_calls = [{ name: "get_weather", arguments: { city: "Oslo" } }];
    expect(results).toMatchObject([
      { id: "right", failures: [], tool_calls },
      { id: "wrong", status: "fail", tool_calls },
    ]);
  });
});
