import { Command, Option } from "commander";
import { rescoreRecord } from "../../api/rescore.js";
import { readConfig } from "../../config/config.js";
import { clearanceOf } from "../../evals/gate/summary.js";
import { gateReport } from "../../evals/gate/view.js";
import { CLEARANCE_EXITS } from "../exit.js";
import { suggestPromoting } from "../next-steps.js";
import {
  addGroup,
  type ConfigOption,
  configOption,
  example,
  type OutputFlags,
  outputOptions,
  requireOption,
  type SuiteFlags,
  suiteOptions,
} from "../options.js";
import { prepareExport, present, suggestPage } from "../present.js";
import { terminal } from "../terminal.js";

interface RescoreFlags extends ConfigOption, SuiteFlags, OutputFlags {
  out?: string;
  require?: string[];
}

export const command = new Command("rescore")
  .summary("apply edited checks to a record's stored answers, without a model")
  .description(
    "Applies today's checks to a record's stored answers and writes a new record. Without --cases, it reads the files that the run read.",
  )
  .argument("<record>", "a record of swapgate run")
  .addHelpText("after", example("swapgate rescore runs/today.jsonl --out runs/today-rescored.jsonl"))
  .action(run);

addGroup(command, "Cases", [...suiteOptions(), requireOption(), configOption()]);
addGroup(command, "Output", [
  new Option("--out <file>", "the new record (default: in runs/)"),
  ...outputOptions(),
]);

async function run(path: string, flags: RescoreFlags): Promise<void> {
  prepareExport(flags);
  const record = await rescoreRecord(path, flags, readConfig(flags.config), terminal.control);
  suggestPage("report", [record.path]);
  await present(gateReport(record), flags);
  suggestPromoting(record);
  process.exitCode = CLEARANCE_EXITS[clearanceOf(record, flags.require)];
}
