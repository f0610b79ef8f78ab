import { Command } from "commander";
import { reportOfRecords } from "../../api/report.js";
import { readConfig } from "../../config/config.js";
import { type DeliveryFlags, deliver, deliveryOptions } from "../deliver.js";
import { type ConfigOption, configOption, example } from "../options.js";
import { suggestPage } from "../present.js";
import { terminal } from "../terminal.js";

export const command = new Command("report")
  .summary("render records as text, JSON, Markdown, HTML, JUnit or CSV")
  .description(
    "Renders one record of any kind, two as a comparison, or more runs as a table of jobs by models. It needs no model, and exits with 0 whatever the verdict.",
  )
  .argument("<record...>", "records that measuring commands wrote")
  .addHelpText(
    "after",
    example("swapgate report runs/today.jsonl --out today.html", "swapgate report runs/*.jsonl --format md"),
  )
  .action(run);

for (const option of [...deliveryOptions(), configOption()]) command.addOption(option);

async function run(paths: string[], options: DeliveryFlags & ConfigOption): Promise<void> {
  suggestPage("report", paths, { config: options.config });
  await deliver(await reportOfRecords(paths, () => readConfig(options.config), terminal.control), options);
}
