// Times exact scoring beside its limit and beside lm-evaluation-harness at its fastest settings.
// Usage: node benchmarks/scoring-speed.mjs --data DIR [--mmlu 100] [--hellaswag 40] [--arc 50]
//   [--weights F16,BF16,Q8_0] [--rival lm-eval|ollama|none] [--threads N] [--cpu]
// The counts are items, for MMLU in each subject; 0 leaves a task out. The first of --weights is held to the limit.
// --cpu counts processor time (Linux), for a machine that is not quiet.
import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { getLlama } from "node-llama-cpp";
import { openEmbedded } from "../dist/models/embedded/open.js";
import { openScorer } from "../dist/scoring/open.js";
import { median } from "../dist/stats/percentile.js";
import { describeMachine } from "./support/machine.mjs";
import { DEFAULT_REPO, itemsOf, JOB, startOllama, tokensOf } from "./support/scoring.mjs";

const { values: options } = parseArgs({
  options: {
    data: { type: "string" },
    repo: { type: "string", default: DEFAULT_REPO },
    subjects: { type: "string", default: "abstract_algebra" },
    mmlu: { type: "string", default: "100" },
    hellaswag: { type: "string", default: "40" },
    arc: { type: "string", default: "50" },
    weights: { type: "string", default: "F16,BF16,Q8_0" },
    rival: { type: "string", default: "lm-eval" },
    threads: { type: "string", default: process.env.SWAPGATE_THREADS ?? String(availableParallelism()) },
    cpu: { type: "boolean", default: false },
  },
});
const threads = Number(options.threads);
const RAW_PROMPT_TOKENS = 512;
const NUMBER_TYPES = ["float32", "bfloat16", "float16"];
const BATCH_SIZES = [1, 4, 16, 64];
/** The rival sorts a turn's inputs by length, and a short turn would cost it more padding than a real run does. */
const ITEMS_PER_TURN = 50;
const WARM_UP = { context: "Warm", continuation: " up" };
const pairsOf = (items) => items.flatMap(({ pairs }) => pairs);
const round = (value) => Number(value.toFixed(2));

/** Processor time of this process and its descendants, which is everything that the benchmark starts. */
function cpuSeconds() {
  const processes = readdirSync("/proc").flatMap((pid) => {
    try {
      const fields = readFileSync(`/proc/${Number(pid)}/stat`, "utf8")
        .split(") ")
        .at(-1)
        .split(" ");
      return {
        pid: Number(pid),
        parent: Number(fields[1]),
        ticks: fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0),
      };
    } catch {
      return [];
    }
  });
  const ticksUnder = (root) =>
    processes
      .filter(({ parent }) => parent === root.pid)
      .reduce((sum, child) => sum + ticksUnder(child), root.ticks);
  return ticksUnder(processes.find(({ pid }) => pid === process.pid)) / 100;
}

async function timed(work) {
  const now = options.cpu ? cpuSeconds : () => performance.now() / 1000;
  const start = now();
  await work();
  return now() - start;
}

/** The binding itself, with the scorer's settings and none of its code. */
async function openBinding(modelPath) {
  const llama = await getLlama({ build: "never", maxThreads: 0, logLevel: "error" });
  const model = await llama.loadModel({ modelPath });
  const sequence = (
    await model.createContext({ contextSize: 4096, threads, flashAttention: false })
  ).getSequence();
  const start = model.tokens.shouldPrependBosToken ? [model.tokens.bos] : [];
  return {
    limits: async () => ({ startToken: model.tokens.bos }),
    tokenize: async (texts) => texts.map((text) => [...start, ...model.tokenize(text, true)]),
    detokenize: (tokens) => model.detokenize(tokens),
    readPrompt: async () => {
      await sequence.clearHistory();
      await sequence.evaluateWithoutGeneratingNewTokens(
        Array.from({ length: RAW_PROMPT_TOKENS }, (_, n) => n + 300),
      );
    },
  };
}

/** The nodes of the prefix tree of all inputs. A continuation's last token is scored but never fed. */
async function uniqueTokens(items) {
  const root = new Map();
  let count = 0;
  for (const pair of pairsOf(items)) {
    const { context, continuation } = await tokensOf(binding, pair);
    let node = root;
    for (const token of [...context, ...continuation.slice(0, -1)]) {
      if (!node.has(token)) count += 1;
      node = node.get(token) ?? node.set(token, new Map()).get(token);
    }
  }
  return count;
}

/** Tries each setting on the same work, prints the times, and gives the fastest. */
async function fastest(settings, work) {
  const seconds = [];
  for (const setting of settings) seconds.push(await timed(() => work(setting)));
  console.log(`  tried ${settings.map((setting, n) => `${setting}: ${round(seconds[n])} s`).join(", ")}`);
  return settings[seconds.indexOf(Math.min(...seconds))];
}

