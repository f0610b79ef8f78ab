import { mean } from "../../stats/bootstrap.js";
import { rounded } from "../../stats/percentile.js";
import { sum } from "../../support/collections.js";
import type { Answer } from "./record.js";

/** What a variant costs to run. Items that the cache answered are left out of its requests and times. */
export interface Cost {
  /** The mean length of an item's prompt. */
  prompt_tokens_per_item: number | null;
  /** Items that the cache answered. */
  cached: number;
  /** For all its items, so null when the cache answered any. */
  requests: number | null;
  time_ms: number | null;
  /** Over the items that the model answered. */
  ms_per_item: number | null;
}

export function costOf(answers: readonly Answer[]): Cost {
  const meanOf = (values: number[]): number | null => (values.length > 0 ? rounded(mean(values)) : null);
  const paid = answers.flatMap(({ cost }) => cost ?? []);
  const cached = answers.filter(({ cost, status }) => cost === null && status !== "error").length;
  const total = (part: "requests" | "ms"): number | null =>
    cached > 0 || paid.length === 0 ? null : rounded(sum(paid.map((cost) => cost[part])));
  return {
    prompt_tokens_per_item: meanOf(answers.flatMap(({ prompt_tokens }) => prompt_tokens ?? [])),
    cached,
    requests: total("requests"),
    time_ms: total("ms"),
    ms_per_item: meanOf(paid.map(({ ms }) => ms)),
  };
}
