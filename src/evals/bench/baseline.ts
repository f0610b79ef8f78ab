import { decisionOf, growingBlocks, inDrawingOrder } from "../../stats/difference.js";
import { InputError } from "../../support/errors.js";
import type { Item } from "../../tasks/dataset.js";
import { isRate } from "../../tasks/metrics.js";
import type { ItemResult, Measure } from "../../tasks/result.js";
import { decidingMetric } from "./compare.js";
import { pairUp, rateDifference } from "./difference.js";
import { type BenchRecord, resultsOf } from "./record.js";

/** Stored results that a run is measured against. */
export interface BaselinePlan {
  baseline: BenchRecord;
  /** Stop each task once the difference is known, or known to be inside `margin`. */
  untilDecided: boolean;
  margin: number;
  /** The number of tasks, which share the error rate. */
  comparisons: number;
}

/** The items to score: all at once, or in random blocks until decided. Each block is to be scored before the next is taken. */
export function blocksAgainst(
  { baseline, untilDecided, margin, comparisons }: BaselinePlan,
  { task, metrics }: Measure,
  items: readonly Item[],
  resultOf: (id: string) => ItemResult | undefined,
): Iterable<readonly Item[]> {
  const stored = baseline.header.tasks.find((planned) => planned.task === task)?.metrics ?? [];
  const metric = decidingMetric(stored, metrics) ?? "";
  if (!metric) {
    throw new InputError(
      `${task} has ${stored.join(", ")} in ${baseline.path}, but would have ${metrics.join(", ")} here.`,
      "Use the same --scoring for both.",
    );
  }
  if (!untilDecided) return [items];
  if (!isRate(metric))
    throw new InputError(`--until-decided needs an accuracy, and ${task} has none.`, "Run it apart.");
  const [before, order] = [resultsOf(baseline, task), inDrawingOrder(items, ({ id }) => id)];

  const isDecided = (drawn: ItemResult[]): boolean =>
    drawn.length > 0 &&
    decisionOf(rateDifference(pairUp(before, drawn), metric, comparisons).delta, margin) !== null;
  function* blocks(): Generator<Item[]> {
    const drawn: ItemResult[] = [];
    for (const block of growingBlocks(order)) {
      // A retried error can decide the task sooner than before. What was begun is completed all the same.
      if (!block.some(({ id }) => resultOf(id)) && isDecided(drawn)) return;
      const members = new Set(block);
      yield items.filter((item) => members.has(item));
      drawn.push(...block.flatMap(({ id }) => resultOf(id) ?? []));
    }
  }
  return blocks();
}
