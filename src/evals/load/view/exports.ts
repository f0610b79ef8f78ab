import { sheet } from "../../../report/blocks.js";
import type { Sheet, Test } from "../../../report/document.js";
import { percent } from "../../../report/units.js";
import type { CellSummary } from "../cell-summary.js";
import { type Cell, cellId } from "../plan.js";
import type { FinishedCell } from "../record.js";
import { SHARE_TO_MEET } from "../summary.js";

const AXES = ["concurrency", "rate", "prompt", "stop", "cache"] as const;

const OF_A_REQUEST = [
  "id",
  "case_id",
  "start_ms",
  "sent_ms",
  "ttft_ms",
  "inter_token_ms",
  "longest_gap_ms",
  "elapsed_ms",
  "prompt_tokens",
  "output_tokens",
  "tokens_per_second",
  "finish_reason",
  "within_limits",
  "error",
  "error_detail",
] as const;

/** `summary` has a row for each cell, and `metrics` one for each request. */
export function loadSheets(cells: readonly CellSummary[], finished: readonly FinishedCell[]): Sheet[] {
  const flat = cells.map((cell) => ({
    ...cell,
    errors_by_kind: describeErrors(cell),
    too_few_for: cell.too_few_for.join(" "),
  }));
  const requests = finished.flatMap(({ cell, results }) => results.map((result) => ({ ...result, ...cell })));
  return [
    sheet("summary", flat, flat.length > 0 ? undefined : AXES),
    sheet("metrics", requests, [...AXES, ...OF_A_REQUEST]),
  ];
}

/** A test for each planned cell. */
export function loadTests(cells: readonly CellSummary[], planned: readonly Cell[]): Test[] {
  const measured = new Map(cells.map((cell) => [cellId(cell), cell]));
  return planned.map(cellId).map((name) => ({ suite: "load", name, ...outcomeOf(measured.get(name)) }));
}

function outcomeOf(cell: CellSummary | undefined): Pick<Test, "outcome" | "message"> {
  if (!cell) return { outcome: "error", message: "The run ended before this cell did." };
  if (cell.errors > 0) return { outcome: "error", message: describeErrors(cell) };
  if ((cell.within_limits ?? 1) >= SHARE_TO_MEET) return { outcome: "passed" };
  return { outcome: "failure", message: `${percent(cell.within_limits, 0)} of the requests met the limits.` };
}

function describeErrors({ errors_by_kind }: CellSummary): string {
  return Object.entries(errors_by_kind)
    .map(([kind, count]) => `${kind}: ${count}`)
    .join("; ");
}
