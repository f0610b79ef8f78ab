import { highest, lowest, median, percentile, rounded } from "../../stats/percentile.js";
import { groupBy, sum } from "../../support/collections.js";
import { type Overlap, overlapOf } from "./overlap.js";
import type { Cell } from "./plan.js";
import type { CellEnd, FinishedCell, LoadResult } from "./record.js";

/** A percentile means little until at least one request can lie above it. */
export const FEWEST_FOR = { p50: 2, p95: 20, p99: 100 } as const;
export type Rank = keyof typeof FEWEST_FOR;

/** Arrivals must fill this share of a cell's time, or it measured a burst and the backlog after it. */
const STEADY_SHARE = 0.9;
const BUSY_CLIENT = 0.9;
const HARMLESS_LAG_MS = 10;
const HARMLESS_LAG_SHARE = 0.05;

type Amount = number | null;
type Timed = "ttft" | "inter_token" | "elapsed";
type Percentiles<Name extends Timed> = Record<`${Name}_${Rank}_ms`, Amount>;

/** Times and lengths are of the requests that succeeded. */
export interface CellSummary extends Cell, Percentiles<Timed>, Overlap, CellEnd {
  n: number;
  errors: number;
  errors_by_kind: Record<string, number>;
  too_few_for: Rank[];
  /** Between two tokens of any request. The `inter_token` percentiles are of each request's mean. */
  longest_gap_ms: Amount;
  /** The median request's, after its first token. */
  tokens_per_second: Amount;
  /** All output tokens over the cell's whole time. */
  total_tokens_per_second: Amount;
  requests_per_second: Amount;
  prompt_tokens_p50: Amount;
  output_tokens_min: Amount;
  output_tokens_p50: Amount;
  output_tokens_max: Amount;
  /** An error is outside any limit. */
  within_limits: Amount;
  /** Whether the cell held its concurrency or its rate. One that did not cannot vouch for that level. */
  level_held: boolean;
  client_is_bottleneck: boolean;
}

export function summarizeCell({ cell, results, end }: FinishedCell): CellSummary {
  const served = results.filter(({ status }) => status === "ok");
  const errors = results.flatMap(({ error }) => error ?? []);
  const lengths = served.map(({ output_tokens }) => output_tokens);
  const ttft = percentilesOf("ttft", served);
  const harmlessLagMs = Math.max(HARMLESS_LAG_MS, (ttft.ttft_p50_ms ?? 0) * HARMLESS_LAG_SHARE);
  return {
    ...cell,
    n: results.length,
    errors: errors.length,
    errors_by_kind: Object.fromEntries(
      [...groupBy(errors, String)].map(([kind, { length }]) => [kind, length]),
    ),
    ...ttft,
    ...percentilesOf("inter_token", served),
    ...percentilesOf("elapsed", served),
    too_few_for: (["p50", "p95", "p99"] as const).filter((rank) => served.length < FEWEST_FOR[rank]),
    longest_gap_ms: highest(served.map(({ longest_gap_ms }) => longest_gap_ms)),
    tokens_per_second: rounded(median(served.map(({ tokens_per_second }) => tokens_per_second)), 2),
    total_tokens_per_second: perSecond(lengths, results),
    requests_per_second: perSecond(
      served.map(() => 1),
      results,
    ),
    prompt_tokens_p50: median(served.map(({ prompt_tokens }) => prompt_tokens)),
    output_tokens_min: lowest(lengths),
    output_tokens_p50: median(lengths),
    output_tokens_max: highest(lengths),
    within_limits: shareWithinLimits(results),
    level_held: heldLevel(cell, results),
    ...overlapOf(results),
    ...end,
    client_is_bottleneck: end.client_busy > BUSY_CLIENT || end.client_lag_ms > harmlessLagMs,
  };
}

function percentilesOf<Name extends Timed>(name: Name, results: readonly LoadResult[]): Percentiles<Name> {
  const times = results.map((result) => result[`${name}_ms`]);
  const entries = [50, 95, 99].map((rank) => [`${name}_p${rank}_ms`, rounded(percentile(times, rank / 100))]);
  return Object.fromEntries(entries) as Percentiles<Name>;
}

/** A sum over the time from the first request to the last reply; null if any part of it is unknown. */
function perSecond(amounts: readonly Amount[], results: readonly LoadResult[]): Amount {
  const spanMs = endOf(results) - (results[0]?.start_ms ?? 0);
  if (amounts.length === 0 || amounts.includes(null) || spanMs <= 0) return null;
  return rounded((sum(amounts.map(Number)) * 1000) / spanMs, 3);
}

function endOf(results: readonly LoadResult[]): number {
  return highest(results.map(({ start_ms, elapsed_ms }) => start_ms + elapsed_ms)) ?? 0;
}

function heldLevel({ rate, concurrency }: Cell, results: readonly LoadResult[]): boolean {
  if (rate === null) return results.length >= (concurrency ?? 0);
  return (results.at(-1)?.start_ms ?? 0) >= STEADY_SHARE * endOf(results);
}

function shareWithinLimits(results: readonly LoadResult[]): Amount {
  if (results.every(({ within_limits }) => within_limits === null)) return null;
  const judged = results.filter(({ within_limits, status }) => within_limits !== null || status === "error");
  return judged.filter(({ within_limits }) => within_limits).length / judged.length;
}
