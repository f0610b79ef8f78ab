import { Option } from "commander";
import type { RunChoices } from "../../api/run.js";
import { DEFAULT_MODEL, measureRun, resolveRun } from "../../api/run.js";
import { readConfig } from "../../config/config.js";
import { clearanceOf } from "../../evals/gate/summary.js";
import { gateReport } from "../../evals/gate/view.js";
import { CARRIED, carried, commandLine, SOME_MODEL } from "../command-line.js";
import { CLEARANCE_EXITS } from "../exit.js";
import { type MeasureFlags, measuringCommand, showMeasured } from "../measure.js";
import { withInstalledModels } from "../model-names.js";
import { suggestPromoting } from "../next-steps.js";
import {
  choicesOf,
  processOptions,
  promptCacheOption,
  requireOption,
  settingOptions,
  suiteOptions,
  untilDecidedOption,
} from "../options.js";
import { names, positiveInteger } from "../parsers.js";
import { hasServerFault, suggestRetrying } from "../resume.js";
import { terminal } from "../terminal.js";

type RunFlags = MeasureFlags & RunChoices;

const ABOUT_THE_DEFAULT =
  "This model has 360 million parameters, so that it downloads quickly, and most cases are beyond it: they ask for exact JSON, citations and shell commands. Try one that you would really use.";

export const command = measuringCommand("run")
  .summary("put a model through your cases, and say which jobs it is usable for")
  .description(
    `Puts a model through the cases and says which jobs it is usable for. With no model named, runs ${DEFAULT_MODEL} in the embedded engine.`,
  )
  .examples("swapgate run --model llama3.2:3b --cases cases/mine.jsonl --require extraction")
  .action(run);

command.group("Cases", [
  ...suiteOptions(),
  new Option("--only <name...>", "run only these case ids or jobs").argParser(names),
  new Option("--repeat <n>", "passes over the suite; a case gets its worst status (default: 1)").argParser(
    positiveInteger,
  ),
  requireOption(),
  untilDecidedOption(),
  new Option("--tuning <file>", "a second pass with another system prompt, wording or settings"),
]);
command.group("Generation", settingOptions());
command.group("Timing", [
  promptCacheOption(),
  new Option(
    "--concurrency <n>",
    "cases at once, for a batching server; times then decide nothing (default: 1)",
  ).argParser(positiveInteger),
]);
command.group("Memory", processOptions());

async function run(flags: RunFlags): Promise<void> {
  const resolved = await resolveRun(choicesOf(flags), readConfig(flags.config), terminal.control);
  const isDefault = resolved.target.model === DEFAULT_MODEL && (flags.model ?? flags.resume) === undefined;
  if (isDefault) {
    const text = `No model was named with --model, so this runs ${DEFAULT_MODEL}.`;
    terminal.note(await withInstalledModels(text, flags));
  }
  const record = await showMeasured(flags, gateReport, (control) => measureRun(resolved, flags, control));
  process.exitCode = CLEARANCE_EXITS[clearanceOf(record, flags.require)];
  if (hasServerFault(record.results)) suggestRetrying(record, flags);
  else if (!isDefault) suggestPromoting(record);
  else {
    const next = commandLine("run", [], { model: SOME_MODEL, ...carried(flags, CARRIED.suite) });
    terminal.setNext(next, ABOUT_THE_DEFAULT);
  }
}
