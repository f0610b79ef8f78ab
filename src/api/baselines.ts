import { LOCK_FILE, readIncumbents } from "../evals/gate/incumbents.js";
import { assertKnownJobs } from "../evals/gate/jobs.js";
import { GATE_RECORD, type GateRecord } from "../evals/gate/record.js";
import { readFinished } from "../records/read.js";
import { InputError } from "../support/errors.js";

/** One side of a comparison: the path of a record, or the name of a model. */
export type Source = { record: string } | { model: string };

/** A record that has been read, or a model's name. */
export type RunOrModel = GateRecord | string;

export interface Baseline<Run = RunOrModel> {
  run: Run;
  /** The jobs that it holds, if it is an incumbent. */
  holds?: string[];
}

export async function readSource(source: Source): Promise<RunOrModel> {
  return "record" in source ? readFinished(source.record, GATE_RECORD) : source.model;
}

export async function readBaselines(source: Source | "incumbents"): Promise<Baseline[]> {
  if (source !== "incumbents") return [{ run: await readSource(source) }];
  const incumbents = await readIncumbents();
  if (incumbents.length > 0) return incumbents.map(({ record, jobs }) => ({ run: record, holds: jobs }));
  throw new InputError(
    `There is no incumbent to compare with, since ${LOCK_FILE} is missing or empty.`,
    "Name a baseline before the candidate, or promote one with swapgate promote RECORD.",
  );
}

/** Gives each baseline the jobs that it is compared on, and drops one that has none. */
export function assignJobs<Run>(
  baselines: readonly Baseline<Run>[],
  planned: readonly { job: string }[],
  named: readonly string[] | undefined,
): { sides: (Baseline<Run> & { jobs: string[] })[]; notes: string[] } {
  assertKnownJobs(named, planned);
  const wanted = [...new Set(named ?? planned.map(({ job }) => job))];
  const sides = baselines
    .map((baseline) => ({ ...baseline, jobs: wanted.filter((job) => baseline.holds?.includes(job) ?? true) }))
    .filter(({ jobs }) => jobs.length > 0);
  const vacant = wanted.filter((job) => !sides.some(({ jobs }) => jobs.includes(job)));
  if (vacant.length === 0) return { sides, notes: [] };
  const cause = `There is no incumbent for ${vacant.join(", ")}`;
  if (named || sides.length === 0)
    throw new InputError(`${cause}.`, "Promote one with swapgate promote RECORD, or name a baseline.");
  return { sides, notes: [`${cause}, so nothing is compared there.`] };
}
