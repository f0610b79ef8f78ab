import { Command } from "commander";
import { readHistory } from "../../api/history.js";
import { historyReport } from "../../evals/history/view.js";
import { FORMATS } from "../../report/render.js";
import { type DeliveryFlags, deliver, deliveryOptions } from "../deliver.js";
import { example } from "../options.js";
import { names } from "../parsers.js";
import { terminal } from "../terminal.js";

interface HistoryFlags extends DeliveryFlags {
  model?: string;
  job?: string[];
}

export const command = new Command("history")
  .summary("show each job over time, and what changed when it got worse")
  .description(
    "Lists the runs in runs/ and incumbents/ by model and date, with what changed between them and the run in which each case began to fail. It needs no model, and exits with 0 whatever it finds.",
  )
  .option("-m, --model <name>", "only this model's runs")
  .option("--job <name...>", "only these jobs", names)
  .addHelpText("after", example("swapgate history", "swapgate history --model qwen3:8b --out history.html"))
  .action(run);

for (const option of deliveryOptions(FORMATS.filter((format) => format !== "junit")))
  command.addOption(option);

async function run(options: HistoryFlags): Promise<void> {
  const summary = await readHistory({ model: options.model, jobs: options.job }, { signal: terminal.signal });
  await deliver(historyReport(summary), options);
}
