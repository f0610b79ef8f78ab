import { Option } from "commander";
import { type RescoreChoices, rescoreRecord } from "../../api/rescore.js";
import { readConfig } from "../../config/config.js";
import { clearanceOf } from "../../evals/gate/summary.js";
import { gateReport } from "../../evals/gate/view.js";
import { CLEARANCE_EXITS } from "../exit.js";
import { suggestPromoting } from "../next-steps.js";
import { configOption, type OutputFlags, outputOptions, requireOption, suiteOptions } from "../options.js";
import { prepareExport, present, suggestPage } from "../present.js";
import { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

export const command = new Subcommand("rescore")
  .summary("apply edited checks to a record's stored answers, without a model")
  .description(
    "Applies today's checks to a record's stored answers and writes a new record. Without --cases, it reads the files that the run read.",
  )
  .argument("<record>", "a record of swapgate run")
  .examples("swapgate rescore runs/today.jsonl --out runs/today-rescored.jsonl")
  .action(run);

command.group("Cases", [...suiteOptions(), requireOption(), configOption()]);
command.group("Output", [
  new Option("--out <file>", "the new record (default: in runs/)"),
  ...outputOptions(),
]);

async function run(path: string, flags: RescoreChoices & OutputFlags): Promise<void> {
  prepareExport(flags);
  const record = await rescoreRecord(path, flags, readConfig(flags.config), terminal.control);
  suggestPage("report", [record.path]);
  await present(gateReport(record), flags);
  suggestPromoting(record);
  process.exitCode = CLEARANCE_EXITS[clearanceOf(record, flags.require)];
}
