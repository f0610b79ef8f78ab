import { applyTuning } from "../../../cases/tuning.js";
import type { Grid, GridCell, GridRow } from "../../../report/document.js";
import { answerTurns, promptTurns } from "../../../report/turns.js";
import { duration, memory, speed } from "../../../report/units.js";
import type { CaseOutcome } from "../../../runner/outcome.js";
import { groupBy } from "../../../support/collections.js";
import { type GateRecord, outcomesById } from "../record.js";
import { type LabelledRun, labelled } from "./labels.js";

interface Run extends LabelledRun {
  outcomes: Map<string, CaseOutcome>;
}

/** Every case of any record, job by job. `changes` says, by id, what happened to a case between two runs. */
export function gateGrid(records: readonly GateRecord[], changes?: ReadonlyMap<string, string>): Grid {
  const runs = labelled(records).map((run) => ({ ...run, outcomes: outcomesById(run.results) }));
  // Where the records describe a case differently, the last record's description is shown.
  const cases = new Map(runs.flatMap(({ outcomes }) => [...outcomes]));
  const rows = [...cases.values()].map(({ id, job, case: { critical } }) => ({
    id,
    job,
    critical,
    prompts: promptsOf(id, runs),
    change: changes?.get(id),
    cells: runs.map(({ outcomes, path }) => cellOf(outcomes.get(id), path)),
  }));
  return {
    type: "grid",
    models: runs.map(({ label }) => label),
    rows: [...groupBy(rows, ({ job }) => job).values()].flat(),
  };
}

/** What was really sent. After drift or tuning that is more than one prompt, and each says who got it. */
function promptsOf(id: string, runs: Run[]): GridRow["prompts"] {
  const sent = runs.flatMap(({ label, path, header: { tuning }, outcomes }) => {
    const written = outcomes.get(id)?.case;
    return written
      ? [{ label, turns: promptTurns(tuning ? applyTuning(written, tuning) : written, path) }]
      : [];
  });
  const versions = groupBy(sent, ({ turns }) =>
    JSON.stringify(
      turns.map(({ speaker, text, images }) => [speaker, text, images?.map(({ sha256 }) => sha256)]),
    ),
  );
  return [...versions.values()].map((models) => ({
    sentTo: models.map(({ label }) => label),
    turns: models.at(-1)?.turns ?? [],
  }));
}

function cellOf(outcome: CaseOutcome | undefined, path: string): GridCell | null {
  if (!outcome) return null;
  const { status, findings, worst } = outcome;
  return {
    status,
    answer: answerTurns(worst, path),
    reasoning: worst.reasoning.trim(),
    findings,
    measures: measuresOf(outcome),
    elapsedMs: worst.elapsed_ms,
  };
}

function measuresOf({ worst, attempts, case: { limit_ms, follow_ups } }: CaseOutcome): string[] {
  const limit =
    limit_ms === undefined ? "" : ` (limit ${duration(limit_ms)}${follow_ups?.length ? " a turn" : ""})`;
  return [
    attempts.length > 1 && `attempt ${worst.attempt} of ${attempts.length}`,
    worst.elapsed_ms !== null && duration(worst.elapsed_ms) + limit,
    worst.ttft_ms !== null && `first token ${duration(worst.ttft_ms)}`,
    worst.tokens_per_second !== null && speed(worst.tokens_per_second),
    worst.peak_memory_mb !== null && memory(worst.peak_memory_mb),
  ].filter((measure) => measure !== false);
}
