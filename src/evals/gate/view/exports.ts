import type { Sheet, Test } from "../../../report/document.js";
import { STATUS_OUTCOMES } from "../../../report/document.js";
import type { CaseOutcome } from "../../../runner/outcome.js";
import type { GateRecord } from "../record.js";
import type { RunSummary } from "../summary.js";

const MEASURES = [
  "ttft_ms",
  "first_answer_ms",
  "elapsed_ms",
  "prompt_tokens",
  "output_tokens",
  "tokens_per_second",
  "peak_memory_mb",
  "finish_reason",
] as const;

/** A row for each attempt. */
export function gateSheet(records: readonly GateRecord[]): Sheet {
  return {
    name: "results",
    columns: [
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
      ...MEASURES,
      "output",
      "record",
    ],
    rows: records.flatMap(({ header, results, path }) =>
      results.map((result) => [
        header.model.name,
        header.tuning !== null,
        result.id,
        result.job,
        result.case.critical,
        result.attempt,
        result.status,
        result.failures.join("; "),
        result.warnings.join("; "),
        result.error,
        ...MEASURES.map((measure) => result[measure]),
        result.output,
        path,
      ]),
    ),
  };
}

/** A test for each case, and an error for each job that is undecided although no case shows why. */
export function gateTests(outcomes: readonly CaseOutcome[], { jobs }: RunSummary): Test[] {
  const cases = outcomes.map(({ id, job, status, findings, worst }) => ({
    suite: job,
    name: id,
    outcome: STATUS_OUTCOMES[status],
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
