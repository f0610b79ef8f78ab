import { dirname } from "node:path";
import type { Case } from "../cases/case.js";
import { promptHash } from "../cases/hashes.js";
import { machineOf } from "../evals/gate/compare/differences.js";
import { isSameSetup } from "../evals/gate/compare/setup.js";
import { describeCases, GATE_RECORD, type GateRecord, plannedTiming } from "../evals/gate/record.js";
import type { GatePlan } from "../evals/gate/run.js";
import { describeHardware } from "../machine/hardware.js";
import { capabilitiesOf } from "../models/capabilities.js";
import { DEFAULT_SETTINGS } from "../models/settings.js";
import type { Header } from "../records/header.js";
import { readRecord } from "../records/read.js";
import { runId } from "../records/votes.js";
import { RUNS_FOLDER } from "../records/writer.js";
import { type CaseResult, rejudge, wasCutShort } from "../runner/result.js";
import { groupBy } from "../support/collections.js";
import { sha256OfJson } from "../support/hash.js";
import { VERSION } from "../support/version.js";
import { listRuns, skipUnreadable } from "./list-runs.js";
import { type OpenModel, setupOf } from "./open-models.js";

export type Reusable =
  /** One record answers every case. */
  | { type: "whole"; record: GateRecord }
  /** It was interrupted or has errors, and resuming it gives the rest. */
  | { type: "resumable"; record: GateRecord }
  /** Results for some of the cases, or none, under today's checks. */
  | { type: "cases"; results: CaseResult[] };

export interface ReuseOptions {
  /** Runs that may not stand in, such as the other side of a comparison. */
  excluded?: readonly Header[];
  /** The caller judges the answers again, so a record may stand in whatever its checks and pass rates were. */
  judgesAgain?: boolean;
}

/** What earlier runs of the same set-up have measured, newest first. */
export async function findReusable(
  open: OpenModel,
  { excluded = [], judgesAgain }: ReuseOptions,
): Promise<Reusable> {
  const { plan } = open;
  const found = new Map<string, CaseResult[]>();
  for await (const record of runsOfSetup(open, excluded)) {
    const attempts = groupBy(record.results, ({ id }) => id);
    const answered = plan.cases.filter((each) => stillAnswers(attempts.get(each.id) ?? [], each, plan));
    // A run with more passes than the plan may have been stopped early in one of them.
    const isWhole =
      record.finished &&
      answered.length === plan.cases.length &&
      answered.every(({ id }) => attempts.get(id)?.length === record.header.repeat);
    const isResumable = dirname(record.path) === RUNS_FOLDER && canResume(record, open);
    if (isWhole || isResumable) {
      const fitting = judgesAgain ? record : await asPlanned(record, plan);
      if (fitting) return { type: isWhole ? "whole" : "resumable", record: fitting };
    }
    for (const testCase of answered.filter(({ id }) => !found.has(id))) {
      const results = (attempts.get(testCase.id) ?? []).filter(({ attempt }) => attempt <= plan.repeat);
      const judged = await Promise.all(results.map((result) => rejudge(result, testCase, plan.checker)));
      found.set(
        testCase.id,
        judged.map((result) => ({ ...result, reused_from: result.reused_from ?? record.path })),
      );
    }
  }
  return { type: "cases", results: [...found.values()].flat() };
}

/** Whether the record was started on just what this model would measure. */
export function canResume({ header }: GateRecord, open: OpenModel): boolean {
  if (!isSameSetup(header, setupOf(open))) return false;
  const planned = {
    ...header,
    ...describeCases(open.plan),
    repeat: open.plan.repeat,
    timing: plannedTiming(open.plan),
  };
  return sha256OfJson(GATE_RECORD.plan(header)) === sha256OfJson(GATE_RECORD.plan(planned));
}

/** The record's part in the plan's jobs; null if today's checks, limits or pass rates could judge it otherwise. */
export async function asPlanned(record: GateRecord, plan: GatePlan): Promise<GateRecord | null> {
  const { header } = record;
  const { jobs } = describeCases(plan);
  const stored = new Set(header.jobs.map(sha256OfJson));
  if (header.repeat !== plan.repeat || !jobs.every((job) => stored.has(sha256OfJson(job)))) return null;
  const cases = new Map(plan.cases.map((testCase) => [testCase.id, testCase]));
  const results = record.results.filter((result) => jobs.some(({ job }) => job === result.job));
  for (const result of results) {
    const testCase = cases.get(result.id);
    if (!testCase || result.checks_hash !== plan.checker.hashOf(testCase)) return null;
    // The flags that exist are no part of a case's hash.
    const today = testCase.kind === "command" ? await rejudge(result, testCase, plan.checker) : result;
    if (today.status !== result.status) return null;
  }
  return { ...record, header: { ...header, jobs }, results };
}

async function* runsOfSetup(open: OpenModel, excluded: readonly Header[]): AsyncGenerator<GateRecord> {
  const { model, plan } = open;
  // Without these, the weights or the server may have changed unseen.
  if (model.identity.digest === null || model.server.version === null) return;
  const machine = machineOf({ server: model.server, hardware: await describeHardware() });
  // A server that cannot unload has its model loaded already, with a context of its own choosing.
  const fixed = capabilitiesOf(model).canUnload
    ? null
    : await model.load({ ...DEFAULT_SETTINGS, ...plan.settings });
  const entries = (await listRuns()).filter(
    ({ header }) =>
      header.swapgate === VERSION &&
      // A record without a spec does not show its threads, adapters or parameters.
      header.spec !== undefined &&
      fullName(header.model) === fullName(model.identity) &&
      header.model.digest === model.identity.digest &&
      machineOf(header) === machine &&
      (fixed === null || header.settings.context === fixed.context) &&
      !excluded.some((other) => runId(other) === runId(header)),
  );
  for (const { path } of entries.reverse()) {
    const record = await readRecord(path, GATE_RECORD).catch(skipUnreadable);
    if (!record || record.header.rescored_from || lacksMemory(record, plan)) continue;
    if ((record.header.timing ?? "cold") !== plannedTiming(plan)) continue;
    if (isSameSetup(record.header, setupOf(open))) yield record;
  }
}

/** Ollama serves `name` as `name:latest`, so the two spellings are one name there. */
function fullName({ name, served }: Pick<Header["model"], "name" | "served">): string {
  return served === `${name}:latest` ? served : name;
}

/** Changed checks can be applied to a stored answer, unless it was cut off under the old ones. */
function stillAnswers(attempts: CaseResult[], testCase: Case, { checker, repeat }: GatePlan): boolean {
  return (
    attempts.length >= repeat &&
    attempts.every(
      (result) =>
        result.status !== "error" &&
        result.prompt_hash === promptHash(testCase) &&
        (!wasCutShort(result) || result.checks_hash === checker.hashOf(testCase)),
    )
  );
}

/** A run without memory figures is not reused once the process is named, since naming it is the remedy for that. */
function lacksMemory({ results }: GateRecord, { process: { pid, container } }: GatePlan): boolean {
  return (pid ?? container) !== undefined && results.every(({ peak_memory_mb }) => peak_memory_mb === null);
}
