import { sheet } from "../../../report/blocks.js";
import type { Sheet } from "../../../report/document.js";
import { promptTokens } from "../asker.js";
import type { ContextRecord } from "../record.js";
import type { ContextSummary } from "../summary.js";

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
  const lengths = jobs.flatMap(({ job, trials }) => trials.map((trial) => ({ job, ...trial })));
  const cases = results
    .filter((line) => line.kind === "case")
    .map(({ result, id, ...line }) => ({ ...result, ...line, prompt_tokens: promptTokens(result) }));
  return [
    sheet("summary", jobs, ["job", "verdict", "usable_tokens", "failed_at_tokens", "cause"]),
    sheet("lengths", lengths, ["job", ...OF_A_TRIAL]),
    sheet("results", cases, [...OF_A_LINE, ...OF_A_RESULT, "prompt_tokens", "failures"]),
  ];
}
