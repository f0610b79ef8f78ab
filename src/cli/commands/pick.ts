import { Option } from "commander";
import type { PickChoices } from "../../api/pick/pick.js";
import { pickAmong, promotePicks } from "../../api/pick/pick.js";
import { readConfig } from "../../config/config.js";
import { LOCK_FILE } from "../../evals/gate/incumbents.js";
import type { PickRecord } from "../../evals/pick/record.js";
import { CRITERIA } from "../../evals/pick/record.js";
import { outcomeOfPick, summarizePick } from "../../evals/pick/summary.js";
import { pickReport } from "../../evals/pick/view.js";
import { commandLine } from "../command-line.js";
import { CLEARANCE_EXITS } from "../exit.js";
import { type MeasureFlags, showMeasured } from "../measure.js";
import { suggestComparing } from "../next-steps.js";
import {
  choicesOf,
  jobOption,
  outputOptions,
  processOptions,
  promptCacheOption,
  serverOptions,
  settingOptions,
  suiteOptions,
} from "../options.js";
import { positiveInteger } from "../parsers.js";
import {
  invocationOf,
  recordOptions,
  restoreInvocation,
  resultsIn,
  resumeLine,
  suggestSettling,
} from "../resume.js";
import { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

type PickFlags = MeasureFlags & PickChoices & { job?: string[]; promote?: boolean };

export const command: Subcommand = new Subcommand("pick")
  .summary("find the smallest or fastest usable model for each job")
  .description(
    "Tries models from the smallest up, and names for each job the first that is usable, and the best one for all jobs. Exits with 1 if a job has no pick. With no models named, tries those under models: in the configuration, else all on the server.",
  )
  .argument(
    "[models...]",
    "names on the server (or a beginning and *), GGUF files, folders, keys under models:, or hf:org/repo:*",
  )
  .examples(
    "swapgate pick qwen3:1.7b qwen3:4b qwen3:8b --promote",
    "swapgate pick 'hf:unsloth/Qwen3-4B-GGUF:*' --max-memory 4G",
    "swapgate pick models/ --by speed --export report/",
  )
  .hook("preAction", restoreInvocation)
  .action(run);

command.group("Choice", [
  new Option("--by <criterion>", "the smallest usable model, or the fastest (default: size)").choices(
    CRITERIA,
  ),
  jobOption(),
  new Option("--promote", "make each pick the incumbent of its job"),
]);
command.group("Cases", [
  ...suiteOptions(),
  new Option("--repeat <n>", "passes over the suite (default: 1)").argParser(positiveInteger),
  promptCacheOption(),
  new Option("--fresh", "measure each model even if stored results match"),
]);
command.group("Model", serverOptions());
command.group("Generation", settingOptions());
command.group("Memory", [
  new Option("--ignore-estimate", "try a model even if it clearly cannot fit"),
  ...processOptions(),
]);
command.group("Output", [...recordOptions(), ...outputOptions()]);

async function run(): Promise<void> {
  const flags = command.opts<PickFlags>();
  const choices = { ...choicesOf(flags), jobs: flags.job, invocation: invocationOf(command) };
  const record = await showMeasured(flags, pickReport, (control) =>
    pickAmong(command.args, choices, readConfig(flags.config), control),
  );
  process.exitCode = CLEARANCE_EXITS[outcomeOfPick(summarizePick(record))];
  const promoted = flags.promote ? await promotePicks(record) : [];
  if (promoted.length === 0) return suggestAfter(record, flags);
  const jobs = promoted.map(({ job }) => job).join(", ");
  terminal.note(`Promoted for ${jobs}. Commit ${LOCK_FILE} and incumbents/.`);
  suggestComparing(flags);
}

/** The page of a search holds no answers, so for a job without a pick it is a candidate's page that shows why. */
async function suggestAfter(record: PickRecord, flags: PickFlags): Promise<void> {
  const summary = summarizePick(record);
  const outcome = outcomeOfPick(summary);
  const unpicked = summary.jobs.find(({ pick }) => pick === null);
  const blocked = unpicked?.candidates.findLast(({ verdict }) => verdict === "blocked")?.model;
  const path = summary.models.find(({ model }) => model === blocked)?.record;
  if (outcome === "undecided") {
    const open = record.results.filter(({ jobs }) => jobs.some(({ verdict }) => verdict === "undecided"));
    suggestSettling(record, await resultsIn(open.map((turn) => turn.record)), flags);
  } else if (outcome === "usable") {
    const again = resumeLine("pick", record.path, { ...flags, export: undefined });
    terminal.setNext(
      `${again} --promote`,
      "Make each pick the incumbent of its job. Nothing is measured again.",
    );
  } else if (path) {
    const page = commandLine("report", [path], { out: "report.html" });
    terminal.setNext(page, `See why ${blocked} is blocked for ${unpicked?.job}.`);
  }
}
