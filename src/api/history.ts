import { History, type HistorySummary } from "../evals/gate/history/summary.js";
import { assertKnownJobs } from "../evals/gate/jobs.js";
import { GATE_RECORD, type GateRecord, untagged } from "../evals/gate/record.js";
import { readRecord } from "../records/read.js";
import { runId } from "../records/votes.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import type { Control } from "../support/progress.js";
import { suggest } from "../support/suggest.js";
import { listRuns } from "./list-runs.js";

export interface HistoryChoices {
  model?: string;
  jobs?: string[];
}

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
  const entries = await listRuns(skip);
  const history = new History(jobs);
  const known: { job: string }[] = [];
  for (const copies of groupBy(entries, ({ header }) => runId(header)).values()) {
    for await (const record of versionsOf(copies, skip)) {
      signal?.throwIfAborted();
      known.push(...record.header.jobs);
      history.add(record);
    }
  }
  if (known.length > 0) assertKnownJobs(jobs, known);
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

function onlyModel(summary: HistorySummary, model: string): HistorySummary {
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
