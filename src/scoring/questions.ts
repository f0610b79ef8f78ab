import { groupBy } from "../support/collections.js";
import type { LikelihoodRequest } from "./scorer.js";

/** A context with each distinct continuation, and the places of the pairs that asked for it. */
export interface Question {
  context: string;
  continuations: { text: string; indexes: number[] }[];
}

/** What Python's `str.rstrip` removes, which is not quite what `trimEnd` does. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python counts these four separators as spaces.
const SPACE = /[\p{White_Space}\x1c-\x1f]/u;

/** Sorted, so that contexts with a common beginning follow each other and it is evaluated once. */
export function questionsOf(pairs: Iterable<[index: number, pair: LikelihoodRequest]>): Question[] {
  const asked = [...pairs].map(([index, pair]) => ({ index, ...withSpaceMoved(pair) }));
  return sortedGroups(asked, ({ context }) => context).map(([context, members]) => ({
    context,
    continuations: sortedGroups(members, ({ continuation }) => continuation).map(([text, same]) => ({
      text,
      indexes: same.map(({ index }) => index),
    })),
  }));
}

/** A space belongs to the token after it, so a context must not end with one. */
function withSpaceMoved({ context, continuation }: LikelihoodRequest): LikelihoodRequest {
  let end = context.length;
  while (end > 0 && SPACE.test(context.charAt(end - 1))) end--;
  return { context: context.slice(0, end), continuation: context.slice(end) + continuation };
}

function sortedGroups<T>(items: readonly T[], keyOf: (item: T) => string): [string, T[]][] {
  return [...groupBy(items, keyOf)].sort(([a], [b]) => (a < b ? -1 : 1));
}
