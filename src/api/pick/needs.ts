import type { Case } from "../../cases/case.js";
import { blockedJobs, type Difficulty, type EarlyStop, everyJob } from "../../evals/gate/early-stop.js";
import type { PickHeader, Turn } from "../../evals/pick/record.js";

/** What a candidate could still win, given the turns of those before it. */
export interface Needs {
  /** The jobs that it could be the pick for. */
  open: string[];
  /** Whether it could be the one model for all jobs. */
  forAll: boolean;
}

/** By size, a model that clears a job closes it to every larger one. Size says nothing of speed. */
export function needsOf(
  header: PickHeader,
  model: string,
  earlier: readonly Turn[],
  unfit: readonly string[],
): Needs {
  const sizeOf = (name: string): number | null =>
    header.candidates.find((each) => each.model === name)?.size_bytes ?? null;
  const smaller =
    header.by === "speed"
      ? []
      : earlier.filter(({ id }) => sizeOf(id) === null || sizeOf(id) !== sizeOf(model));
  const clears = ({ jobs }: Turn, job: string): boolean =>
    jobs.some((each) => each.job === job && each.verdict === "usable");
  const jobs = header.jobs.map(({ job }) => job);
  return {
    open: jobs.filter((job) => !unfit.includes(job) && !smaller.some((turn) => clears(turn, job))),
    forAll: unfit.length === 0 && !smaller.some((turn) => jobs.every((job) => clears(turn, job))),
  };
}

/** Open jobs go first, since one block among them spares the candidate all the others. */
export function stopFor({ open, forAll }: Needs, cases: readonly Case[], difficulty: Difficulty): EarlyStop {
  return {
    order: difficulty
      .sorted(cases)
      .sort((a, b) => Number(open.includes(b.job)) - Number(open.includes(a.job))),
    settledJobs: (record) => {
      const blocked = blockedJobs(record);
      const needsEveryJob = forAll && blocked.length === 0;
      return everyJob(record).filter(
        (job) => blocked.includes(job) || !(needsEveryJob || open.includes(job)),
      );
    },
  };
}
