import { Option } from "commander";
import { loadProject } from "../../api/project.js";
import { prepareTuning, saveTuning } from "../../api/save-tuning.js";
import { selectCases } from "../../cases/suite.js";
import { type Config, readConfig } from "../../config/config.js";
import type { Subject } from "../../config/subject.js";
import { DEFAULT_CASE_VARIANTS, readCaseVariants } from "../../evals/ablate/case-variants.js";
import { planOnCases } from "../../evals/ablate/on-cases.js";
import { MMLU_SELECTION, planOnTask } from "../../evals/ablate/on-task.js";
import { ABLATE_RECORD, type AblateHeader, INTERVALS } from "../../evals/ablate/record.js";
import { type Experiment, runAblation } from "../../evals/ablate/run.js";
import { DEFAULT_SHOTS } from "../../evals/ablate/task-variants.js";
import { ablationReport } from "../../evals/ablate/view.js";
import { DEFAULT_MARGIN } from "../../stats/difference.js";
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
import { CARRIED, carried, commandLine } from "../command-line.js";
import { EXIT } from "../exit.js";
import { type MeasureFlags, measureCommand, measuringCommand, subjectOf } from "../measure.js";
import { takeModelOperand } from "../model-names.js";
import { processOptions, type SuiteFlags, settingOptions, suiteOptions } from "../options.js";
import { names } from "../parsers.js";
import { suggestSettlingItems } from "../resume.js";
import { terminal } from "../terminal.js";

interface AblateFlags extends MeasureFlags, Selection, PromptFlags, ScoringFlags, SuiteFlags {
  variants?: string;
  interval: AblateHeader["interval"];
  untilDecided?: boolean;
  margin?: number;
  only?: string[];
  saveTuning?: string;
}

const TASK_OPTIONS = [...selectionOptions(), ...promptOptions(), ...scoringOptions()];
const CASE_OPTIONS = [
  ...suiteOptions(),
  new Option("--only <name...>", "use only these case ids or jobs").argParser(names),
  new Option("--save-tuning <file>", "save the winner there, for: swapgate run --tuning"),
  ...processOptions(),
];

export const command = measuringCommand("ablate")
  .summary("find out which prompt variant is really better")
  .description(
    `Runs prompt variants over the same items and compares each with the baseline. By default they are baseline, fewshot (${DEFAULT_SHOTS} shots, or --shots), format and fewshot_format, on ${MMLU_SELECTION.limit} questions from each of ${MMLU_SELECTION.subjects.length} MMLU subjects (--subjects all takes every subject).`,
  )
  .argument("[task]", `${TASK_NAMES.join(", ")}, or a .yaml task file (default: mmlu)`)
  .examples(
    "swapgate ablate mmlu --model phi3 --subjects marketing,philosophy --limit 50",
    "swapgate ablate gsm8k --model phi3 --variants variants.yaml --until-decided",
    "swapgate ablate --cases cases/ --model phi3 --variants variants.yaml --save-tuning tuning.yaml",
  )
  .allowExcessArguments()
  .action(ablate);

command.group("Comparison", [
  new Option("--variants <file>", "your own variants, in YAML"),
  new Option("--interval <method>", "how the 95% interval of each accuracy is computed")
    .choices(INTERVALS)
    .default("wilson"),
  new Option("--until-decided", "stop each variant once its difference from the baseline is known"),
  marginOption("with it, "),
]);
command.group("On a benchmark", TASK_OPTIONS);
command.group("On your cases", CASE_OPTIONS);
command.group("Generation", settingOptions());

async function ablate(): Promise<void> {
  if (command.getOptionValue("model") === undefined) takeModelOperand(command, isModelName);
  const [[task, ...more], options] = [command.args, command.opts<AblateFlags>()];
  if (more.length > 0) throw new InputError("ablate takes one task.", "Run it once for each.");
  assertOneMode(task, options);
  const { interval, untilDecided, margin = DEFAULT_MARGIN, saveTuning: tuningPath } = options;
  if (tuningPath !== undefined) prepareTuning(tuningPath, options.resume !== undefined);
  const config = readConfig(options.config);
  const subject = await subjectOf(command, config);
  const experiment = await (options.cases
    ? onCases(options, subject, config)
    : onTask(task, options, subject));

  const plan = { experiment, interval, until_decided: untilDecided ? { margin } : null };
  const view = { kind: ABLATE_RECORD, report: ablationReport };
  const record = await measureCommand(command, subject, view, (model, writer) =>
    runAblation(model, plan, writer, terminal.control),
  );
  const hasErrors = record.results.some(({ status }) => status === "error");
  if (tuningPath !== undefined) {
    const { isSaved, text } = saveTuning(tuningPath, record);
    terminal.note(text);
    const flags = carried(options, ["model"], CARRIED.server, CARRIED.suite, CARRIED.settings, ["only"]);
    if (isSaved) terminal.setNext(commandLine("run", [], { ...flags, tuning: tuningPath }));
  }
  if (hasErrors) suggestSettlingItems(record, record.results, options);
  process.exitCode = hasErrors ? EXIT.noVerdict : EXIT.done;
}

function onTask(task = "mmlu", options: AblateFlags, subject: Subject): Promise<Experiment> {
  const request = { task, selection: options, style: styleOf(options, subject), variants: options.variants };
  return planOnTask(request, scorerOptionsOf(options, subject));
}

async function onCases(options: AblateFlags, subject: Subject, config: Config): Promise<Experiment> {
  const { suite, checker } = await loadProject(options, config, terminal.control);
  const cases = options.only ? selectCases(suite.cases, options.only) : suite.cases;
  const variants =
    options.variants === undefined ? DEFAULT_CASE_VARIANTS : readCaseVariants(options.variants, suite.cases);
  return planOnCases(cases, variants, { ...subject, checker, ...terminal.control });
}

function assertOneMode(task: string | undefined, { cases, margin, untilDecided }: AblateFlags): void {
  if (margin !== undefined && !untilDecided)
    throw new InputError("--margin says when to stop early.", "Add --until-decided.");
  if (cases && task !== undefined)
    throw new InputError(`Both ${task} and --cases were given.`, "Choose one.");
  const stray = command.typed(cases ? TASK_OPTIONS : CASE_OPTIONS)[0]?.long;
  if (!stray) return;
  throw cases
    ? new InputError(
        `${stray} is for benchmarks, not for --cases.`,
        "Use --only to choose cases, and --variants to change their prompts.",
      )
    : new InputError(`${stray} is for your own cases, not for a benchmark.`, "Name them with --cases.");
}
