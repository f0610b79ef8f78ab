import { sheet } from "../../../report/blocks.js";
import type { Sheet, Test } from "../../../report/document.js";
import type { QuantRecord } from "../record.js";
import { type Generating, type ModelCost, type QuantSummary, runOf, scoresOf, totalKl } from "../summary.js";

type Row = Generating & Partial<ModelCost>;

const COLUMNS: Record<string, (row: Row) => Sheet["rows"][number][number] | undefined> = {
  model: (row) => row.model,
  quantization: (row) => row.quantization,
  scoring: (row) => row.scoring ?? "reference",
  kl: (row) => row.kl?.value,
  kl_low: (row) => row.kl?.low,
  kl_high: (row) => row.kl?.high,
  kl_p99: (row) => row.kl_p99,
  same_top: (row) => row.same_top?.value,
  same_top_low: (row) => row.same_top?.low,
  same_top_high: (row) => row.same_top?.high,
  positions: (row) => row.positions,
  size_mb: (row) => row.size_mb,
  peak_memory_mb: (row) => row.peak_memory_mb,
  tokens_per_second: (row) => row.tokens_per_second,
  passed: (row) => row.passed,
  regressed: (row) => row.regressed?.length,
  fixed: (row) => row.fixed?.length,
};

/** `summary` has a row for each model, and `passages` one for each model and answer or chunk. */
export function quantSheets({ reference, models }: QuantSummary, record: QuantRecord): Sheet[] {
  return [
    sheet("summary", [reference, ...models], COLUMNS),
    {
      name: "passages",
      columns: ["model", "scoring", "passage", "positions", "kl", "same_top"],
      rows: models.flatMap(({ model, scoring }, index) =>
        scoresOf(record, index + 1).map((score) => {
          const { length } = score.kl;
          return [model, scoring, score.passage, length, totalKl(score) / length, score.same_top / length];
        }),
      ),
    },
  ];
}

/** For each model, a test that it was scored, and one for each case that fails if the case regressed. */
export function quantTests({ models, finished }: QuantSummary, record: QuantRecord): Test[] {
  return models.flatMap(({ model: suite, scoring, kl, same_top, regressed }, index): Test[] => {
    const lost = new Set(regressed);
    const scored: Test = finished
      ? { suite, name: "divergence", outcome: "passed", output: JSON.stringify({ scoring, kl, same_top }) }
      : { suite, name: "divergence", outcome: "error", message: "The run is unfinished." };
    const cases = (runOf(record, index + 1)?.cases ?? []).map(({ id, status, reason }): Test => {
      const ofFailure = lost.has(id) ? "failure" : "skipped";
      const outcome = status === "fail" ? ofFailure : status === "error" ? "error" : "passed";
      return { suite, name: id, outcome, message: reason ?? undefined };
    });
    return [scored, ...cases];
  });
}
