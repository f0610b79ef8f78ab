import { type LockEntry, writeIncumbent } from "../evals/gate/incumbents.js";
import { assertKnownJobs, type JobVerdict, partOf } from "../evals/gate/jobs.js";
import { GATE_RECORD } from "../evals/gate/record.js";
import { judgeJobs } from "../evals/gate/summary.js";
import { runLabel } from "../evals/gate/view/labels.js";
import { readFinished } from "../records/read.js";
import { formOnlyCaution } from "../report/form-only.js";
import { InputError } from "../support/errors.js";
import type { Control } from "../support/progress.js";

export interface PromoteOptions extends Pick<Control, "onProgress"> {
  /** Only these jobs. If one of them cannot be promoted, none is. */
  jobs?: string[];
  /** Also for a job that is blocked or undecided. */
  force?: boolean;
}

/** The `--json` object of `promote`. */
export interface Promotion {
  promoted: (LockEntry & { replaced: string | null })[];
  refused: string[];
}

/** Makes a run's model the incumbent of the jobs that it has earned. */
export async function promoteRecord(path: string, options: PromoteOptions): Promise<Promotion> {
  const record = await readFinished(path, GATE_RECORD);
  const label = runLabel(record);
  assertKnownJobs(options.jobs, record.header.jobs);
  const jobs = judgeJobs(record).filter(({ job }) => options.jobs?.includes(job) ?? true);
  const earned = jobs.filter((job) => !partOf(job) && (job.verdict === "usable" || options.force));
  const refused = jobs.filter((job) => !earned.includes(job));
  const why = (job: JobVerdict): string =>
    partOf(job)
      ? `${label} ran ${partOf(job)}.`
      : `${label} is ${job.verdict} for ${job.job}: ${job.reasons.join("; ")}.`;
  if (refused.length > 0 && (options.jobs || earned.length === 0)) {
    const remedy = refused.some(partOf)
      ? "Run the whole job: without --until-decided, and with no --only but the job's name."
      : "--force promotes it all the same.";
    throw new InputError(refused.map(why).join("\n"), `Nothing was promoted. ${remedy}`);
  }

  const promoted = await writeIncumbent(record, earned);
  for (const job of refused) {
    const text = `${why(job)} It is not promoted there${partOf(job) ? "" : " without --force"}.`;
    options.onProgress?.({ type: "warning", text });
  }
  for (const text of formOnlyCaution(earned)) options.onProgress?.({ type: "warning", text });
  return { promoted, refused: refused.map(({ job }) => job) };
}
