import type { Thresholds } from "../../../config/config.js";
import { runId } from "../../../records/votes.js";
import type { SwapVerdict } from "../../../stats/verdict.js";
import { defined } from "../../../support/collections.js";
import { InputError } from "../../../support/errors.js";
import { countOf } from "../../../support/text.js";
import { namesOf } from "../jobs.js";
import { type GateRecord, timingOf } from "../record.js";
import { type Difference, differencesOf, isSameModel, machineOf, whyTimesDiffer } from "./differences.js";
import { splitByJob } from "./evidence.js";
import { compareJob, type JobComparison } from "./job.js";
import type { Match } from "./match.js";
import { DEFAULT_THRESHOLDS } from "./rules.js";
import { isNoLoss, judgeJobs } from "./ruling.js";

interface Side {
  model: string;
  served: string;
  tuned: boolean;
  record: string;
  started_at: string;
}

interface Baseline extends Side {
  /** The jobs for which it is the baseline. */
  jobs: string[];
  differences: Difference[];
  same_machine: boolean;
}

/** The `--json` object of `compare`. */
export interface Comparison {
  verdict: SwapVerdict;
  /** The verdict is swap and no case had an error. The command exits with 0 just when this is true. */
  cleared: boolean;
  candidate: Side;
  /** Several only when the jobs have different incumbents. */
  baselines: Baseline[];
  jobs: JobComparison[];
  /** Jobs for which neither model is usable and the candidate is no worse, unless no job has a usable model. */
  left_out: string[];
  rescored: string[];
  thresholds: Thresholds;
  notes: string[];
}

/** Judges one candidate, matched with the baseline of each job. */
export function compareMatches(matches: readonly Match[], chosen: Partial<Thresholds> = {}): Comparison {
  const thresholds = { ...DEFAULT_THRESHOLDS, ...defined(chosen) };
  const jobs = judgeJobs(matches.flatMap(splitByJob), thresholds).map(compareJob);
  const [first] = matches;
  if (!first || jobs.length === 0)
    throw new InputError("There is no job to compare.", "Run both models on the same cases.");
  const leftOut = jobs.every(({ neither_usable }) => neither_usable) ? [] : jobs.filter(isNoLoss);
  const verdicts = jobs.filter((job) => !leftOut.includes(job)).map(({ verdict }) => verdict);
  const verdict = (["keep", "undecided"] as const).find((worst) => verdicts.includes(worst)) ?? "swap";
  const hasErrors = jobs.some(({ baseline, candidate }) => baseline.errors + candidate.errors > 0);
  return {
    verdict,
    cleared: verdict === "swap" && !hasErrors,
    candidate: sideOf(first.candidate),
    baselines: matches.map(({ baseline, candidate }) => ({
      ...sideOf(baseline),
      jobs: baseline.header.jobs.map(({ job }) => job),
      differences: differencesOf(baseline, candidate),
      same_machine: machineOf(baseline.header) === machineOf(candidate.header),
    })),
    jobs,
    left_out: leftOut.map(({ job }) => job),
    rescored: matches.flatMap(({ rescored }) => rescored),
    thresholds,
    notes: [...new Set(matches.flatMap(notesOn))],
  };
}

function sideOf({ header, path }: GateRecord): Side {
  const { model, tuning, started_at } = header;
  return { model: model.name, served: model.served, tuned: tuning !== null, record: path, started_at };
}

function notesOn({ baseline, candidate, rescored, retired, repeat }: Match): string[] {
  const [before, after] = [baseline.header, candidate.header];
  const listed = (ids: string[]): string => namesOf(ids.map((id) => ({ id })));
  const timesDiffer = whyTimesDiffer(before, after);
  const mostAttempts = Math.max(before.repeat, after.repeat);
  const twoNames = isSameModel(before, after) && before.model.name !== after.model.name;
  return [
    runId(before) === runId(after) && "Both sides are the same run.",
    twoNames && `${before.model.name} and ${after.model.name} are two names for one model.`,
    before.tuning !== null && "The baseline's run is tuned: its requests differ from the cases as written.",
    after.tuning !== null && "The candidate's run is tuned: its requests differ from the cases as written.",
    timesDiffer !== null && `Times and timeouts decide nothing, since ${timesDiffer}.`,
    timesDiffer === null &&
      timingOf(before) !== timingOf(after) &&
      "One run could not empty the prompt cache before each case, so its times may be too good where prompts begin alike.",
    ...[before, after].map(
      ({ model, started_at }) =>
        model.dated_template === true &&
        `The template of ${model.name} writes the day's date into each prompt, so its answers of ${started_at.slice(0, 10)} may differ on another day.`,
    ),
    mostAttempts > repeat &&
      `One run has ${mostAttempts} attempts at each case, but only ${countOf(repeat, "attempt")} on each side can be paired. The candidate must be usable over all of its own.`,
    rescored.length > 0 && `Scored again on both sides, with the newer checks: ${listed(rescored)}.`,
    retired.length > 0 && `No longer among the cases, and left out: ${listed(retired)}.`,
  ].filter((note) => note !== false);
}
