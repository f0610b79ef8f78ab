import { countOf, countWords } from "../support/text.js";
import type { Check } from "./check.js";
import { type Finding, warning } from "./finding.js";

/** A mark at the end of a sentence, but not after a title or a common abbreviation. */
const SENTENCE_END =
  /(?<!\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|e\.g|i\.e|approx))[.!?]["')\]]{0,3}\s(?!\p{Ll})|[。！？\n]/u;

export const maxWords: Check = ({ max_words }, answer) =>
  verbose(max_words, "word", () => countWords(answer));

export const maxSentences: Check = ({ max_sentences }, answer) =>
  verbose(max_sentences, "sentence", () => {
    const withoutCitations = answer.replace(/\[[^[\]\n]*\]/g, "");
    return withoutCitations.split(SENTENCE_END).filter((part) => /\p{L}/u.test(part)).length;
  });

export const maxLines: Check = ({ max_lines }, answer) =>
  verbose(
    max_lines,
    "line",
    () => answer.split("\n").filter((line) => !/^\s*(```\w*\s*)?$/.test(line)).length,
  );

function verbose(limit: number | undefined, unit: string, measure: () => number): Finding[] {
  if (limit === undefined) return [];
  const count = measure();
  return count > limit
    ? [warning("verbose", `The answer has ${countOf(count, unit)}; the limit is ${limit}.`)]
    : [];
}
