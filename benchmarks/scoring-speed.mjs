// Times exact scoring beside its limit, lm-evaluation-harness, and one Ollama request a token.
// Usage: node benchmarks/scoring-speed.mjs --data DIR [--limit N] [--items 20] [--threads N] [--cpu] [--no-rivals]
// --limit cuts each MMLU subject short. --cpu counts processor time (Linux), for a machine that is not quiet.
import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { getLlama } from "node-llama-cpp";
import { openEmbedded } from "../dist/models/embedded/open.js";
import { openScorer } from "../dist/scoring/open.js";
import { DEFAULT_REPO, itemsOf, JOB, startOllama, tokensOf } from "./support/scoring.mjs";

const { values: options } = parseArgs({
  options: {
    data: { type: "string" },
    repo: { type: "string", default: DEFAULT_REPO },
    subjects: { type: "string", default: "abstract_algebra,computer_security" },
    limit: { type: "string" },
    items: { type: "string", default: "20" },
    threads: { type: "string", default: process.env.SWAPGATE_THREADS ?? String(availableParallelism()) },
    cpu: { type: "boolean", default: false },
    "no-rivals": { type: "boolean", default: false },
  },
});
const threads = Number(options.threads);
const RAW_PROMPT_TOKENS = 512;
const BATCH_SIZES = [1, 4, 16];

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
  for (const pair of items.flatMap(({ pairs }) => pairs)) {
    const { context, continuation } = await tokensOf(binding, pair);
    let node = root;
    for (const token of [...context, ...continuation.slice(0, -1)]) {
      if (!node.has(token)) count += 1;
      node = node.get(token) ?? node.set(token, new Map()).get(token);
    }
  }
  return count;
}

async function lmEvalRival(items) {
  const script = join(import.meta.dirname, "lm_eval_speed.py");
  const python = spawn("python3", [script, options.repo, options.threads], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const replies = createInterface(python.stdout)[Symbol.asyncIterator]();
  async function score(pairs, batch) {
    python.stdin.write(`${JSON.stringify({ pairs, batch })}\n`);
    if ((await replies.next()).done) throw new Error("lm-evaluation-harness stopped.");
  }
  await score(items[0].pairs, 1);
  const sample = items.slice(0, BATCH_SIZES.at(-1)).flatMap(({ pairs }) => pairs);
  const seconds = [];
  for (const batch of BATCH_SIZES) seconds.push(await timed(() => score(sample, batch)));
  const best = BATCH_SIZES[seconds.indexOf(Math.min(...seconds))];
  return {
    name: `lm-eval hf, batch ${best}`,
    score: (pairs) => score(pairs, best),
    stop: () => python.stdin.end(),
  };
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
  return { name: "Ollama, a request a token", score, stop() {} };
}

/** Takes turns over slices of the work, so that a change in the machine's speed reaches every side. */
async function race(items, slice, rival) {
  const sorted = items.toSorted((a, b) => (a.pairs[0].context < b.pairs[0].context ? -1 : 1));
  const seconds = { ours: 0, raw: 0, rival: 0 };
  const before = scorer.usage().promptTokens;
  for (let start = 0; start < sorted.length; start += slice) {
    const pairs = sorted.slice(start, start + slice).flatMap((item) => item.pairs);
    seconds.raw += await timed(binding.readPrompt);
    seconds.ours += await timed(async () => {
      const failed = (await scorer.loglikelihood(pairs)).find(({ error }) => error);
      if (failed) throw new Error(failed.error);
    });
    if (rival) seconds.rival += await timed(() => rival.score(pairs));
  }
  rival?.stop();
  const rawSpeed = (Math.ceil(sorted.length / slice) * RAW_PROMPT_TOKENS) / seconds.raw;
  const unique = await uniqueTokens(items);
  const round = (value) => Number(value.toFixed(2));
  return {
    items: items.length,
    unique_tokens: unique,
    evaluated_tokens: scorer.usage().promptTokens - before,
    raw_tokens_per_second: round(rawSpeed),
    seconds: round(seconds.ours),
    times_the_limit: round(seconds.ours / (unique / rawSpeed)),
    ...(rival && {
      rival: rival.name,
      rival_seconds: round(seconds.rival),
      times_as_fast: round(seconds.rival / seconds.ours),
    }),
  };
}

const { data } = options;
const mmlu = await itemsOf(
  "mmlu",
  { data, subjects: options.subjects.split(","), limit: options.limit && Number(options.limit) },
  5,
);
const hellaswag = await itemsOf("hellaswag", { data, limit: Number(options.items) });
const model = await openEmbedded(`hf:${options.repo}`, { threads });
const scorer = await openScorer(model, { settings: JOB.settings, cache: false });
const binding = await openBinding(model.weightsPath);
await binding.readPrompt();
await scorer.loglikelihood([{ context: "Warm", continuation: " up" }]);

const rivals = !options["no-rivals"];
console.log(`${options.repo}, ${threads} thread(s), ${options.cpu ? "processor" : "wall"} time`);
console.log("5-shot MMLU (targets: at most 1.15 times the limit, at least 3 times as fast)");
console.log(await race(mmlu, 24, rivals ? await lmEvalRival(mmlu) : undefined));
console.log("HellaSwag (targets: at most 1.75 times the limit, at least 8 times as fast)");
console.log(await race(hellaswag, 4, rivals ? await ollamaRival(model.weightsPath) : undefined));
await model.close();
