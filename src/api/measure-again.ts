import { isPassing } from "../checks/status.js";
import { timingsIn } from "../evals/gate/compare/evidence.js";
import type { GateRecord } from "../evals/gate/record.js";
import { summarizeRun } from "../evals/gate/summary.js";
import type { CaseResult } from "../runner/result.js";
import { Runner } from "../runner/runner.js";
import { groupBy } from "../support/collections.js";
import type { OpenModel, OpenModels } from "./open-models.js";

/** A record of this sitting, and the model that made it. */
export interface LiveRun {
  open: OpenModel;
  record: GateRecord;
}

/** Makes these attempts again. The new results stand, and the record shows the first ones too. */
export function attemptAgain(models: OpenModels, run: LiveRun, results: CaseResult[]): Promise<GateRecord> {
  return appendPasses(models, run, [results], (_, again) => again);
}

/** Brings each of these cases to `timings` times. With `judged`, a wrong answer replaces a stored right one. */
export function timeAgain(
  models: OpenModels,
  run: LiveRun,
  { ids, timings, judged }: { ids: readonly string[]; timings: number; judged: boolean },
): Promise<GateRecord> {
  const attempts = groupBy(run.record.results, ({ id }) => id);
  const passes = Array.from({ length: timings }, (_, taken) =>
    ids.flatMap((id) => {
      const results = attempts.get(id) ?? [];
      return timingsIn(results).length <= taken ? results.slice(0, 1) : [];
    }),
  );
  return appendPasses(models, run, passes, (stored, again) => {
    if (again.status === "error" || again.elapsed_ms === null) return undefined;
    // Going over a limit in one of many timings is no wrong answer: it counts through its time.
    const isWrong = again.failures.some((code) => code !== "timeout");
    return judged && isWrong && isPassing(stored.status)
      ? { ...again, extra_elapsed_ms: timingsIn([stored]) }
      : { ...stored, extra_elapsed_ms: [...(stored.extra_elapsed_ms ?? []), again.elapsed_ms] };
  });
}

/** Each pass starts as a run's passes do, so that its times can be set beside theirs. */
async function appendPasses(
  models: OpenModels,
  { open, record }: LiveRun,
  passes: CaseResult[][],
  merge: (stored: CaseResult, again: CaseResult) => CaseResult | undefined,
): Promise<GateRecord> {
  const total = passes.flat().length;
  if (total === 0) return record;
  const { control } = models;
  const cases = new Map(open.plan.cases.map((testCase) => [testCase.id, testCase]));
  return models.measureExclusively(open, { path: record.path, resume: true }, async (model, writer) => {
    const runner = new Runner(model, { ...control, ...open.plan });
    writer.begin(record.header);
    let done = 0;
    try {
      for (const pass of passes.filter(({ length }) => length > 0)) {
        await runner.startPass();
        for (const first of pass) {
          const { id, attempt } = first;
          control.onProgress?.({ type: "advance", label: "Cases, again", done: done++, total });
          const again = await runner.attempt(cases.get(id) ?? first.case, attempt, {
            tuning: open.plan.tuning,
          });
          const merged = merge(writer.stored(id, attempt) ?? first, again);
          if (merged) writer.append(merged);
        }
      }
    } finally {
      // Every case has its result, so even an interruption leaves the record whole.
      writer.finish(summarizeRun);
    }
    return writer.finish(summarizeRun);
  });
}
