import type { Tuning } from "../../cases/tuning.js";
import type { Subject } from "../../config/subject.js";
import type { Model } from "../../models/model.js";
import { headerFor } from "../../records/header.js";
import type { RecordWriter } from "../../records/writer.js";
import type { CaseResult } from "../../runner/result.js";
import { Runner } from "../../runner/runner.js";
import { settingWarnings } from "../../runner/warm.js";
import { rounded } from "../../stats/percentile.js";
import type { Control } from "../../support/progress.js";
import { describeCases, type GateHeader, type GateRecord, type Selection } from "./record.js";
import { summarizeRun } from "./summary.js";

export interface GatePlan extends Pick<Subject, "settings" | "process">, Selection {
  repeat: number;
  tuning?: Tuning;
  /** Results of the same set-up from earlier runs, with which a new record starts. */
  reused?: readonly CaseResult[];
}

/** Puts a model through the cases. On a resumed record, only what is missing or had an error is run. */
export async function runGate(
  model: Model,
  plan: GatePlan,
  writer: RecordWriter<GateHeader, CaseResult>,
  control: Control,
): Promise<GateRecord> {
  const { cases, repeat, tuning } = plan;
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
    gpu_share: start.placement.gpuShare,
    server_reported_mb: rounded(start.placement.reportedMb),
  });
  for (const result of plan.reused ?? []) writer.append(result);
  for (const text of settingWarnings(model, plan.settings, start))
    control.onProgress?.({ type: "warning", text });

  const passes = Array.from({ length: repeat }, (_, index) => ({
    attempt: index + 1,
    pending: cases.filter(({ id }) => (writer.stored(id, index + 1)?.status ?? "error") === "error"),
  })).filter(({ pending }) => pending.length > 0);
  const total = passes.reduce((sum, { pending }) => sum + pending.length, 0);
  let done = 0;

  for (const [index, { attempt, pending }] of passes.entries()) {
    if (index > 0) await runner.startPass();
    for (const testCase of pending) {
      control.onProgress?.({ type: "advance", label: "Cases", done, total });
      writer.append(await runner.attempt(testCase, attempt, { tuning }));
      done += 1;
    }
  }
  return writer.finish(summarizeRun);
}
