import { diffArrays } from "diff/lib/diff/array.js";
import type { Span } from "./highlight.js";

/** Scripts that are written without spaces are compared by the character. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
/** A number, a word, a sign, or any gap but a single space. */
const WORDS = new RegExp(
  String.raw`\d+(?:[.,]\d+)+|(?:(?!${UNSPACED})[\p{L}\p{M}\p{N}_])+|\s{2,}|[^ ]`,
  "gu",
);
const SENTENCES = /\S(?:[^.!?\n]|[.!?](?=\S))*[.!?]?/g;
const WORDS_AND_SPACES = /\S+|\s/g;

/** The time of a comparison grows with the square of its edits. */
const MOST_EDITS = 120;
/** Where two texts share less than this, nearly every word would be marked, so none is. */
const LEAST_SHARED = 0.3;
/** A handful of words is marked even if none is shared. */
const FEW_PARTS = 8;

export type Difference = { before: Span[]; after: Span[] };

/** Where each text has what the other lacks: by word or, failing that, by sentence. Null if they share too little. */
export function differenceOf(before: string, after: string): Difference | null {
  if (before === after) return { before: [], after: [] };
  const found = compare(before, after, WORDS, FEW_PARTS) ?? compare(before, after, SENTENCES, 0);
  const isOnlySpacing = found?.before.length === 0 && found.after.length === 0;
  return isOnlySpacing ? compare(before, after, WORDS_AND_SPACES, Number.POSITIVE_INFINITY) : found;
}

function compare(before: string, after: string, part: RegExp, fewParts: number): Difference | null {
  const [old, fresh] = [[...before.matchAll(part)], [...after.matchAll(part)]];
  const parts = old.length + fresh.length;
  const changes = diffArrays(
    old.map(([text]) => text),
    fresh.map(([text]) => text),
    { maxEditLength: Math.min(MOST_EDITS, parts <= fewParts ? parts : parts * (1 - LEAST_SHARED)) },
  );
  if (!changes) return null;
  const spansIn = (matches: RegExpExecArray[], absent: "added" | "removed"): Span[] => {
    let at = 0;
    return changes.flatMap((change): Span[] => {
      if (change[absent]) return [];
      const [first, last] = [matches[at], matches[at + change.count - 1]];
      at += change.count;
      return first && last && (change.added || change.removed)
        ? [[first.index, last.index + last[0].length]]
        : [];
    });
  };
  return { before: spansIn(old, "added"), after: spansIn(fresh, "removed") };
}
