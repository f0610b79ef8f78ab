import type { Thresholds } from "../config/config.js";
import { TIMING_ROUNDS } from "../evals/gate/compare/latency.js";
import { type Match, type MatchOptions, matchRuns } from "../evals/gate/compare/match.js";
import { isKeptForCertain } from "../evals/gate/compare/rules.js";
import {
  casesToTimeAgain,
  restsOnBaselineTimes,
  restsOnCandidateTimes,
  singleTimeouts,
  timeoutsHidingAKeep,
} from "../evals/gate/compare/timing.js";
import { type EarlyStop, everyJob } from "../evals/gate/early-stop.js";
import { namesOf } from "../evals/gate/jobs.js";
import { GATE_RECORD, type GateRecord } from "../evals/gate/record.js";
import { summarizeRun } from "../evals/gate/summary.js";
import { resumeCommand } from "../records/record.js";
import type { Destination } from "../records/writer.js";
import { outcomesOf } from "../runner/outcome.js";
import type { CaseResult } from "../runner/result.js";
import { InputError } from "../support/errors.js";
import { countOf } from "../support/text.js";
import { ensureRun } from "./ensure-run.js";
import { storedDifficulty } from "./list-runs.js";
import { withRecord } from "./measure.js";
import { attemptAgain, timeAgain } from "./measure-again.js";
import type { OpenModel, OpenModels } from "./open-models.js";
import { canResume } from "./reuse.js";

/** A model, a record, or an incumbent's record with a way to open its model, if that is still there. */
export type OpenSource = { jobs?: readonly string[] } & (
  | { open: OpenModel }
  | { record: GateRecord; reopen?: () => Promise<OpenModel | null> }
);

export interface ComparisonPlan extends Omit<MatchOptions, "jobs"> {
  models: OpenModels;
  thresholds: Thresholds;
  fresh?: boolean;
  untilDecided?: boolean;
  /** Where the candidate's record goes. */
  destination?: Destination;
  /** The record of a named baseline, if one is to be continued. */
  baselineDestination?: Destination;
  /** Hears what was stopped or measured again, as a sentence. */
  onNote: (text: string) => void;
  onReuse: (text: string) => void;
}

interface Side extends Pick<OpenSource, "jobs"> {
  record: GateRecord;
  /** Set when its model can be measured. */
  open?: OpenModel;
  /** Set while the record's times are from an earlier sitting and could be measured again. */
  reopen?: () => Promise<OpenModel | null>;
}

/** Measures what a comparison lacks, one model at a time, and measures again what a keep should not rest on. */
export async function measureComparison(
  baselineSources: readonly OpenSource[],
  candidateSource: OpenSource,
  plan: ComparisonPlan,
): Promise<Match[]> {
  const { thresholds, destination } = plan;
  const sources = [...baselineSources, candidateSource];
  const excluded = sources.flatMap((each) => ("record" in each ? [each.record.header] : []));
  // Refused now, and not after the baseline has been measured.
  if (destination && "open" in candidateSource) await assertResumable(destination, candidateSource.open);

  async function sideOf(source: OpenSource, named?: Destination, stop?: EarlyStop): Promise<Side> {
    if ("record" in source) return { ...source };
    const { open, jobs } = source;
    let reopen: Side["reopen"];
    const onReuse = (text: string): void => {
      plan.onReuse(text);
      reopen = async () => open;
    };
    const options = { fresh: plan.fresh, destination: named, excluded, judgesAgain: true, stop, onReuse };
    const record = await ensureRun(plan.models, open, options);
    return { jobs, open, record, reopen };
  }

  const baselines: Side[] = [];
  for (const source of baselineSources) baselines.push(await sideOf(source, plan.baselineDestination));
  const stop =
    plan.untilDecided && "open" in candidateSource
      ? await stopOnceKept(baselines, candidateSource.open, plan)
      : undefined;
  const candidate = await sideOf(candidateSource, destination, stop);
  const match = ({ record, jobs }: Side): Promise<Match> =>
    matchRuns(record, candidate.record, { ...plan, jobs });
  const matchAll = (): Promise<Match[]> => Promise.all(baselines.map(match));

  const first = await matchAll();
  if (stop && first.some(isKeptForCertain)) {
    if (summarizeRun(candidate.record).partial)
      plan.onNote(
        `The candidate was stopped once the verdict could not change. To run the rest: ${resumeCommand("run", candidate.record.path)}`,
      );
    return first;
  }
  if (first.some((each) => restsOnCandidateTimes(each, thresholds))) await renew(candidate, plan);
  const timeouts = (await matchAll()).flatMap((each) => singleTimeouts(each, thresholds));
  await retry(candidate, timeouts, plan);
  for (const baseline of baselines) {
    const matched = await match(baseline);
    if (restsOnBaselineTimes(matched, thresholds) || timeoutsHidingAKeep(matched, thresholds).length > 0)
      await renew(baseline, plan);
    await retry(baseline, timeoutsHidingAKeep(await match(baseline), thresholds), plan);
    await settleLatency(baseline, candidate, () => match(baseline), plan);
  }
  return matchAll();
}

