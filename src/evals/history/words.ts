import type { Change } from "./run.js";
import type { HistoryRun } from "./summary.js";

export function labelOf({ model, tuned }: Pick<HistoryRun, "model" | "tuned">): string {
  return tuned ? `${model} (tuned)` : model;
}

/** In UTC, so that a page reads the same wherever it is made. */
export function dateOf({ started_at }: Pick<HistoryRun, "started_at">): string {
  return started_at.slice(0, 16).replace("T", " ");
}

export function changesText(changes: readonly Change[]): string {
  return changes
    .map(({ what, before, after }) => `${what} ${before ?? "unknown"} → ${after ?? "unknown"}`)
    .join("; ");
}
