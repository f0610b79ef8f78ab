import { type EarlyStop, isDecided } from "../evals/gate/early-stop.js";
import type { GateRecord } from "../evals/gate/record.js";
import { runGate } from "../evals/gate/run.js";
import type { Destination } from "../records/writer.js";
import type { CaseResult } from "../runner/result.js";
import { countOf } from "../support/text.js";
import type { OpenModel, OpenModels } from "./open-models.js";
import { findReusable, type ReuseOptions } from "./reuse.js";

export interface EnsureOptions extends ReuseOptions {
  /** Measures every case, whatever is stored. */
  fresh?: boolean;
  /** Where the record goes. No stored run can take the place of one that was named. */
  destination?: Destination;
  stop?: EarlyStop;
  /** Hears what was reused, which is also reported as progress. */
  onReuse?: (text: string) => void;
}

/** A finished record of this model on its plan. Only the cases that no stored run answers are measured. */
export async function ensureRun(
  models: OpenModels,
  open: OpenModel,
  { fresh, destination, stop, onReuse, ...reuse }: EnsureOptions,
): Promise<GateRecord> {
  const run = (named?: Destination, reused?: CaseResult[]): Promise<GateRecord> =>
    models.measureExclusively(open, named, (model, writer) =>
      runGate(model, { ...open.plan, reused, stop }, writer, models.control),
    );
  function tell(what: string): void {
    const text = `${what} for ${open.model.identity.name}; --fresh measures again.`;
    models.control.onProgress?.({ type: "status", text });
    onReuse?.(text);
  }

  if (fresh || destination) return run(destination);
  const stored = await findReusable(open, reuse);
  if (stored.type !== "cases") {
    const { record } = stored;
    if (stored.type === "whole" || (stop && record.finished && (await isDecided(record, stop)))) {
      tell(`Reusing ${record.path}`);
      return record;
    }
    tell(`Completing ${record.path}`);
    return run({ path: record.path, resume: true });
  }
  const reused = new Set(stored.results.map(({ id }) => id)).size;
  if (reused > 0) tell(`Reusing the results of ${reused} of ${countOf(open.plan.cases.length, "case")}`);
  return run(undefined, stored.results);
}
