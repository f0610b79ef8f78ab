// What the scoring benchmarks share: real prompts, the engine's tokens, and an Ollama of their own.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { encode } from "../../dist/models/likelihood/over-tokens.js";
import { DEFAULT_SETTINGS } from "../../dist/models/settings.js";
import { questionsOf } from "../../dist/scoring/questions.js";
import { findTask } from "../../dist/tasks/catalogue.js";
import { loadDataset } from "../../dist/tasks/dataset.js";
import { preparePrompts } from "../../dist/tasks/prompts.js";

export const DEFAULT_REPO = "HuggingFaceTB/SmolLM2-135M-Instruct";
export const JOB = { settings: DEFAULT_SETTINGS, spend() {} };

/** Each item with the pairs that `bench` would score for it. */
export async function itemsOf(name, selection, shots = 0) {
  const dataset = await loadDataset(await findTask(name), selection);
  const prompts = await preparePrompts(dataset, { shots });
  return dataset.items.map((item) => ({
    ...item,
    pairs: prompts.of(item).map(({ plain }, index) => ({
      context: plain,
      continuation: prompts.delimiter + item.question.options[index].answer,
    })),
  }));
}

/** A pair as the scorer splits it into tokens. */
export async function tokensOf(tokenModel, pair) {
  const [{ context, continuations }] = questionsOf([[0, pair]]);
  const limits = await tokenModel.limits(JOB);
  const encoded = await encode(tokenModel, limits, context, [continuations[0].text], JOB);
  return { context: encoded.context, continuation: encoded.continuations[0] };
}

/** Serves GGUF files, given by name, on a free loopback port. */
export async function startOllama(files) {
  const folder = mkdtempSync(join(tmpdir(), "swapgate-ollama-"));
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const host = `http://127.0.0.1:${listener.address().port}`;
  await once(listener.close(), "close");
  const env = { ...process.env, OLLAMA_HOST: host, OLLAMA_MODELS: folder, OLLAMA_NO_CLOUD: "1" };
  const server = spawn("ollama", ["serve"], { env, stdio: "ignore" });
  process.on("exit", () => {
    server.kill();
    rmSync(folder, { recursive: true, force: true });
  });
  server.unref();
  while (!(await fetch(host).catch(() => null))) await sleep(100);
  for (const [name, path] of Object.entries(files)) {
    writeFileSync(join(folder, "Modelfile"), `FROM ${path}\n`);
    execFileSync("ollama", ["create", name, "-f", join(folder, "Modelfile")], { env, stdio: "ignore" });
  }
  return host;
}
