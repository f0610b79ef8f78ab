import { promoteRecord } from "../../api/promote.js";
import { LOCK_FILE } from "../../evals/gate/incumbents.js";
import { readHeader } from "../../records/read.js";
import { modelLabel } from "../../report/identity.js";
import { suggestComparing } from "../next-steps.js";
import { jobOption, jsonOption } from "../options.js";
import { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

interface PromoteFlags {
  job?: string[];
  force?: boolean;
}

export const command = new Subcommand("promote")
  .summary("record a model as the incumbent of its jobs")
  .description(
    `Records a run's model in ${LOCK_FILE} as the incumbent of the jobs that it is usable for, and keeps a copy of the record in incumbents/. Commit both.`,
  )
  .argument("<record>", "a record of swapgate run")
  .addOption(jobOption())
  .option("--force", "also for a job that is blocked or undecided")
  .addOption(jsonOption())
  .examples("swapgate promote runs/today.jsonl --job extraction")
  .action(run);

async function run(path: string, { job: jobs, force }: PromoteFlags): Promise<void> {
  const promotion = await promoteRecord(path, { jobs, force, onProgress: terminal.control.onProgress });
  terminal.setJson(promotion);
  const { promoted } = promotion;
  for (const { job, model, tuned, verdict, replaced } of promoted) {
    const remarks = [
      verdict !== "usable" && `although ${verdict}`,
      replaced !== null && `in place of ${replaced}`,
    ];
    terminal.say([`${job}: ${modelLabel({ model, tuned })}`, ...remarks.filter(Boolean)].join(", "));
  }
  terminal.say(`Wrote ${LOCK_FILE} and ${promoted[0]?.record}. Commit both.`);
  suggestComparing((await readHeader(path)).invocation?.options ?? {});
}
