import {
  fixedDifference,
  inDrawingOrder,
  type Outcomes,
  type RateDifference,
  sequentialDifference,
} from "../../stats/difference.js";
import { groupBy } from "../../support/collections.js";
import type { ItemResult } from "../../tasks/result.js";

export type ItemPair = readonly [baseline: ItemResult, candidate: ItemResult];

/** The items that both sides were asked, which an id alone cannot show: data files get edited. */
export function pairUp(baseline: readonly ItemResult[], candidate: readonly ItemResult[]): ItemPair[] {
  const byKey = groupBy(baseline, keyOf);
  return candidate.flatMap((result) =>
    (byKey.get(keyOf(result)) ?? []).map((match): ItemPair => [match, result]),
  );
}

export function keyOf({ id, item_hash }: Pick<ItemResult, "id" | "item_hash">): string {
  return `${item_hash} ${id}`;
}

/** `looks` is how many comparisons were watched for a chance to stop; null when the length was fixed. */
export function rateDifference(
  pairs: readonly ItemPair[],
  metric: string,
  looks: number | null,
): RateDifference {
  const outcomes = inDrawingOrder(pairs, ([{ id }]) => id).map(
    ([before, after]): Outcomes => [before.correct[metric] ?? null, after.correct[metric] ?? null],
  );
  return looks ? sequentialDifference(outcomes, looks) : fixedDifference(outcomes);
}
