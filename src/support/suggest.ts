import { closest, distance } from "fastest-levenshtein";

/** The candidate that `word` is probably a misspelling of. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  if (candidates.length === 0) return undefined;
  const typed = word.toLowerCase();
  const best = closest(typed, candidates);
  return distance(typed, best) <= Math.max(2, word.length / 3) ? best : undefined;
}

/** A remedy for an unknown name: the likely one, or else all of them. */
export function suggest(word: string, candidates: readonly string[]): string {
  const best = nearest(word, candidates);
  return best ? `Did you mean "${best}"?` : `Choose from: ${candidates.join(", ")}.`;
}
