import { Command, Option } from "commander";
import { promoteRecord } from "../../api/promote.js";
import { LOCK_FILE } from "../../evals/gate/incumbents.js";
import { example, jsonOption } from "../options.js";
import { names } from "../parsers.js";
import { terminal } from "../terminal.js";

interface PromoteFlags {
  job?: string[];
  force?: boolean;
  json?: boolean;
}

export const command = new Command("promote")
  .summary("record a model as the incumbent of its jobs")
  .description(
    `Records a run's model in ${LOCK_FILE} as the incumbent of the jobs that it is usable for, and keeps a copy of the record in incumbents/. Commit both.`,
  )
  .argument("<record>", "a record of swapgate run")
  .addOption(new Option("--job <name...>", "only these jobs").argParser(names))
  .option("--force", "also for a job that is blocked or undecided")
  .addOption(jsonOption())
  .addHelpText("after", example("swapgate promote runs/today.jsonl --job extraction"))
  .action(run);

async function run(path: string, { job: jobs, force, json }: PromoteFlags): Promise<void> {
  const promotion = await promoteRecord(path, { jobs, force, onProgress: terminal.control.onProgress });
  if (json) return terminal.printJson(promotion);
  const { promoted } = promotion;
  for (const { job, model, tuned, verdict, replaced } of promoted) {
    const remarks = [
      verdict !== "usable" && `although ${verdict}`,
      replaced !== null && `in place of ${replaced}`,
    ];
    terminal.say([`${job}: ${model}${tuned ? " (tuned)" : ""}`, ...remarks.filter(Boolean)].join(", "));
  }
  terminal.say(`Wrote ${LOCK_FILE} and ${promoted[0]?.record}. Commit both.`);
  terminal.next("swapgate compare NAME, to set another model against the incumbents", { json });
}
