import { expect, onTestFinished, test } from "vitest";
import { ownWeightsSource } from "../../src/models/ollama/own-weights.js";
import { DEFAULT_SETTINGS } from "../../src/models/settings.js";
import { project } from "../support/cli.js";
import { describeWith } from "../support/needs.js";
import { writeTinyModel } from "../support/tiny-model.js";

describeWith(["model"], "scoring Ollama's own weights", () => {
  test.each([
    ["gptoss", /^only Ollama reads this file .*hf:/],
    ["llama", /split text into different tokens/],
  ])("of the architecture %s is ruled out with a reason", async (architecture, reason) => {
    const weightsPath = project().path("blob");
    await writeTinyModel(weightsPath, { metadata: { "general.architecture": architecture } });
    const listTop = async () => ({ tokens: [{ text: "a", logprob: -1 }], promptTokens: 1 });
    const source = ownWeightsSource({ weightsPath, unload: async () => true }, listTop, { threads: 1 });
    onTestFinished(source.release);
    const settings = { ...DEFAULT_SETTINGS, context: 256 };
    expect(await source.probe({ settings, spend: () => {} })).toMatch(reason);
  });
});
