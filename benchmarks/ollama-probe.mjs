// Calibrates the probe that lets swapgate score Ollama's weights itself.
// Usage: node benchmarks/ollama-probe.mjs A.gguf B.gguf ...
// Rows are the file in Ollama and columns the file in the embedded engine: the diagonal is rounding noise.
import { basename, resolve } from "node:path";
import { Engine } from "../dist/models/embedded/engine.js";
import { threadCount } from "../dist/models/embedded/install.js";
import { EngineScorer } from "../dist/models/embedded/likelihood.js";
import { disagreement, PROBES } from "../dist/models/ollama/own-weights.js";
import { JOB, startOllama } from "./support/scoring.mjs";

const files = Object.fromEntries(
  process.argv.slice(2).map((path) => [basename(path, ".gguf"), resolve(path)]),
);
const host = await startOllama(files);
const threads = threadCount();

async function listAll(listTop) {
  const lists = [];
  for (const prompt of PROBES) lists.push(await listTop(prompt, JOB));
  return lists;
}

async function askOllama(model, prompt) {
  const options = { num_predict: 1, temperature: 0, num_thread: threads };
  const body = {
    model,
    prompt,
    options,
    raw: true,
    stream: false,
    logprobs: true,
    top_logprobs: 20,
    format: { const: 7 },
  };
  const { logprobs } = await (
    await fetch(`${host}/api/generate`, { method: "POST", body: JSON.stringify(body) })
  ).json();
  return { tokens: logprobs[0].top_logprobs.map(({ token, logprob }) => ({ text: token, logprob })) };
}

const sides = [];
for (const [name, path] of Object.entries(files)) {
  const theirs = await listAll((prompt) => askOllama(name, prompt));
  const engine = new Engine();
  const scorer = new EngineScorer(engine, path, threads);
  sides.push({ name, theirs, ours: await listAll((prompt, job) => scorer.top(prompt, job)) });
  await engine.stop();
}
const row = ({ theirs }) =>
  Object.fromEntries(sides.map(({ name, ours }) => [name, Number(disagreement(theirs, ours).toFixed(3))]));
console.table(Object.fromEntries(sides.map((side) => [side.name, row(side)])));
