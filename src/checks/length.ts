import { countOf, countWords } from "../support/text.js";
import type { Check } from "./check.js";
import { type Finding, warning } from "./finding.js";
import { localeOfAnswer } from "./locale/locale.js";
import { sentencesOf } from "./locale/sentences.js";

export const maxWords: Check = ({ max_words }, answer) =>
  verbose(max_words, "word", () => countWords(answer));

export const maxSentences: Check = ({ max_sentences, locale }, answer) =>
  verbose(max_sentences, "sentence", () => {
    const withoutCitations = answer.replace(/\[[^[\]\n]*\]/g, "");
    return sentencesOf(withoutCitations, localeOfAnswer(answer, locale)).filter((part) => /\p{L}/u.test(part))
      .length;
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
