import { Command, Option } from "commander";
import { pickAmong, promotePicks } from "../../api/pick/pick.js";
import { readConfig } from "../../config/config.js";
import { LOCK_FILE } from "../../evals/gate/incumbents.js";
import { CRITERIA, type PickHeader } from "../../evals/pick/record.js";
import { outcomeOfPick, summarizePick } from "../../evals/pick/summary.js";
import { pickReport } from "../../evals/pick/view.js";
import { parseAddress } from "../../models/http/address.js";
import { CLEARANCE_EXITS } from "../exit.js";
import { type MeasureFlags, showMeasured } from "../measure.js";
import {
  addGroup,
  choicesOf,
  example,
  outputOptions,
  processOptions,
  promptCacheOption,
  serverOptions,
  settingOptions,
  startOption,
  suiteOptions,
} from "../options.js";
import { names, positiveInteger } from "../parsers.js";
import { invocationOf, recordOptions, restoreInvocation } from "../resume.js";
import type { SuiteFlags } from "../suite.js";
import { terminal } from "../terminal.js";

interface PickFlags extends MeasureFlags, SuiteFlags {
  by?: PickHeader["by"];
  job?: string[];
  promote?: boolean;
}

export const command: Command = new Command("pick")
  .summary("find the smallest or fastest usable model for each job")
  .description(
    "Tries models from the smallest up, and names for each job the first that is usable, and the best one for all jobs. Exits with 1 if a job has no pick. With no models named, tries those under models: in the configuration, else all on the server.",
  )
  .argument(
    "[models...]",
    "names on the server (or a beginning and *), GGUF files, folders, keys under models:, or hf:org/repo:*",
  )
  .addHelpText(
    "after",
    example(
      "swapgate pick qwen3:1.7b qwen3:4b qwen3:8b --promote",
      "swapgate pick 'hf:unsloth/Qwen3-4B-GGUF:*' --max-memory 4G",
      "swapgate pick models/ --by speed --export report/",
    ),
  )
  .hook("preAction", restoreInvocation)
  .action(run);

addGroup(command, "Choice", [
  new Option("--by <criterion>", "the smallest usable model, or the fastest (default: size)").choices(
    CRITERIA,
  ),
  new Option("--job <name...>", "only these jobs").argParser(names),
  new Option("--promote", "make each pick the incumbent of its job"),
]);
addGroup(command, "Cases", [
  ...suiteOptions(),
  new Option("--repeat <n>", "passes over the suite (default: 1)").argParser(positiveInteger),
  promptCacheOption(),
  new Option("--fresh", "measure each model even if stored results match"),
]);
addGroup(command, "Model", [...serverOptions(), startOption()]);
addGroup(command, "Generation", settingOptions());
addGroup(command, "Memory", [
  new Option("--ignore-estimate", "try a model even if it clearly cannot fit"),
  ...processOptions(),
]);
addGroup(command, "Output", [...recordOptions(), ...outputOptions()]);

async function run(models: string[], flags: PickFlags): Promise<void> {
  const host = flags.host === undefined ? undefined : parseAddress(flags.host).base;
  const choices = { ...choicesOf(flags), jobs: flags.job, invocation: invocationOf(command, host) };
  const record = await showMeasured(flags, pickReport, (control) =>
    pickAmong(models, choices, readConfig(flags.config), control),
  );
  process.exitCode = CLEARANCE_EXITS[outcomeOfPick(summarizePick(record))];
  if (!flags.promote) return;
  const promoted = await promotePicks(record);
  if (promoted.length > 0)
    terminal.note(
      `Promoted for ${promoted.map(({ job }) => job).join(", ")}. Commit ${LOCK_FILE} and incumbents/.`,
    );
}
