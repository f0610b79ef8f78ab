import { expect, onTestFinished, test } from "vitest";
import { project } from "../support/cli.js";
import { describeWith } from "../support/needs.js";
import { startLlamaServer, startOllama } from "../support/real-servers.js";
import { quantizedTestModel, testModelGguf } from "../support/test-model.js";

/** The model is too small for the others, which are about its own answers. */
const SERVER_RAILS = "determinism,seed,temperature,top_p,stop,max_tokens,overlong_prompt,json_constrained";

async function expectHonest(args, inconclusive = []) {
  const guard = ["guard", ...args, "--only", SERVER_RAILS, "--prompts", "1", "--repeat", "2", "--json"];
  const summary = (await project().run(guard)).json();
  expect(summary, JSON.stringify(summary.guardrails, null, 1)).toMatchObject({
    verdict: "pass",
    inconclusive,
  });
}

describeWith(["model", "ollama"], "real Ollama", () => {
  test("honours its settings", async () => {
    const ollama = await startOllama({ smol: await testModelGguf() });
    onTestFinished(ollama.stop);
    await expectHonest(["--host", ollama.url, "--model", "smol"]);
  });
});

describeWith(["model"], "the embedded engine", () => {
  test("honours its settings", async () =>
    expectHonest(["--model", await testModelGguf(), "--threads", "1"]));
});

describeWith(["model", "llama-server", "llama-quantize"], "real llama-server", () => {
  test.each([
    ["llama-server", []],
    ["openai-compatible", ["determinism_cold"]],
  ])("honours its settings as %s", async (backend, inconclusive) => {
    // conda-forge's build generates over twice as fast from Q8_0 as from F16.
    const server = await startLlamaServer(await quantizedTestModel(project().path("q8.gguf")));
    onTestFinished(() => server.stop());
    await expectHonest(["--host", server.url, "--backend", backend], inconclusive);
  });
});
