import { closest, distance } from "fastest-levenshtein";

const CHOICES_SHOWN = 60;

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
  if (best) return `Did you mean "${best}"?`;
  const more = candidates.length > CHOICES_SHOWN ? ", …" : ".";
  return `Choose from: ${candidates.slice(0, CHOICES_SHOWN).join(", ")}${more}`;
}
