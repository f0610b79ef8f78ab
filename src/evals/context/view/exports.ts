import type { Sheet, Test } from "../../../report/document.js";
import { VERDICT_OUTCOMES } from "../../../report/document.js";
import { promptTokens } from "../asker.js";
import type { ContextRecord } from "../record.js";
import type { ContextSummary, JobLimit } from "../summary.js";

const OF_A_JOB = ["job", "verdict", "usable_tokens", "failed_at_tokens", "cause"] as const;
const OF_A_TRIAL = [
  "target",
  "attempt",
  "verdict",
  "cause",
  "window",
  "shortest_tokens",
  "longest_tokens",
  "asked",
  "passed",
  "median_ttft_ms",
  "median_elapsed_ms",
  "peak_memory_mb",
] as const;
const OF_A_LINE = ["job", "target", "attempt", "depth", "filler"] as const;
const OF_A_RESULT = ["id", "status", "ttft_ms", "elapsed_ms", "peak_memory_mb"] as const;

/** `summary` has a row for each job, `lengths` one for each trial, and `results` one for each case in a trial. */
export function contextSheets({ jobs }: ContextSummary, { results }: ContextRecord): Sheet[] {
  return [
    { name: "summary", columns: [...OF_A_JOB], rows: jobs.map((limit) => OF_A_JOB.map((key) => limit[key])) },
    {
      name: "lengths",
      columns: ["job", ...OF_A_TRIAL],
      rows: jobs.flatMap(({ job, trials }) =>
        trials.map((trial) => [job, ...OF_A_TRIAL.map((key) => trial[key])]),
      ),
    },
    {
      name: "results",
      columns: [...OF_A_LINE, ...OF_A_RESULT, "prompt_tokens", "failures"],
      rows: results
        .filter((line) => line.kind === "case")
        .map((line) => [
          ...OF_A_LINE.map((key) => line[key]),
          ...OF_A_RESULT.map((key) => line.result[key]),
          promptTokens(line.result),
          line.result.failures.join("; "),
        ]),
    },
  ];
}

/** A test for each job. */
export function contextTests(jobs: readonly JobLimit[], describe: (limit: JobLimit) => string): Test[] {
  return jobs.map((limit) => {
    const text = describe(limit);
    return {
      suite: "context",
      name: limit.job,
      outcome: VERDICT_OUTCOMES[limit.verdict],
      message: text,
      output: text,
    };
  });
}
