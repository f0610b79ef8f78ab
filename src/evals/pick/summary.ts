import type { Estimate } from "../../stats/interval.js";
import { rounded } from "../../stats/percentile.js";
import { wilson } from "../../stats/rate.js";
import { choose, type Finalist, meanTimes, passesOf } from "./choose.js";
import { notRun, type PickHeader, type PickRecord, type Standing, type Turn } from "./record.js";

interface CandidateSummary extends Pick<Standing, "verdict" | "reason" | "cases_run"> {
  model: string;
  /** This and the next are null unless it is usable. */
  passing: number | null;
  /** Over the cases that all usable candidates passed. */
  mean_ms: number | null;
}

export interface JobPick {
  job: string;
  cases: number;
  /** Its cases check only the form of an answer. */
  form_only: boolean;
  pick: string | null;
  ties: string[];
  /** How many more cases the pick could have failed. */
  margin: number | null;
  pass_rate: Estimate | null;
  /** How many candidates answered some case. The more there were, the likelier that one was lucky. */
  tried: number;
  /** Undecided candidates that might have been the pick. */
  open: string[];
  candidates: CandidateSummary[];
}

interface ModelSummary extends Pick<Turn, "record" | "estimate_mb" | "peak_memory_mb"> {
  model: string;
  size_bytes: number | null;
}

/** The `--json` object of `pick`, and the last line of its record. */
export interface PickSummary {
  by: PickHeader["by"];
  record: string;
  finished: boolean;
  jobs: JobPick[];
  /** The best model that clears every job. */
  all_jobs: string | null;
  /** Undecided candidates that might have been that model. */
  all_jobs_open: string[];
  models: ModelSummary[];
  notes: string[];
}

export function summarizePick(record: PickRecord): PickSummary {
  const { header, results } = record;
  const turns = new Map(results.map((turn) => [turn.id, turn]));
  const standingOf = (model: string, job: string): Standing =>
    turns.get(model)?.jobs.find((each) => each.job === job) ??
    notRun(job, "undecided", "its turn has not come");
  const finalistsFor = (jobs: string[]): Finalist[] =>
    header.candidates.flatMap((candidate) => {
      const standings = jobs.map((job) => standingOf(candidate.model, job));
      if (standings.some(({ verdict }) => verdict !== "usable")) return [];
      return [{ ...candidate, outcomes: standings.flatMap(({ outcomes }) => outcomes) }];
    });

  /** The candidates that could have taken these jobs from the pick, and that nothing has ruled out. */
  function openFor(jobs: string[], pick: Finalist | undefined): string[] {
    const names = header.candidates.map(({ model }) => model);
    const ahead = pick && header.by === "size" ? names.slice(0, names.indexOf(pick.model)) : names;
    return ahead.filter((model) => {
      const unearned = jobs.map((job) => standingOf(model, job).verdict).filter((each) => each !== "usable");
      return unearned.length > 0 && unearned.every((verdict) => verdict === "undecided");
    });
  }

  const jobs = header.jobs.map(({ job, cases, form_only, incumbent }): JobPick => {
    const finalists = finalistsFor([job]);
    const { pick, ties } = choose(finalists, header.by, incumbent);
    const times = new Map([...meanTimes(finalists)].map(([{ model }, ms]) => [model, rounded(ms)]));
    const candidates = header.candidates.map(({ model }): CandidateSummary => {
      const { verdict, reason, cases_run, outcomes } = standingOf(model, job);
      const passing = verdict === "usable" ? passesOf({ outcomes }) : null;
      return { model, verdict, reason, cases_run, passing, mean_ms: times.get(model) ?? null };
    });
    return {
      job,
      cases,
      form_only,
      pick: pick?.model ?? null,
      ties: ties.map(({ model }) => model),
      margin: pick ? standingOf(pick.model, job).margin : null,
      pass_rate: pick ? wilson(passesOf(pick), cases) : null,
      tried: candidates.filter(({ cases_run }) => cases_run > 0).length,
      open: openFor([job], pick),
      candidates,
    };
  });

  const [incumbent = null, ...others] = new Set(header.jobs.map((each) => each.incumbent));
  const everyJob = header.jobs.map(({ job }) => job);
  const forAll = choose(finalistsFor(everyJob), header.by, others.length > 0 ? null : incumbent);
  return {
    by: header.by,
    record: record.path,
    finished: record.finished,
    jobs,
    all_jobs: forAll.pick?.model ?? null,
    all_jobs_open: openFor(everyJob, forAll.pick),
    models: header.candidates.map((candidate) => {
      const { record = null, estimate_mb = null, peak_memory_mb = null } = turns.get(candidate.model) ?? {};
      return { ...candidate, record, estimate_mb, peak_memory_mb };
    }),
    notes: notesOn(record),
  };
}

/** Like a gate: a job that no candidate can do outranks one whose pick is in doubt. */
export function outcomeOfPick({ jobs, all_jobs_open }: PickSummary): "usable" | "blocked" | "undecided" {
  if (jobs.some(({ pick, open }) => pick === null && open.length === 0)) return "blocked";
  return all_jobs_open.length > 0 || jobs.some(({ open }) => open.length > 0) ? "undecided" : "usable";
}

function notesOn({ header, results }: PickRecord): string[] {
  const unsized = header.candidates.filter(({ size_bytes }) => size_bytes === null).map(({ model }) => model);
  const machines = new Set(results.flatMap(({ machine }) => machine ?? []));
  return [
    unsized.length > 0 &&
      `The size of ${unsized.join(", ")} is unknown. Such models count as the largest, in the order given.`,
    machines.size > 1 &&
      "The candidates ran on different machines, so their times say little about the models.",
  ].filter((note) => note !== false);
}