async function stopOnceKept(
  baselines: Side[],
  { plan }: OpenModel,
  options: ComparisonPlan,
): Promise<EarlyStop> {
  const cases = (await storedDifficulty()).sorted(plan.cases);
  const outcomes = baselines.flatMap(({ record }) => outcomesOf(record.results));
  // A case that the baseline fails too cannot turn the candidate away by itself.
  const failed = new Set(outcomes.filter(({ status }) => status === "fail").map(({ id }) => id));
  return {
    order: cases.toSorted(
      (a, b) =>
        Number(b.critical) - Number(a.critical) || Number(failed.has(a.id)) - Number(failed.has(b.id)),
    ),
    settledJobs: async (candidate) => {
      const matches = baselines.map(({ record, jobs }) => matchRuns(record, candidate, { ...options, jobs }));
      return (await Promise.all(matches)).some(isKeptForCertain) ? everyJob(candidate) : [];
    },
  };
}

async function renew(side: Side, { models, onNote }: ComparisonPlan): Promise<void> {
  if (!side.reopen) return;
  const { model, started_at } = side.record.header;
  const open = await side.reopen();
  side.reopen = undefined;
  const cause = `The verdict would rest on times of ${model.name} from ${started_at.slice(0, 10)}`;
  onNote(`${cause}, ${open ? "so it is measured again" : "and that set-up cannot be measured again"}.`);
  if (!open) return;
  side.open = open;
  side.record = await ensureRun(models, open, { fresh: true });
}

/** Appends only to a record of this sitting: an earlier one may be an incumbent's, or compared elsewhere. */
async function retry(side: Side, timeouts: CaseResult[], { models, onNote }: ComparisonPlan): Promise<void> {
  const { open, reopen, record } = side;
  if (!open || reopen || timeouts.length === 0) return;
  onNote(`The verdict would rest on a single timeout, so this is measured again: ${namesOf(timeouts)}.`);
  side.record = await attemptAgain(models, { open, record }, timeouts);
}

/** Takes more timings in rounds, while noise could decide a job. */
async function settleLatency(
  baseline: Side,
  candidate: Side,
  match: () => Promise<Match>,
  plan: ComparisonPlan,
): Promise<void> {
  for (const timings of TIMING_ROUNDS) {
    const ids = casesToTimeAgain(await match(), plan.thresholds);
    if (ids.length === 0) return;
    const before = [baseline.record, candidate.record];
    for (const side of [baseline, candidate]) {
      await renew(side, plan);
      const { open, record } = side;
      const wanted = { ids, timings, judged: side === candidate };
      if (open) side.record = await timeAgain(plan.models, { open, record }, wanted);
    }
    if (before[0] !== baseline.record || before[1] !== candidate.record)
      plan.onNote(
        `Noise could have decided on latency, so ${countOf(ids.length, "case")} got ${timings} timings.`,
      );
  }
}

async function assertResumable(destination: Destination, open: OpenModel): Promise<void> {
  const record = await withRecord(GATE_RECORD, destination, {}, async (writer) => writer.record);
  if (!record || canResume(record, open)) return;
  throw new InputError(
    `${destination.path} was started with another model, or other cases or options.`,
    "Restore what it used, or start a new record without --resume.",
  );
}
