// The examples, on real servers with small models.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../support/cli.js";
import { describeWith, ROOT } from "../support/needs.js";
import {
  OLLAMA_TOOL_MODEL,
  OLLAMA_VISION_MODEL,
  startLlamaServer,
  startOllama,
} from "../support/real-servers.js";
import { TOOL_MODEL, VISION_MODEL, VISION_PROJECTOR } from "../support/test-model.js";

async function runExample(name, server, args) {
  onTestFinished(() => server.stop());
  const folder = project();
  cpSync(join(ROOT, "examples", name), folder.path("cases"), { recursive: true });
  await folder.run(["run", "--host", server.url, "--out", "r.jsonl", ...args]);
  return folder.lines("r.jsonl").filter(({ type }) => type === "result");
}

async function expectAgentToWork(server, args = []) {
  const [read, followUp] = await runExample("agent", server, [...args, "--only", "read-a-result,follow-up"]);
  // The port and the pid stand nowhere but in the tools' results.
  expect(read).toMatchObject({ status: "pass", output: expect.stringContaining("8443") });
  expect(followUp).toMatchObject({ status: "pass", output: expect.stringContaining("4121") });
  expect(followUp.steps.at(-1).turn).toBe(2);
}

describeWith(["llama-server", "tool model"], "the agent example on llama-server", () => {
  test("uses what its tools answer", async () => expectAgentToWork(await startLlamaServer(TOOL_MODEL)));
});

describeWith(["ollama", "tool model"], "the agent example on Ollama", () => {
  test("uses what its tools answer", async () =>
    expectAgentToWork(await startOllama({ granite: OLLAMA_TOOL_MODEL }), ["--model", "granite"]));
});

/** SmolVLM scales every image up to 17 tiles, which takes minutes on one core. This copy keeps to one tile's size. */
function projectorForOneTile() {
  const bytes = readFileSync(VISION_PROJECTOR);
  const key = "clip.vision.preproc_image_size";
  const at = bytes.indexOf(key);
  expect(at).toBeGreaterThan(0);
  // The value follows the four bytes of its type.
  bytes.writeUInt32LE(512, at + key.length + 4);
  return project({ "projector.gguf": bytes }).path("projector.gguf");
}

async function expectTotalToBeRead(server, args = []) {
  const [result] = await runExample("receipts", server, [...args, "--only", "bakery-total"]);
  expect(result.error).toBeNull();
  expect(result.steps[0].output).toMatch(/12\.50?/);
}

describeWith(["llama-server", "vision model"], "the receipts example on llama-server", () => {
  test("reads the total from the image", async () =>
    expectTotalToBeRead(
      await startLlamaServer(VISION_MODEL, ["--mmproj", projectorForOneTile(), "-fa", "off"]),
    ));
});

describeWith(["ollama", "vision model"], "the receipts example on Ollama", () => {
  test("reads the total from the image", async () => {
    const vlm = { ...OLLAMA_VISION_MODEL, files: [VISION_MODEL, projectorForOneTile()] };
    await expectTotalToBeRead(await startOllama({ vlm }), ["--model", "vlm"]);
  });
});
