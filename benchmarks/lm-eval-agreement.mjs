// Compares swapgate with lm-evaluation-harness item by item: the prompts, and then the scores on the same weights.
// Usage: node benchmarks/lm-eval-agreement.mjs --data DIR [--items 200] [--lines 60] [--work DIR]
//   [--prompts-only | --errors]
// --errors also scores with the harness in bfloat16 and with each type of weights, against the harness in float32.
// Each side's results are kept in --work, so a second call with the same folder continues the first.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { WEIGHT_TYPES } from "../dist/models/convert/weight-types.js";
import { MMLU_SUBJECTS } from "../dist/tasks/built-in/mmlu-subjects.js";
import { findTask } from "../dist/tasks/catalogue.js";
import { loadDataset } from "../dist/tasks/dataset.js";
import { evaluateItems } from "../dist/tasks/evaluate.js";
import { preparePrompts } from "../dist/tasks/prompts.js";

const { values: options } = parseArgs({
  options: {
    data: { type: "string", default: "data" },
    repo: { type: "string", default: "HuggingFaceTB/SmolLM2-135M-Instruct" },
    items: { type: "string" },
    lines: { type: "string", default: "60" },
    work: { type: "string" },
    "prompts-only": { type: "boolean", default: false },
    errors: { type: "boolean", default: false },
    json: { type: "boolean", default: false },
  },
});
const data = resolve(options.data);
const work = resolve(options.work ?? mkdtempSync(join(tmpdir(), "swapgate-agreement-")));
const SHORT_SUBJECTS = ["abstract_algebra", "management", "miscellaneous", "world_religions"];

/** The opening lines of WikiText, as a data folder of their own. */
function excerpt() {
  const file = "wikitext2/wiki.test.raw";
  const lines = readFileSync(join(data, file), "utf8").split("\n").slice(0, Number(options.lines));
  mkdirSync(join(work, "excerpt/wikitext2"), { recursive: true });
  writeFileSync(join(work, "excerpt", file), `${lines.join("\n")}\n`);
  return join(work, "excerpt");
}

function scoredRuns(items = 200) {
  const subjects = SHORT_SUBJECTS.slice(0, Math.ceil(items / 50));
  const mmlu = { task: "mmlu", subjects, limit: Math.ceil(items / subjects.length) };
  const runs = [
    { ...mmlu, name: "mmlu-0-shot" },
    { ...mmlu, name: "mmlu-5-shot", shots: 5 },
    { task: "hellaswag", limit: items },
    { task: "arc_easy", limit: Math.ceil(items / 2) },
    { task: "arc_challenge", limit: Math.ceil(items / 2) },
    { task: "winogrande", limit: items },
    // A short context makes the scoring roll over several windows.
    { task: "wikitext", data: excerpt(), context: items < 50 ? 128 : 512 },
  ];
  return runs.map((run) => ({ ...run, weights: options.repo }));
}

/** The shot counts reach both of Python's sampling methods, with and without the extra draw. */
function promptRuns(limit) {
  const runs = [
    { task: "mmlu", subjects: limit ? SHORT_SUBJECTS : Object.keys(MMLU_SUBJECTS), shots: 1 },
    { task: "hellaswag" },
    { task: "arc_easy", shots: 2 },
    { task: "arc_challenge", shots: 25, limit: limit ?? 100 },
    { task: "winogrande", shots: 5 },
    { task: "winogrande", shots: 30, limit: limit ?? 50 },
    { task: "gsm8k", shots: 5 },
    { task: "wikitext" },
  ];
  return runs.map((run) => ({ limit, ...run, name: `prompts-${run.task}-${run.shots ?? 0}-shot` }));
}

/** What swapgate would send for each item, in the shape in which the harness logs it. */
async function requestsOf(run) {
  const dataset = await loadDataset(await findTask(run.task), run);
  const prompts = await preparePrompts(dataset, { shots: run.shots });
  const sent = new Map();
  for (const item of dataset.items) {
    const keep = (shape) => async (requests) => sent.set(item.id, requests.map(shape));
    const listener = {
      scoring: { method: "exact" },
      loglikelihood: keep(({ context, continuation }) => [context, continuation]),
      loglikelihoodRolling: keep((text) => [text]),
      generateUntil: keep(({ input, settings }) => [
        input,
        { until: settings.stop, do_sample: false, temperature: 0 },
      ]),
    };
    await evaluateItems(listener, prompts, [item], {});
  }
  return sent;
}