async function lmEvalRival() {
  const script = join(import.meta.dirname, "lm_eval_speed.py");
  const python = spawn("python3", [script, options.repo, options.threads], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const replies = createInterface(python.stdout)[Symbol.asyncIterator]();
  async function score(pairs, dtype, batch) {
    python.stdin.write(`${JSON.stringify({ pairs, dtype, batch })}\n`);
    if ((await replies.next()).done) throw new Error("lm-evaluation-harness stopped.");
  }
  for (const dtype of NUMBER_TYPES) await score([WARM_UP], dtype, 1);

  async function tune(items) {
    const dtype = await fastest(NUMBER_TYPES, (type) => score(pairsOf(items.slice(0, 2)), type, 8));
    const sample = pairsOf(items.slice(0, 16));
    const batch = await fastest(BATCH_SIZES, (size) => score(sample, dtype, size));
    return { name: `lm-eval hf, ${dtype}, batch ${batch}`, score: (pairs) => score(pairs, dtype, batch) };
  }
  return { tune, stop: () => python.stdin.end() };
}

async function ollamaRival(path) {
  const host = await startOllama({ rival: path });
  const settings = { num_predict: 1, temperature: 0, num_thread: threads, num_ctx: 4096 };
  async function ask(prompt) {
    const body = {
      model: "rival",
      prompt,
      raw: true,
      stream: false,
      logprobs: true,
      top_logprobs: 20,
      options: settings,
    };
    const reply = await (
      await fetch(`${host}/api/generate`, { method: "POST", body: JSON.stringify(body) })
    ).json();
    if (reply.error) throw new Error(reply.error);
  }
  async function score(pairs) {
    for (const pair of pairs) {
      const { context, continuation } = await tokensOf(binding, pair);
      for (const index of continuation.keys())
        await ask(binding.detokenize([...context, ...continuation.slice(0, index)]));
    }
  }
  await ask("Hello");
  return { tune: async () => ({ name: "Ollama, a request a token", score }), stop() {} };
}

async function openOurs(type) {
  const model = await openEmbedded(`hf:${options.repo}:${type}`, { threads });
  const scorer = await openScorer(model, { settings: JOB.settings, cache: false });
  async function score(pairs) {
    const failed = (await scorer.loglikelihood(pairs)).find(({ error }) => error);
    if (failed) throw new Error(failed.error);
  }
  await score([WARM_UP]);
  return { name: `swapgate, ${type}`, score, model, tokens: () => scorer.usage().promptTokens };
}

/** Takes turns over slices of the work, so that a change in the machine's speed reaches every side. */
async function race(items, other) {
  const sorted = items.toSorted((a, b) => (a.pairs[0].context < b.pairs[0].context ? -1 : 1));
  const sides = other ? [...ours, other] : ours;
  const seconds = sides.map(() => 0);
  const raw = [];
  const before = ours[0].tokens();
  for (let start = 0; start < sorted.length; start += ITEMS_PER_TURN) {
    const pairs = pairsOf(sorted.slice(start, start + ITEMS_PER_TURN));
    for (const [index, { score }] of sides.entries()) {
      // Before and after the side that is held to it.
      if (index <= 1) raw.push(await timed(binding.readPrompt));
      seconds[index] += await timed(() => score(pairs));
    }
  }
  const rowOf = (own) => ({
    seconds: round(own),
    ...(other && { "times as fast": round(seconds.at(-1) / own) }),
  });
  console.table(Object.fromEntries(sides.map(({ name }, index) => [name, rowOf(seconds[index])])));
  const [unique, rawSpeed] = [await uniqueTokens(items), RAW_PROMPT_TOKENS / median(raw)];
  console.log(
    `  ${ours[0].name}: ${ours[0].tokens() - before} tokens evaluated, ${unique} unique; ` +
      `${round(seconds[0] / (unique / rawSpeed))} times their time at ${Math.round(rawSpeed)} tokens a second`,
  );
}

const WORKLOADS = [
  { name: "5-shot MMLU", task: "mmlu", count: options.mmlu, shots: 5, subjects: options.subjects.split(",") },
  { name: "HellaSwag", task: "hellaswag", count: options.hellaswag },
  { name: "ARC-Easy", task: "arc_easy", count: options.arc },
];
const RIVALS = { "lm-eval": lmEvalRival, ollama: ollamaRival, none: () => undefined };
if (!(options.rival in RIVALS)) throw new Error(`--rival is one of ${Object.keys(RIVALS).join(", ")}.`);

const ours = [];
for (const type of options.weights.split(",")) ours.push(await openOurs(type));
const binding = await openBinding(ours[0].model.weightsPath);
await binding.readPrompt();
const rival = await RIVALS[options.rival](ours[0].model.weightsPath);

console.log(describeMachine());
console.log(`${options.repo}, ${threads} thread(s), ${options.cpu ? "processor" : "wall"} time`);
for (const { name, task, count, shots, subjects } of WORKLOADS.filter(({ count }) => Number(count) > 0)) {
  const items = await itemsOf(task, { data: options.data, subjects, limit: Number(count) }, shots);
  console.log(`\n${name}, ${items.length} items`);
  await race(items, await rival?.tune(items));
}
rival?.stop();
for (const { model } of ours) await model.close();
