import { differencesOf, whyTimesDiffer } from "../evals/gate/compare/differences.js";
import { assertKnownJobs } from "../evals/gate/jobs.js";
import { GATE_RECORD, type GateRecord, settingsInForce } from "../evals/gate/record.js";
import { judgeJobs } from "../evals/gate/summary.js";
import type { Change, PastRun, SetupRules } from "../evals/history/run.js";
import { History, type HistorySummary } from "../evals/history/summary.js";
import { readRecord } from "../records/read.js";
import { runId } from "../records/votes.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { sha256OfJson } from "../support/hash.js";
import type { Control } from "../support/progress.js";
import { suggest } from "../support/suggest.js";
import { listRuns } from "./list-runs.js";

export interface HistoryChoices {
  model?: string;
  jobs?: string[];
}

/** A set-up is a record without its results. */
const RULES: SetupRules<GateRecord> = {
  changes: (before, after) => [
    ...differencesOf(before, after).map(({ what, baseline, candidate }) => ({
      what,
      before: baseline,
      after: candidate,
    })),
    ...ruleChanges(before, after),
  ],
  timesAreComparable: (before, after) => whyTimesDiffer(before.header, after.header) === null,
};

/** The runs in runs/ and incumbents/. Only one record is in memory at a time. */
export async function readHistory(
  { model, jobs }: HistoryChoices,
  { signal }: Control,
): Promise<HistorySummary> {
  const skipped: HistorySummary["skipped"] = [];
  const skip = (record: string, error: unknown): null => {
    if (!(error instanceof InputError)) throw error;
    skipped.push({ record, reason: error.message });
    return null;
  };
  const entries = await listRuns(({ command }) => command === GATE_RECORD.command, skip);
  const history = new History(RULES);
  const knownJobs = new Set<string>();
  for (const copies of groupBy(entries, ({ header }) => runId(header)).values()) {
    for await (const record of versionsOf(copies, skip)) {
      signal?.throwIfAborted();
      for (const { job } of record.header.jobs) knownJobs.add(job);
      const run = pastRunOf(record, jobs);
      if (run.jobs.length > 0) history.add(run);
    }
  }
  if (knownJobs.size > 0)
    assertKnownJobs(
      jobs,
      [...knownJobs].map((job) => ({ job })),
    );
  const summary = { ...history.summary(), skipped };
  return model === undefined ? summary : onlyModel(summary, model);
}

/** One run as it was measured, and then each rescoring of it. A promoted copy is the same version again. */
async function* versionsOf(
  copies: readonly { path: string }[],
  skip: (path: string, error: unknown) => null,
): AsyncGenerator<GateRecord> {
  const read = (path: string): Promise<GateRecord | null> =>
    readRecord(path, GATE_RECORD).catch((error) => skip(path, error));
  const rescorings = new Map<string, string>();
  let hasOriginal = false;
  for (const { path } of copies) {
    const record = await read(path);
    const at = record?.header.rescored_at;
    if (at !== undefined) rescorings.set(at, rescorings.get(at) ?? path);
    if (!record || at !== undefined || hasOriginal) continue;
    hasOriginal = true;
    yield record;
  }
  for (const [, path] of [...rescorings].sort()) {
    const record = await read(path);
    if (record) yield record;
  }
}

function pastRunOf(record: GateRecord, jobs: readonly string[] | undefined): PastRun<GateRecord> {
  const { path, header, finished } = record;
  const isWanted = ({ job }: { job: string }): boolean => jobs?.includes(job) ?? true;
  return {
    record: path,
    id: runId(header),
    header,
    tuned: header.tuning !== null,
    finished,
    jobs: judgeJobs(record).filter(isWanted),
    results: record.results.filter(isWanted),
    setup: { ...record, header: { ...header, settings: settingsInForce(record) }, results: [] },
  };
}

/** What can turn a verdict between two runs of one model, and is no difference between two models. */
function ruleChanges({ header: before }: GateRecord, { header: after }: GateRecord): Change[] {
  const rates = after.jobs.flatMap(({ job, min_pass_rate: rate }) => {
    const old = before.jobs.find((each) => each.job === job)?.min_pass_rate ?? rate;
    return old === rate ? [] : { what: `min_pass_rate of ${job}`, before: String(old), after: String(rate) };
  });
  const [was = "", is = ""] = [before, after].map(({ tuning }) => sha256OfJson([tuning]).slice(0, 12));
  return was === is ? rates : [...rates, { what: "tuning file", before: was, after: is }];
}

function onlyModel(summary: HistorySummary, model: string): HistorySummary {
  const untagged = (name: string): string => name.replace(/:latest$/, "");
  const isWanted = (each: { model: string }): boolean => untagged(each.model) === untagged(model);
  const runs = summary.runs.filter(isWanted);
  if (runs.length === 0 && summary.runs.length > 0) {
    const known = [...new Set(summary.runs.map((run) => run.model))];
    throw new InputError(
      `There is no readable run of "${model}" in runs/ or incumbents/.`,
      suggest(model, known),
    );
  }
  return { ...summary, runs, failing: summary.failing.filter(isWanted) };
}
