import { highest } from "../../stats/percentile.js";
import { groupBy } from "../../support/collections.js";
import { type Cause, type ContextRecord, OWN_LENGTH, type Trial } from "./record.js";

export interface JobLimit {
  job: string;
  /** `blocked` fails as written. `undecided` had an error, or is unfinished, before any limit was found. */
  verdict: Trial["verdict"];
  /** The job was cleared with every prompt at least this long, or as written with the longest this long. */
  usable_tokens: number | null;
  /** It failed with no prompt longer than this. */
  failed_at_tokens: number | null;
  cause: Cause | null;
  reasons: string[];
  /** Lengths at which it failed once, and was cleared when asked again. */
  unsteady_at: number[];
  /** By length. */
  trials: Omit<Trial, "type" | "id" | "kind" | "job">[];
}

/** The `--json` object of `context`, and the last line of its record. */
export interface ContextSummary {
  model: string;
  record: string;
  finished: boolean;
  max_tokens: number;
  /** The user's files; null for the built-in filler. */
  filler: string[] | null;
  jobs: JobLimit[];
}

export function summarizeContext({ header, results, path, finished }: ContextRecord): ContextSummary {
  const trials = results
    .filter((line) => line.kind === "trial")
    .sort((a, b) => a.target - b.target || a.attempt - b.attempt);
  const byJob = groupBy(trials, ({ job }) => job);
  return {
    model: header.model.name,
    record: path,
    finished,
    max_tokens: header.max_tokens,
    filler: header.filler?.paths ?? null,
    jobs: header.jobs.map(({ job }) => limitOf(job, byJob.get(job) ?? [], header.max_tokens)),
  };
}

function limitOf(job: string, trials: Trial[], maxTokens: number): JobLimit {
  const failure = trials.find(({ verdict, decisive }) => verdict === "blocked" && decisive);
  const cleared = trials.filter(({ verdict }) => verdict === "usable");
  const usable = highest(
    cleared.map((each) => (each.target === OWN_LENGTH ? each.longest_tokens : each.shortest_tokens)),
  );
  const reachedMax = cleared.some(
    ({ target, longest_tokens }) => (target || (longest_tokens ?? 0)) >= maxTokens,
  );
  const doubt = trials.find(({ verdict }) => verdict === "undecided");
  const isDecided = reachedMax || (failure !== undefined && doubt === undefined);
  return {
    job,
    verdict: failure?.target === OWN_LENGTH ? "blocked" : isDecided ? "usable" : "undecided",
    usable_tokens: usable,
    failed_at_tokens: failure ? failedAt(failure) : null,
    cause: failure?.cause ?? null,
    reasons: (doubt ?? failure)?.reasons ?? (reachedMax ? [] : ["the run is unfinished"]),
    unsteady_at: cleared.filter(({ attempt }) => attempt > 1).map(({ target }) => target),
    trials: trials.map(({ type, id, kind, job: _, ...trial }) => trial),
  };
}

/** A prompt that fills the window leaves no room for any reply. */
function failedAt({ room, window, longest_tokens, target }: Trial): number | null {
  if (room !== null) return window;
  return longest_tokens ?? (target === OWN_LENGTH ? null : target);
}
