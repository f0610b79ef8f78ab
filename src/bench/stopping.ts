import { InputError } from "../support/errors.js";
import type { Item } from "../tasks/dataset.js";
import { isRate } from "../tasks/metrics.js";
import type { ItemResult, Measure } from "../tasks/result.js";
import { decidingMetric } from "./compare.js";
import { decisionOf, inDrawingOrder, pairUp, sequentialDifference } from "./difference.js";
import { type BenchRecord, resultsOf } from "./record.js";

/** Stop each task once it is known how it compares with stored results. */
export interface Stopping {
  baseline: BenchRecord;
  margin: number;
  /** The number of tasks, which share the error rate. */
  comparisons: number;
}

const FIRST_BLOCK = 32;
/** Blocks grow, so that prefixes are shared, by little enough that few items are scored for nothing. */
const GROWTH = 1.2;

/** Items in random order, a block at a time. Each block is to be scored before the next is taken. */
export function blocksUntilDecided(
  { baseline, margin, comparisons }: Stopping,
  { task, metrics }: Measure,
  items: readonly Item[],
  resultOf: (id: string) => ItemResult | undefined,
): Iterable<Item[]> {
  const stored = baseline.header.tasks.find((planned) => planned.task === task)?.metrics ?? [];
  const metric = decidingMetric(stored, metrics) ?? "";
  if (!metric || !isRate(metric)) {
    throw new InputError(
      `--until-decided needs an accuracy on both sides, but ${task} has ${stored.join(", ")} in ${baseline.path} and ${metrics.join(", ")} here.`,
      "Use the same --scoring for both, and leave out perplexity tasks.",
    );
  }
  const [before, order] = [resultsOf(baseline, task), inDrawingOrder(items, ({ id }) => id)];

  function* blocks(): Generator<Item[]> {
    for (let start = 0; start < order.length; ) {
      const end = Math.max(start + FIRST_BLOCK, Math.ceil(start * GROWTH));
      const block = new Set(order.slice(start, end));
      yield items.filter((item) => block.has(item));
      const pairs = pairUp(
        before,
        order.slice(0, end).flatMap(({ id }) => resultOf(id) ?? []),
      );
      if (decisionOf(sequentialDifference(pairs, metric, comparisons).delta, margin)) return;
      start = end;
    }
  }
  return blocks();
}
