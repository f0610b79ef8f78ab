import { existsSync, statSync } from "node:fs";
import { Option } from "commander";
import type { Source } from "../../api/baselines.js";
import { type CompareChoices, compareSources } from "../../api/compare.js";
import { commonKind, compareBenchRecords, reportOfComparison } from "../../api/report.js";
import { readConfig, type Thresholds, thresholdsSchema } from "../../config/config.js";
import { DEFAULT_THRESHOLDS } from "../../evals/gate/compare/rules.js";
import { FORMATS, type Format } from "../../report/render.js";
import { InputError } from "../../support/errors.js";
import { marginOption } from "../benchmark-options.js";
import { EXIT, VERDICT_EXITS } from "../exit.js";
import type { MeasureFlags } from "../measure.js";
import { withInstalledModels } from "../model-names.js";
import { suggestAnswers, suggestPromotingCandidate } from "../next-steps.js";
import {
  choicesOf,
  jobOption,
  outputOptions,
  processOptions,
  promptCacheOption,
  serverOptions,
  settingOptions,
  suiteOptions,
  untilDecidedOption,
} from "../options.js";
import { numberIn, positiveInteger } from "../parsers.js";
import { prepareExport, present, suggestPage } from "../present.js";
import { invocationOf, recordOptions } from "../resume.js";
import { howToContinue, restoreComparison } from "../resume-comparison.js";
import { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

interface CompareFlags extends MeasureFlags, CompareChoices {
  job?: string[];
  format?: Format;
  lossCases?: number;
  lossPoints?: number;
  latencyRatio?: number;
  latencyMs?: number;
  margin?: number;
}

const BENCHMARK_OPTIONS = ["margin", "format", "json", "export"];

export const command: Subcommand = new Subcommand("compare")
  .summary("say for each job whether to swap the baseline for a candidate")
  .description(
    "Says swap, keep or undecided for each job, and exits with 0, 1 or 3. Each side is a record or a model; what is missing is measured. Given a candidate alone, it compares with the incumbents in swapgate.lock.",
  )
  .usage("[options] [baseline] <candidate>")
  .argument("[baseline]", "a record or a model; leave it out to use the incumbents")
  .argument("[candidate]", "a record or a model")
  .examples(
    "swapgate compare llama3.2:3b qwen3:4b",
    "swapgate compare qwen3:4b --job extraction",
    "swapgate compare runs/before.jsonl runs/after.jsonl --export report/",
  )
  .hook("preAction", restoreComparison)
  .action(run);

const threshold = (flags: string, key: keyof Thresholds, text: string): Option =>
  new Option(flags, `${text} (default: ${DEFAULT_THRESHOLDS[key]})`).argParser(
    numberIn(thresholdsSchema.shape[key]),
  );

command.group("Verdict", [
  jobOption("compare, and measure, only these jobs"),
  threshold("--loss-cases <n>", "loss_cases", "keep when this many non-critical cases are lost, net"),
  threshold("--loss-points <points>", "loss_points", "and that is more than this many points"),
  threshold(
    "--latency-ratio <x>",
    "latency_ratio",
    "keep when the median or mean latency is over this many times as long",
  ),
  threshold("--latency-ms <ms>", "latency_ms", "and at least this much longer"),
  marginOption("for benchmark records, "),
]);
command.group("Cases", [
  ...suiteOptions(),
  new Option(
    "--repeat <n>",
    "passes over the suite (default: as in the other side's record, else 1)",
  ).argParser(positiveInteger),
  new Option(
    "--tuning <file>",
    "a second pass for the candidate, with another system prompt, wording or settings",
  ),
  promptCacheOption(),
  untilDecidedOption(),
  new Option("--fresh", "measure the named models even if a stored run matches"),
]);
command.group("Model", serverOptions());
command.group("Generation", settingOptions());
command.group("Memory", processOptions());
command.group("Output", [
  new Option("--format <format>", "(default: text)").choices(FORMATS).conflicts("json"),
  ...recordOptions("measure the candidate into this record"),
  ...outputOptions(),
]);

async function run(): Promise<void> {
  const options = command.opts<CompareFlags>();
  const [candidate, baseline] = command.args.toReversed();
  if (candidate === undefined) {
    const remedy = "Name a baseline and a candidate, ahead of --cases or --job.";
    throw new InputError("There is nothing to compare.", await withInstalledModels(remedy, options));
  }
  prepareExport(options);
  const records = command.args.filter(isRecordPath);
  if ((await commonKind(records)) === "bench") return compareBenchmarks(records, options);
  if (options.margin !== undefined)
    throw new InputError(
      "--margin is for benchmark records.",
      "For cases, set --loss-cases and --loss-points.",
    );
  const thresholds = {
    loss_cases: options.lossCases,
    loss_points: options.lossPoints,
    latency_ratio: options.latencyRatio,
    latency_ms: options.latencyMs,
  };
  const invocation = invocationOf(command);
  const compared = await compareSources(
    baseline === undefined ? "incumbents" : sourceOf(baseline),
    sourceOf(candidate),
    { ...choicesOf(options), jobs: options.job, thresholds, invocation },
    readConfig(options.config),
    {
      ...terminal.control,
      start: options.start,
      onUnfinished: (record) => terminal.setResume(howToContinue(record, command)),
    },
  );
  const { comparison } = compared;
  const { verdict, cleared } = comparison;
  process.exitCode = verdict === "swap" && !cleared ? EXIT.noVerdict : VERDICT_EXITS[verdict];
  suggestAnswers(comparison, baseline === undefined, options);
  await present(reportOfComparison(compared), options);
  if (cleared && !terminal.wantsJson) await suggestPromotingCandidate(comparison, options);
}

async function compareBenchmarks([baseline = "", candidate]: string[], options: CompareFlags): Promise<void> {
  if (candidate === undefined) {
    throw new InputError(
      `${baseline} is a benchmark record, and can be compared only with another.`,
      "To measure a model against it, use swapgate bench --baseline.",
    );
  }
  const stray = command.typed().find((option) => !BENCHMARK_OPTIONS.includes(option.name()))?.long;
  if (stray) throw new InputError(`${stray} does not apply to benchmark records.`, "Leave it out.");
  const { report, verdict } = await compareBenchRecords(baseline, candidate, options.margin);
  process.exitCode = VERDICT_EXITS[verdict];
  suggestPage("report", [baseline, candidate]);
  await present(report, options);
}

function sourceOf(operand: string): Source {
  return isRecordPath(operand) ? { record: operand } : { model: operand };
}

/** A name that ends like a record is taken for one, so that a mistyped path is not looked up as a model. */
function isRecordPath(operand: string): boolean {
  if (/\.gguf$/i.test(operand)) return false;
  return /\.(jsonl?|ndjson)$/i.test(operand) || (existsSync(operand) && statSync(operand).isFile());
}
