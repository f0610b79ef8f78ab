import { Command, Option } from "commander";
import { LOCK_FILE, promote } from "../../evals/gate/incumbents.js";
import type { JobVerdict } from "../../evals/gate/jobs.js";
import { GATE_RECORD } from "../../evals/gate/record.js";
import { summarizeRun } from "../../evals/gate/summary.js";
import { runLabel } from "../../evals/gate/view/labels.js";
import { readFinished } from "../../records/read.js";
import { InputError } from "../../support/errors.js";
import { example, jsonOption } from "../options.js";
import { names } from "../parsers.js";
import { refuseUnknownJobs } from "../suite.js";
import { terminal } from "../terminal.js";

interface PromoteOptions {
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

async function run(path: string, options: PromoteOptions): Promise<void> {
  const record = await readFinished(path, GATE_RECORD);
  const label = runLabel(record);
  refuseUnknownJobs(options.job, record.header.jobs);
  const jobs = summarizeRun(record).jobs.filter(({ job }) => options.job?.includes(job) ?? true);
  const earned = jobs.filter(({ verdict }) => verdict === "usable" || options.force);
  const refused = jobs.filter((job) => !earned.includes(job));
  const why = ({ job, verdict, reasons }: JobVerdict): string =>
    `${label} is ${verdict} for ${job}: ${reasons.join("; ")}.`;
  if (refused.length > 0 && (options.job || earned.length === 0))
    throw new InputError(
      refused.map(why).join("\n"),
      "Nothing was promoted. --force promotes it all the same.",
    );

  const promoted = await promote(record, earned);
  for (const job of refused) terminal.warn(`${why(job)} It is not promoted there without --force.`);
  if (options.json) return terminal.printJson({ promoted, refused: refused.map(({ job }) => job) });
  for (const { job, verdict, replaced } of promoted) {
    const remarks = [
      verdict !== "usable" && `although ${verdict}`,
      replaced !== null && `in place of ${replaced}`,
    ];
    terminal.say([`${job}: ${label}`, ...remarks.filter(Boolean)].join(", "));
  }
  terminal.say(`Wrote ${LOCK_FILE} and ${promoted[0]?.record}. Commit both.`);
}
