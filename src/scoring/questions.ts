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
  const contexts = new Map<string, Map<string, number[]>>();
  for (const [index, pair] of pairs) {
    const { context, continuation } = withSpaceMoved(pair);
    const continuations = contexts.get(context) ?? new Map<string, number[]>();
    const indexes = continuations.get(continuation) ?? [];
    indexes.push(index);
    contexts.set(context, continuations.set(continuation, indexes));
  }
  return sorted(contexts).map(([context, continuations]) => ({
    context,
    continuations: sorted(continuations).map(([text, indexes]) => ({ text, indexes })),
  }));
}

/** A space belongs to the token after it, so a context must not end with one. */
function withSpaceMoved({ context, continuation }: LikelihoodRequest): LikelihoodRequest {
  let end = context.length;
  while (end > 0 && SPACE.test(context.charAt(end - 1))) end--;
  return { context: context.slice(0, end), continuation: context.slice(end) + continuation };
}

function sorted<T>(map: Map<string, T>): [string, T][] {
  return [...map].sort(([a], [b]) => (a < b ? -1 : 1));
}
