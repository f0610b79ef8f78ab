import { existsSync, statSync } from "node:fs";
import { Command, Option } from "commander";
import type { Source } from "../../api/baselines.js";
import { compareSources } from "../../api/compare.js";
import type { RecordChoices } from "../../api/measure.js";
import { commonKind, compareBenchRecords, reportOfComparison } from "../../api/report.js";
import { readConfig, type Thresholds, thresholdsSchema } from "../../config/config.js";
import { DEFAULT_THRESHOLDS } from "../../evals/gate/compare/rules.js";
import { resumeCommand, type StoredRecord } from "../../records/record.js";
import type { Report } from "../../report/document.js";
import { FORMATS, type Format } from "../../report/render.js";
import { InputError } from "../../support/errors.js";
import { shellWord } from "../../support/text.js";
import { marginOption } from "../benchmark-options.js";
import { EXIT, VERDICT_EXITS } from "../exit.js";
import type { MeasureFlags } from "../measure.js";
import {
  addGroup,
  choicesOf,
  example,
  namesOfOptions,
  outputOptions,
  processOptions,
  promptCacheOption,
  serverOptions,
  settingOptions,
  startOption,
  suiteOptions,
  typedAmong,
} from "../options.js";
import { names, numberIn, positiveInteger } from "../parsers.js";
import { prepareExport, present } from "../present.js";
import { recordOptions } from "../resume.js";
import { type SuiteFlags, untilDecidedOption } from "../suite.js";
import { terminal } from "../terminal.js";

interface CompareFlags extends MeasureFlags, SuiteFlags {
  job?: string[];
  repeat?: number;
  tuning?: string;
  fresh?: boolean;
  untilDecided?: boolean;
  format?: Format;
  lossCases?: number;
  lossPoints?: number;
  latencyRatio?: number;
  latencyMs?: number;
  margin?: number;
}

interface Judged {
  report: Report;
  exitCode: number;
  next?: string;
}

const BENCHMARK_OPTIONS = ["margin", "format", "json", "export"];

export const command: Command = new Command("compare")
  .summary("say for each job whether to swap the baseline for a candidate")
  .description(
    "Says swap, keep or undecided for each job, and exits with 0, 1 or 3. Each side is a record or a model; what is missing is measured. Given a candidate alone, it compares with the incumbents in swapgate.lock.",
  )
  .usage("[options] [baseline] <candidate>")
  .argument("<baseline>", "a record or a model; leave it out to use the incumbents")
  .argument("[candidate]", "a record or a model")
  .addHelpText(
    "after",
    example(
      "swapgate compare llama3.2:3b qwen3:4b",
      "swapgate compare qwen3:4b --job extraction",
      "swapgate compare runs/before.jsonl runs/after.jsonl --export report/",
    ),
  )
  .action(run);

const threshold = (flags: string, key: keyof Thresholds, text: string): Option =>
  new Option(flags, `${text} (default: ${DEFAULT_THRESHOLDS[key]})`).argParser(
    numberIn(thresholdsSchema.shape[key]),
  );

addGroup(command, "Verdict", [
  new Option("--job <name...>", "compare, and measure, only these jobs").argParser(names),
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
addGroup(command, "Cases", [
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
addGroup(command, "Model", [...serverOptions(), startOption()]);
addGroup(command, "Generation", settingOptions());
addGroup(command, "Memory", processOptions());
addGroup(command, "Output", [
  new Option("--format <format>", "(default: text)").choices(FORMATS).conflicts("json"),
  ...recordOptions("measure the candidate into this record"),
  ...outputOptions(),
]);

async function run(first: string, second: string | undefined, options: CompareFlags): Promise<void> {
  prepareExport(options);
  const { report, exitCode, next } = await (second === undefined
    ? compare(undefined, first, options)
    : compare(first, second, options));
  process.exitCode = exitCode;
  await present(report, options);
  if (next) terminal.next(next, options);
}

async function compare(
  baseline: string | undefined,
  candidate: string,
  options: CompareFlags,
): Promise<Judged> {
  const records = [baseline ?? [], candidate].flat().filter(isRecordPath);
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
  const onUnfinished = ({ path }: StoredRecord): void => {
    terminal.resumeHint = howToContinue(path, options);
  };
  const compared = await compareSources(
    baseline === undefined ? "incumbents" : sourceOf(baseline),
    sourceOf(candidate),
    { ...choicesOf(options), jobs: options.job, thresholds },
    readConfig(options.config),
    { ...terminal.control, start: options.start, onUnfinished },
  );
  const { verdict, cleared } = compared.comparison;
  const exitCode = verdict === "swap" && !cleared ? EXIT.noVerdict : VERDICT_EXITS[verdict];
  const [before, after] = [
    compared.comparison.baselines[0]?.record ?? "",
    compared.comparison.candidate.record,
  ].map(shellWord);
  const next = cleared
    ? `swapgate promote ${after}, to make it the incumbent`
    : `swapgate report ${before} ${after} --out report.html, to read the answers side by side`;
  return { report: reportOfComparison(compared), exitCode, next };
}

async function compareBenchmarks(
  [baseline = "", candidate]: string[],
  options: CompareFlags,
): Promise<Judged> {
  if (candidate === undefined) {
    throw new InputError(
      `${baseline} is a benchmark record, and can be compared only with another.`,
      "To measure a model against it, use swapgate bench --baseline.",
    );
  }
  const forRuns = namesOfOptions(command.options).filter((name) => !BENCHMARK_OPTIONS.includes(name));
  const stray = typedAmong(command, forRuns);
  if (stray) throw new InputError(`${stray} does not apply to benchmark records.`, "Leave it out.");
  const { report, verdict } = await compareBenchRecords(baseline, candidate, options.margin);
  return { report, exitCode: VERDICT_EXITS[verdict] };
}

function sourceOf(operand: string): Source {
  return isRecordPath(operand) ? { record: operand } : { model: operand };
}

/** A name that ends like a record is taken for one, so that a mistyped path is not looked up as a model. */
function isRecordPath(operand: string): boolean {
  if (/\.gguf$/i.test(operand)) return false;
  return /\.(jsonl?|ndjson)$/i.test(operand) || (existsSync(operand) && statSync(operand).isFile());
}

function howToContinue(unfinished: string, { out, resume }: RecordChoices): string {
  const step =
    unfinished === (out ?? resume)
      ? `Repeat this command with --resume ${shellWord(unfinished)}`
      : `Finish the run with ${resumeCommand("run", unfinished)}, and repeat this command.`;
  return `Nothing finished is lost. ${step}`;
}
