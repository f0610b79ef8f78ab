import { closest, distance } from "fastest-levenshtein";

const CHOICES_SHOWN = 60;
const LONGEST_NAME = 200;

/** The candidate that `word` is probably a misspelling of. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  if (candidates.length === 0 || word.length > LONGEST_NAME) return undefined;
  const typed = word.toLowerCase();
  const best = closest(typed, candidates);
  const typos = distance(typed, best);
  // Any name of one or two letters is within two typos of any other.
  return typos <= Math.max(2, word.length / 3) && typos < Math.max(word.length, best.length)
    ? best
    : undefined;
}

/** A remedy for an unknown name: the likely one, or else `otherwise`, or else all of them. */
export function suggest(word: string, candidates: readonly string[], otherwise?: string): string {
  const best = nearest(word, candidates);
  if (best) return `Did you mean "${best}"?`;
  const more = candidates.length > CHOICES_SHOWN ? ", …" : ".";
  return otherwise ?? `Choose from: ${candidates.slice(0, CHOICES_SHOWN).join(", ")}${more}`;
}
