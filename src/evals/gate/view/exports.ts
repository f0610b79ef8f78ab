import { sheet } from "../../../report/blocks.js";
import { type Sheet, STATUS_TONES, TEST_OUTCOMES, type Test } from "../../../report/document.js";
import type { CaseOutcome } from "../../../runner/outcome.js";
import type { GateRecord } from "../record.js";
import type { RunSummary } from "../summary.js";

const COLUMNS = [
  "model",
  "tuned",
  "id",
  "job",
  "critical",
  "attempt",
  "status",
  "failures",
  "warnings",
  "error",
  "ttft_ms",
  "first_answer_ms",
  "elapsed_ms",
  "prompt_tokens",
  "output_tokens",
  "tokens_per_second",
  "peak_memory_mb",
  "finish_reason",
  "output",
  "record",
] as const;

/** A row for each attempt. */
export function gateSheet(records: readonly GateRecord[]): Sheet {
  const rows = records.flatMap(({ header, results, path }) => {
    const run = { model: header.model.name, tuned: header.tuning !== null, record: path };
    return results.map((result) => ({ ...result, ...run, critical: result.case.critical }));
  });
  return sheet("results", rows, COLUMNS);
}

/** A test for each case, and an error for each job that is undecided although no case shows why. */
export function gateTests(outcomes: readonly CaseOutcome[], { jobs }: RunSummary): Test[] {
  const cases = outcomes.map(({ id, job, status, findings, worst }) => ({
    suite: job,
    name: id,
    outcome: TEST_OUTCOMES[STATUS_TONES[status]],
    message: findings.map(({ code, explanation }) => `${code} – ${explanation}`).join("\n"),
    output: worst.output,
    seconds: worst.elapsed_ms === null ? undefined : worst.elapsed_ms / 1000,
  }));
  const undecided = jobs
    .filter(({ verdict, errors }) => verdict === "undecided" && errors === 0)
    .map(
      ({ job, reasons }): Test => ({
        suite: job,
        name: "(verdict)",
        outcome: "error",
        message: reasons.join("; "),
      }),
    );
  return [...cases, ...undecided];
}
