import { Option } from "commander";
import { compareBench } from "../../evals/bench/compare.js";
import { planBench } from "../../evals/bench/plan.js";
import { BENCH_RECORD, type BenchRecord } from "../../evals/bench/record.js";
import { runBench } from "../../evals/bench/run.js";
import { benchComparisonReport } from "../../evals/bench/view/comparison.js";
import { benchReport } from "../../evals/bench/view.js";
import { readFinished } from "../../records/read.js";
import type { Report } from "../../report/document.js";
import { InputError } from "../../support/errors.js";
import { TASK_NAMES } from "../../tasks/catalogue.js";
import type { Selection } from "../../tasks/dataset.js";
import {
  isModelName,
  marginOption,
  type PromptFlags,
  promptOptions,
  type ScoringFlags,
  scorerOptionsOf,
  scoringOptions,
  selectionOptions,
  styleOf,
} from "../benchmark-options.js";
import { EXIT, VERDICT_EXITS } from "../exit.js";
import { type MeasureFlags, measureCommand, measuringCommand, subjectOf } from "../measure.js";
import { takeModelOperand, withInstalledModels } from "../model-names.js";
import { settingOptions } from "../options.js";
import { suggestPage } from "../present.js";
import { adoptInvocation, suggestSettlingItems } from "../resume.js";
import type { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

interface BenchFlags extends MeasureFlags, Selection, PromptFlags, ScoringFlags {
  baseline?: string;
  untilDecided?: boolean;
  margin?: number;
}

export const command: Subcommand = measuringCommand("bench")
  .summary("score MMLU, HellaSwag and other benchmarks, or your own task file")
  .description("Scores benchmarks with the prompts and metrics of lm-evaluation-harness.")
  .argument("[task...]", `${TASK_NAMES.join(", ")}, or a .yaml task file`)
  .examples(
    "swapgate bench mmlu hellaswag --model phi3 --limit 20 --shots 5",
    "swapgate bench --baseline runs/phi3.jsonl --model qwen3 --until-decided",
  )
  .action(bench);

command.group("Items", selectionOptions());
command.group("Prompts", promptOptions());
command.group("Scoring", scoringOptions());
command.group("Comparison", [
  new Option("--baseline <record>", "score this record's items, and compare with it"),
  new Option("--until-decided", "stop once the difference from the baseline is known"),
  marginOption(),
]);
command.group("Generation", settingOptions());

async function bench(): Promise<void> {
  if (command.getOptionValue("model") === undefined) takeModelOperand(command, isModelName);
  const baseline = await baselineOf(command.opts());
  if (baseline) inheritFrom(baseline);
  const [tasks, options] = [command.args, command.opts<BenchFlags>()];
  if (tasks.length === 0) {
    const cause =
      options.model === undefined ? "Name a task." : `Name a task for the model ${options.model}.`;
    const remedy = `Choose from: ${TASK_NAMES.join(", ")}, or a .yaml task file.`;
    throw new InputError(cause, await withInstalledModels(remedy, options));
  }
  const subject = await subjectOf(command);
  const { untilDecided, margin } = options;
  const style = styleOf(options, subject);
  const request = { tasks, selection: options, style, baseline, untilDecided, margin };
  const plan = await planBench(request, terminal.control);

  const report = (record: BenchRecord): Report =>
    baseline
      ? benchComparisonReport(compareBench(baseline, record, margin), baseline, record)
      : benchReport(record);
  const record = await measureCommand(command, subject, { kind: BENCH_RECORD, report }, (model, writer) =>
    runBench(model, plan, writer, scorerOptionsOf(options, subject)),
  );
  if (baseline && options.export === undefined) suggestPage("report", [baseline.path, record.path]);
  const hasErrors = record.results.some(({ status }) => status === "error");
  if (hasErrors) suggestSettlingItems(record, record.results, options);
  const verdict = baseline && compareBench(baseline, record, margin).verdict;
  process.exitCode = hasErrors && verdict !== "keep" ? EXIT.noVerdict : VERDICT_EXITS[verdict ?? "swap"];
}

/** A candidate with fewer shots, or less context or output, than the baseline had would lose for that alone. */
function inheritFrom({ header }: BenchRecord): void {
  if (!header.invocation) return;
  const lacksSubjects = command.args.length > 0 && !command.args.includes("mmlu");
  const options = [...selectionOptions(), ...promptOptions(), ...settingOptions()];
  adoptInvocation(
    command,
    header.invocation,
    options.filter(({ long }) => !(lacksSubjects && long === "--subjects")),
  );
}

async function baselineOf({ baseline, untilDecided, margin }: BenchFlags): Promise<BenchRecord | undefined> {
  if (baseline !== undefined) return readFinished(baseline, BENCH_RECORD);
  if (!untilDecided && margin === undefined) return undefined;
  throw new InputError(
    `${untilDecided ? "--until-decided" : "--margin"} needs something to compare with.`,
    "Name another model's record with --baseline.",
  );
}
