import { applyTuning, type Tuning } from "../../../cases/tuning.js";
import type { Grid, GridCell } from "../../../report/document.js";
import { answerText, promptText } from "../../../report/transcript.js";
import { duration, memory, speed } from "../../../report/units.js";
import { type CaseOutcome, outcomesOf } from "../../../runner/outcome.js";
import { groupBy } from "../../../support/collections.js";
import type { GateRecord } from "../record.js";
import { labelAmong } from "./labels.js";

interface Run {
  label: string;
  tuning: Tuning | null;
  outcomes: Map<string, CaseOutcome>;
}

/** Every case of any record, job by job. `changes` says, by id, what happened to a case between two runs. */
export function gateGrid(records: readonly GateRecord[], changes?: ReadonlyMap<string, string>): Grid {
  const runs = records.map((record) => ({
    label: labelAmong(records, record),
    tuning: record.header.tuning,
    outcomes: new Map(outcomesOf(record.results).map((outcome) => [outcome.id, outcome])),
  }));
  // Where the records describe a case differently, the last one's word stands.
  const cases = new Map(runs.flatMap(({ outcomes }) => [...outcomes]));
  const rows = [...cases.values()].map(({ id, job, case: { critical } }) => ({
    id,
    job,
    critical,
    prompt: promptsOf(id, runs),
    change: changes?.get(id),
    cells: runs.map(({ outcomes }) => outcomes.get(id)).map((outcome) => (outcome ? cellOf(outcome) : null)),
  }));
  return {
    type: "grid",
    models: runs.map(({ label }) => label),
    rows: [...groupBy(rows, ({ job }) => job).values()].flat(),
  };
}

/** What was really sent. After drift or tuning that is more than one prompt, and each says who got it. */
function promptsOf(id: string, runs: Run[]): string {
  const sent = runs.flatMap(({ label, tuning, outcomes }) => {
    const written = outcomes.get(id)?.case;
    return written ? [{ label, text: promptText(tuning ? applyTuning(written, tuning) : written) }] : [];
  });
  const versions = groupBy(sent, ({ text }) => text);
  return [...versions]
    .map(([text, models]) =>
      versions.size > 1 ? `── Sent to ${models.map(({ label }) => label).join("; ")} ──\n${text}` : text,
    )
    .join("\n\n");
}

function cellOf(outcome: CaseOutcome): GridCell {
  const { status, findings, worst } = outcome;
  return {
    status,
    answer: answerText(worst),
    reasoning: worst.reasoning.trim(),
    findings,
    measures: measuresOf(outcome),
    elapsedMs: worst.elapsed_ms,
  };
}

function measuresOf({ worst, attempts, case: { limit_ms } }: CaseOutcome): string[] {
  const limit = limit_ms === undefined ? "" : ` (limit ${duration(limit_ms)})`;
  return [
    attempts.length > 1 && `attempt ${worst.attempt} of ${attempts.length}`,
    worst.elapsed_ms !== null && duration(worst.elapsed_ms) + limit,
    worst.ttft_ms !== null && `first token ${duration(worst.ttft_ms)}`,
    worst.tokens_per_second !== null && speed(worst.tokens_per_second),
    worst.peak_memory_mb !== null && memory(worst.peak_memory_mb),
  ].filter((measure) => measure !== false);
}
