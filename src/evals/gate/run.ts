import { doubtsAboutTuning, type Tuning } from "../../cases/tuning.js";
import type { Subject } from "../../config/subject.js";
import type { Model } from "../../models/model.js";
import { headerFor, type RecordedSettings } from "../../records/header.js";
import { storeImages } from "../../records/images.js";
import type { RecordWriter } from "../../records/writer.js";
import type { CaseResult } from "../../runner/result.js";
import { Runner, type RunnerOptions } from "../../runner/runner.js";
import { settingWarnings } from "../../runner/warm.js";
import { rounded } from "../../stats/percentile.js";
import { sum } from "../../support/collections.js";
import { inPool } from "../../support/pool.js";
import type { Control } from "../../support/progress.js";
import type { EarlyStop } from "./early-stop.js";
import {
  describeCases,
  type GateHeader,
  type GateRecord,
  plannedTiming,
  type Selection,
  settingsInForce,
} from "./record.js";
import { summarizeRun } from "./summary.js";

export interface GatePlan
  extends Pick<Subject, "settings" | "process">,
    Pick<RunnerOptions, "promptCache" | "concurrency">,
    Selection {
  repeat: number;
  tuning?: Tuning;
  /** Results of the same set-up from earlier runs, with which a new record starts. */
  reused?: readonly CaseResult[];
  stop?: EarlyStop;
}

/** Puts a model through the cases. On a resumed record, only what is missing or had an error is run. */
export async function runGate(
  model: Model,
  plan: GatePlan,
  writer: RecordWriter<GateHeader, CaseResult>,
  control: Control,
): Promise<GateRecord> {
  const { repeat, tuning, stop, concurrency = 1 } = plan;
  const cases = stop?.order ?? plan.cases;
  for (const text of doubtsAboutTuning(tuning ?? {}, "The tuning"))
    control.onProgress?.({ type: "warning", text });
  const runner = new Runner(model, { ...plan, ...control });
  const start = await runner.startPass();
  writer.begin({
    ...(await headerFor("run", model, start.settings)),
    chosen_settings: plan.settings,
    tuning: tuning ?? null,
    repeat,
    ...describeCases(plan),
    load_ms: rounded(start.loadMs),
    prompt_cache: start.cache,
    timing: plannedTiming(plan),
    concurrency: concurrency > 1 ? concurrency : undefined,
    gpu_share: start.placement.gpuShare,
    server_reported_mb: rounded(start.placement.reportedMb),
  });
  if (writer.record) storeImages(writer.record.path, cases);
  for (const result of plan.reused ?? []) writer.append(result);
  const warned = new Set<string>();
  function warnOf(settings: RecordedSettings): void {
    for (const text of settingWarnings(model, plan.settings, { ...start, settings })) {
      if (!warned.has(text)) control.onProgress?.({ type: "warning", text });
      warned.add(text);
    }
  }
  // Whether a model thinks that did not in the warm-up is known only after the cases.
  warnOf(start.reasons ? start.settings : { ...start.settings, think: null });

  const passes = Array.from({ length: repeat }, (_, index) => ({
    attempt: index + 1,
    pending: cases.filter(({ id }) => (writer.stored(id, index + 1)?.status ?? "error") === "error"),
  })).filter(({ pending }) => pending.length > 0);
  const total = sum(passes.map(({ pending }) => pending.length));
  let done = 0;
  const settledJobs = async (): Promise<string[]> =>
    stop && writer.record ? stop.settledJobs(writer.record) : [];
  let settled = await settledJobs();

  for (const [index, { attempt, pending }] of passes.entries()) {
    if (pending.every(({ job }) => settled.includes(job))) continue;
    if (index > 0) await runner.startPass();
    await inPool(pending, concurrency, async (testCase) => {
      if (!settled.includes(testCase.job)) {
        control.onProgress?.({ type: "advance", label: "Cases", done, total });
        const result = await runner.attempt(testCase, attempt, { tuning });
        writer.append(result);
        if (result.status === "fail") settled = await settledJobs();
      }
      done += 1;
    });
  }
  const record = writer.finish(summarizeRun);
  const inForce = settingsInForce(record);
  warnOf(inForce);
  const answered = record.results.filter(({ finish_reason }) => finish_reason !== null);
  const isSaidToThink = (inForce.think ?? "off") !== "off" && !start.reasons;
  if (isSaidToThink && answered.length > 0 && answered.every(({ reasoning }) => reasoning === "")) {
    const text = `Thinking was set ${inForce.think}, but no reply held any reasoning.`;
    control.onProgress?.({ type: "warning", text });
  }
  return record;
}