function recordOf(run, type) {
  const path = join(work, `${run.name}.${type}.jsonl`);
  const flags = ["data", "shots", "limit", "subjects", "context"].filter((flag) => run[flag] !== undefined);
  const args = [
    "bench",
    run.task,
    "--model",
    `hf:${options.repo}:${type}`,
    ...flags.map((flag) => `--${flag}=${run[flag]}`),
  ];
  const command = resolve(import.meta.dirname, "../dist/cli/main.js");
  execFileSync(process.execPath, [command, ...args, existsSync(path) ? "--resume" : "--out", path], {
    stdio: ["ignore", "ignore", "inherit"],
  });
  const lines = readFileSync(path, "utf8").trim().split("\n").map(JSON.parse);
  return { results: new Map(lines.map((line) => [line.id, line])), summary: lines.at(-1).tasks[0] };
}

const referencePath = (run, dtype) => join(work, `${run.name}.lm-eval-${dtype}.json`);
const referenceOf = (run, dtype) => JSON.parse(readFileSync(referencePath(run, dtype), "utf8"));
const logprobsOf = ({ replies }) => replies.map(([[logprob]]) => logprob);
const perplexityOf = ({ metrics }) => metrics[0]["word_perplexity,none"];

/** What swapgate scored: the perplexity of a text, or else each item's result by its id. */
function ourScores(run, type) {
  const { results, summary } = recordOf(run, type);
  return run.task === "wikitext" ? summary.metrics.word_perplexity.value : results;
}

/** The same from the harness. */
function theirScores(run, dtype) {
  const reference = referenceOf(run, dtype);
  if (run.task === "wikitext") return perplexityOf(reference);
  const resultOf = (sample) => ({
    logprobs: logprobsOf(sample),
    correct: Object.fromEntries(Object.entries(sample).filter(([name]) => name.startsWith("acc"))),
  });
  return new Map(reference.samples.map((sample) => [idOf(run, sample), resultOf(sample)]));
}

function compareScores(run, scores) {
  const exact = theirScores(run, "float32");
  if (run.task === "wikitext")
    return { perplexity: scores, lm_eval_perplexity: exact, perplexity_gap: Math.abs(scores / exact - 1) };
  const likeliest = ({ logprobs }) => logprobs.indexOf(Math.max(...logprobs));
  const pairs = [...exact].map(([id, theirs]) => ({ theirs, ours: scores.get(id) }));
  const gaps = pairs.flatMap(({ ours, theirs }) =>
    theirs.logprobs.map((value, i) => Math.abs(value - ours.logprobs[i])),
  );
  const gradedAlike = ({ ours, theirs }) =>
    Object.entries(ours.correct).every(([name, right]) => theirs.correct[name] === +right);
  gaps.sort((a, b) => a - b);
  return {
    same_prediction: pairs.filter(({ ours, theirs }) => likeliest(ours) === likeliest(theirs)).length,
    same_grades: pairs.filter(gradedAlike).length,
    median_gap: gaps[gaps.length >> 1],
    largest_gap: gaps.at(-1),
  };
}

function idOf({ task }, { subject, row }) {
  return [task, subject, String(row)].filter(Boolean).join("/");
}

const items = options.items && Number(options.items);
const runs = (options["prompts-only"] ? promptRuns(items) : scoredRuns(items)).map((run) => ({
  data,
  shots: 0,
  name: run.task,
  ...run,
}));
const dtypes = options.errors ? ["float32", "bfloat16"] : ["float32"];
mkdirSync(work, { recursive: true });
execFileSync("python3", [join(import.meta.dirname, "lm_eval_reference.py")], {
  input: JSON.stringify(
    runs.flatMap((run) => dtypes.map((dtype) => ({ ...run, dtype, out: referencePath(run, dtype) }))),
  ),
  stdio: ["pipe", process.stderr, "inherit"],
});

const rows = {};
for (const run of runs) {
  const reference = referenceOf(run, "float32");
  const sent = await requestsOf(run);
  const alike = reference.samples.filter((sample) =>
    isDeepStrictEqual(sent.get(idOf(run, sample)), sample.requests),
  );
  rows[run.name] = {
    items: sent.size,
    // The harness logs an item once for each of its filters.
    same_prompts: new Set(alike.map((sample) => idOf(run, sample))).size,
    ...(run.weights && compareScores(run, ourScores(run, WEIGHT_TYPES[0]))),
  };
  if (!options.errors || !run.weights) continue;
  for (const type of WEIGHT_TYPES.slice(1))
    rows[`${run.name}, ${type}`] = compareScores(run, ourScores(run, type));
  rows[`${run.name}, lm-eval in bfloat16`] = compareScores(run, theirScores(run, "bfloat16"));
}
if (options.json) console.log(JSON.stringify(rows));
else console.table(rows);
