import { readHistory } from "../../api/history.js";
import { historyReport } from "../../evals/gate/history/view.js";
import { FORMATS } from "../../report/render.js";
import { carried, commandLine, SOME_MODEL } from "../command-line.js";
import { type DeliveryFlags, deliver, deliveryOptions } from "../deliver.js";
import { jobOption } from "../options.js";
import { suggestPage } from "../present.js";
import { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

interface HistoryFlags extends DeliveryFlags {
  model?: string;
  job?: string[];
}

export const command = new Subcommand("history")
  .summary("show each job over time, and what changed when it got worse")
  .description(
    "Lists the runs in runs/ and incumbents/ by model and date, with what changed between them and the run in which each case began to fail. It needs no model, and exits with 0 whatever it finds.",
  )
  .option("-m, --model <name>", "only this model's runs")
  .addOption(jobOption())
  .examples("swapgate history", "swapgate history --model qwen3:8b --out history.html")
  .action(run);

command.group("Options", deliveryOptions(FORMATS.filter((format) => format !== "junit")));

async function run(options: HistoryFlags): Promise<void> {
  const summary = await readHistory({ model: options.model, jobs: options.job }, { signal: terminal.signal });
  if (summary.runs.length > 0) suggestPage("history", [], carried(options, ["model", "job"]));
  else terminal.setNext(commandLine("run", [], { model: options.model ?? SOME_MODEL }));
  await deliver(historyReport(summary), options);
}
