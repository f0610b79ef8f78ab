import { reportOfRecords } from "../../api/report.js";
import { readConfig } from "../../config/config.js";
import { type DeliveryFlags, deliver, deliveryOptions } from "../deliver.js";
import { type ConfigOption, configOption } from "../options.js";
import { suggestPage } from "../present.js";
import { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

export const command = new Subcommand("report")
  .summary("render records as text, JSON, Markdown, HTML, JUnit or CSV")
  .description(
    "Renders one record of any kind, two as a comparison, or more runs as a table of jobs by models. It needs no model, and exits with 0 whatever the verdict.",
  )
  .argument("<record...>", "records that measuring commands wrote")
  .examples("swapgate report runs/today.jsonl --out today.html", "swapgate report runs/*.jsonl --format md")
  .action(run);

command.group("Options", [...deliveryOptions(), configOption()]);

async function run(paths: string[], options: DeliveryFlags & ConfigOption): Promise<void> {
  suggestPage("report", paths, { config: options.config });
  await deliver(await reportOfRecords(paths, () => readConfig(options.config), terminal.control), options);
}
