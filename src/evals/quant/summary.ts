import { isPassing } from "../../checks/status.js";
import { bootstrap } from "../../stats/bootstrap.js";
import { percentile } from "../../stats/percentile.js";
import { sum } from "../../support/collections.js";
import type { AnswersLine, QuantRecord, RunLine, ScoreLine, Scoring } from "./record.js";

/** Null where nothing was scored. One passage gives a value, but no interval. */
export type Measure = Record<"value" | "low" | "high", number | null>;

export interface Generating {
  model: string;
  quantization: string | null;
  size_mb: number | null;
  tokens_per_second: number | null;
  peak_memory_mb: number | null;
  /** How many cases passed, and which had an error; null if it has not run any. */
  passed: number | null;
  errors: string[] | null;
  run_record: string | null;
}

export interface ModelCost extends Generating {
  /** Under `bounded`, `kl` and its whole interval are lower bounds. */
  scoring: Scoring;
  scoring_reason: string | null;
  /** The mean over all positions, in nats. */
  kl: Measure;
  kl_p99: number | null;
  same_top: Measure;
  passages: number;
  positions: number;
  regressed: string[] | null;
  fixed: string[] | null;
}

/** The `--json` object of `quant`, and the last line of its record. */
export interface QuantSummary {
  record: string;
  finished: boolean;
  /** The file that was scored; null for the reference's answers. */
  text: string | null;
  cases: number | null;
  reference: Generating;
  models: ModelCost[];
  /** Cases that count in `regressed` and `fixed`, but not in `kl` and `same_top`. */
  left_out: AnswersLine["left_out"];
}

export function summarizeQuant(record: QuantRecord): QuantSummary {
  const { header } = record;
  const before = runOf(record, 0);
  return {
    record: record.path,
    finished: record.finished,
    text: header.text?.path ?? null,
    cases: before?.cases.length || null,
    reference: generating(header, before),
    models: header.models.map((compared, index) => {
      const scores = scoresOf(record, index + 1);
      const after = runOf(record, index + 1);
      const all = scores.flatMap(({ kl }) => kl);
      return {
        ...generating(compared, after),
        scoring: compared.scoring,
        scoring_reason: compared.scoring_reason,
        kl: perPosition(scores, ({ kl }) => sum(kl)),
        kl_p99: percentile(all, 0.99),
        same_top: perPosition(scores, ({ same_top }) => same_top),
        passages: scores.length,
        positions: all.length,
        regressed: lost(before, after),
        fixed: lost(after, before),
      };
    }),
    left_out: answersIn(record)?.left_out ?? [],
  };
}

export function scoresOf({ results }: QuantRecord, model: number): ScoreLine[] {
  return results.filter((line) => line.kind === "score").filter((line) => line.model === model);
}

export function runOf({ results }: QuantRecord, model: number): RunLine | undefined {
  return results.filter((line) => line.kind === "run").find((line) => line.model === model);
}

export function answersIn({ results }: QuantRecord): AnswersLine | undefined {
  return results.find((line) => line.kind === "answers");
}

function generating(
  { model, size_mb }: Pick<QuantRecord["header"], "model" | "size_mb">,
  run: RunLine | undefined,
): Generating {
  const cases = run?.cases.length ? run.cases : undefined;
  return {
    model: model.name,
    quantization: model.quantization,
    size_mb,
    tokens_per_second: run?.tokens_per_second ?? null,
    peak_memory_mb: run?.peak_memory_mb ?? null,
    passed: cases?.filter(({ status }) => isPassing(status)).length ?? null,
    errors: cases?.filter(({ status }) => status === "error").map(({ id }) => id) ?? null,
    run_record: run?.record ?? null,
  };
}

/** Whole passages are resampled, because the positions of one are not independent. */
function perPosition(scores: readonly ScoreLine[], totalOf: (score: ScoreLine) => number): Measure {
  if (scores.length === 0) return { value: null, low: null, high: null };
  const totals = scores.map((score) => ({ total: totalOf(score), positions: score.kl.length }));
  const estimate = bootstrap(
    totals,
    (sample) => sum(sample.map(({ total }) => total)) / sum(sample.map(({ positions }) => positions)),
  );
  return scores.length > 1 ? estimate : { value: estimate.value, low: null, high: null };
}

/** The cases that pass in one run and fail in the other. An error is neither. */
function lost(from: RunLine | undefined, to: RunLine | undefined): string[] | null {
  if (!from?.cases.length || !to?.cases.length) return null;
  const passing = new Set(from.cases.filter(({ status }) => isPassing(status)).map(({ id }) => id));
  return to.cases.filter(({ id, status }) => status === "fail" && passing.has(id)).map(({ id }) => id);
}
