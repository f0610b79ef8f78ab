import type { Model } from "../../models/model.js";
import { DEFAULT_SETTINGS } from "../../models/settings.js";
import { headerFor } from "../../records/header.js";
import type { RecordWriter } from "../../records/writer.js";
import { Runner } from "../../runner/runner.js";
import { settingWarnings } from "../../runner/warm.js";
import type { Control } from "../../support/progress.js";
import { Asker, promptBytes } from "./asker.js";
import { Filler } from "./filler.js";
import type { ContextPlan } from "./plan.js";
import type { ContextHeader, ContextRecord, ContextResult } from "./record.js";
import { searchLengths } from "./search.js";
import { summarizeContext } from "./summary.js";
import { JobTrials, outputLimit, roundedWindow, type Sitting } from "./trials.js";

/** Before any reply has been counted, a window is sized for text as dense as code or figures. */
const FEWEST_BYTES_PER_TOKEN = 2;

/** Finds the longest prompt at which the model clears each job. A resumed record keeps all but its errors. */
export async function runContext(
  model: Model,
  plan: ContextPlan,
  writer: RecordWriter<ContextHeader, ContextResult>,
  control: Control,
): Promise<ContextRecord> {
  const { jobs, filler, checker } = plan;
  const cases = jobs.flatMap((job) => job.cases);
  const longest = cases.reduce((most, testCase) => Math.max(most, promptBytes(testCase)), 0);
  const baseWindow = Math.max(
    plan.settings.context ?? DEFAULT_SETTINGS.context,
    roundedWindow(longest / FEWEST_BYTES_PER_TOKEN + outputLimit(cases, plan)),
  );
  const { context: _, ...chosen } = plan.settings;
  const settings = { ...chosen, context: baseWindow };
  const start = await new Runner(model, { ...plan, ...control, settings }).startPass();
  writer.begin({
    ...(await headerFor("context", model, start.settings)),
    chosen_settings: plan.settings,
    jobs: jobs.map(({ job, cases: { length }, min_pass_rate }) => ({ job, cases: length, min_pass_rate })),
    cases_hash: plan.casesHash,
    max_tokens: plan.maxTokens,
    refine: plan.refine,
    filler: filler ? { paths: filler.paths, hash: filler.hash } : null,
  });
  for (const text of settingWarnings(model, chosen, start)) control.onProgress?.({ type: "warning", text });

  const sitting: Sitting = {
    ...control,
    model,
    plan,
    writer,
    baseWindow,
    asker: new Asker(new Filler(filler), checker),
  };
  for (const job of jobs) {
    const trials = new JobTrials(job, sitting);
    await searchLengths((target, attempt) => trials.run(target, attempt), plan);
  }
  return writer.finish(summarizeContext);
}
