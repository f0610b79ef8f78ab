import { sheet } from "../../../report/blocks.js";
import type { Sheet, Test } from "../../../report/document.js";
import { sum } from "../../../support/collections.js";
import type { QuantRecord } from "../record.js";
import { type Generating, type ModelCost, type QuantSummary, runOf, scoresOf } from "../summary.js";

/** `summary` has a row for each model, and `passages` one for each model and answer or chunk. */
export function quantSheets({ reference, models }: QuantSummary, record: QuantRecord): Sheet[] {
  const summary = [reference, ...models].map((row: Generating & Partial<ModelCost>) => ({
    model: row.model,
    quantization: row.quantization,
    scoring: row.scoring ?? "reference",
    kl: row.kl?.value,
    kl_low: row.kl?.low,
    kl_high: row.kl?.high,
    kl_p99: row.kl_p99,
    same_top: row.same_top?.value,
    same_top_low: row.same_top?.low,
    same_top_high: row.same_top?.high,
    positions: row.positions,
    size_mb: row.size_mb,
    peak_memory_mb: row.peak_memory_mb,
    tokens_per_second: row.tokens_per_second,
    passed: row.passed,
    regressed: row.regressed?.length,
    fixed: row.fixed?.length,
  }));
  const passages = models.flatMap(({ model, scoring }, index) =>
    scoresOf(record, index + 1).map(({ passage, kl, same_top }) => {
      const positions = kl.length;
      return { model, scoring, passage, positions, kl: sum(kl) / positions, same_top: same_top / positions };
    }),
  );
  return [
    sheet("summary", summary),
    sheet("passages", passages, ["model", "scoring", "passage", "positions", "kl", "same_top"]),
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
