import { sum } from "../../support/collections.js";
import { memoize } from "../../support/memoize.js";
import { anyOf, blank, byPlace, fold, type Mention } from "./fold.js";
import type { Language } from "./language.js";
import type { Locale } from "./locale.js";
import { scalesOf } from "./scales.js";

const DOZENS = ["dozen", "dutzend", "douzaine", "douzaines", "docena", "docenas"];
export const DOZEN = new RegExp(`\\b${anyOf(DOZENS)}s?\\b`);
const AND = "(?:and|und|et|y)";
export const AND_A_HALF = /^(?: and a half| et demie?| y medi[oa])\b/;
/** What follows is the base of a rate, as in "per thousand", or a part of the word for percent. */
const PER = /\b(?:per|pour|por) $/;
const HIGHEST_ORDINAL = 31;

export interface WordMention extends Mention<string> {
  /** It may be no number at all, as "one" in "which one". */
  isDoubtful: boolean;
}

/** The numbers that a text spells out, such as "three hundred and ten" or "zweiundvierzig". */
export function numberWordsIn(text: string, { languages }: Locale): WordMention[] {
  let rest = fold(text);
  const mentions: WordMention[] = [];
  for (const language of languages) {
    const { run, loose } = vocabularyOf(language);
    const searched = rest;
    const add = (index: number, length: number, value: number, isDoubtful: boolean): void => {
      mentions.push({
        text: text.slice(index, index + length),
        index,
        readings: [String(value)],
        isDoubtful,
      });
    };
    rest = searched
      .replace(run, (words: string, start: number) => {
        const isBase = PER.test(searched.slice(Math.max(0, start - 6), start));
        if (isBase && /^(?:cent|ciento)$/.test(words)) return blank(words);
        for (const { index, length, value, isDoubtful } of numbersOfRun(words, language)) {
          const end = start + index + length;
          const half = AND_A_HALF.exec(searched.slice(end, end + 12))?.[0] ?? "";
          const unit = value % 1000 === 0 ? 10 ** (3 * Math.floor(Math.log10(value || 1) / 3)) : 1;
          const total = half ? value + unit / 2 : value;
          add(start + index, length + half.length, total, isBase || (isDoubtful && !half));
        }
        return blank(words);
      })
      .replace(/[a-z]+/g, (word, index: number) => {
        const value = loose.get(word) ?? loose.get(word.replace(/(?<=te)[nmrs]$/, ""));
        if (value === undefined) return word;
        add(index, word.length, value, true);
        return blank(word);
      });
  }
  return mentions.sort(byPlace);
}

interface Vocabulary {
  values: Map<string, number>;
  /** Ordinals, and words such as "twice". */
  loose: Map<string, number>;
  numeral: RegExp;
  /** Numerals in a row. */
  run: RegExp;
}

/** The speller's words for the numbers that all others are made of, read backwards. */
const vocabularyOf = memoize((language: Language): Vocabulary => {
  const { toCardinal, toOrdinal } = language.numerals.load();
  const spelled = (values: number[], spell: (value: number) => string): [string, number][] =>
    values.map((value) => [fold(spell(value)).replaceAll("-", " "), value]);
  const upTo = (last: number): number[] => Array.from({ length: last }, (_, index) => index + 1);
  const hundreds = spelled(
    upTo(9).map((count) => count * 100),
    toCardinal,
  );
  const values = new Map([
    ...spelled([0, ...upTo(99)], toCardinal),
    // "doscientos" is a word of its own; "two hundred" and "zweihundert" are products.
    ...hundreds.filter(([word]) => !/ |.hundert/.test(word)),
    ...[...scalesOf(language)].map(([word, power]): [string, number] => [word, 10 ** power]),
    ...DOZENS.map((word): [string, number] => [word, 12]),
    ...Object.entries(language.numerals.variants),
  ]);
  // In data and in code, "null" is no number.
  values.delete("null");
  const numeral = anyOf(values.keys()).replaceAll(" ", "[ -]");
  // German writes a number below a million as one word.
  const word = language.code === "de" ? `${numeral}(?:(?:und)?${numeral}){0,7}\\b` : `${numeral}\\b`;
  return {
    values,
    loose: new Map([
      ...spelled(upTo(HIGHEST_ORDINAL), toOrdinal),
      ...Object.entries(language.numerals.implied),
      ...(language.code === "de" ? [["null", 0] as const] : []),
    ]),
    numeral: new RegExp(language.code === "de" ? numeral : `\\b${numeral}\\b`, "g"),
    run: new RegExp(`\\b${word}(?:[ -](?:${AND}[ -])?${word}){0,30}`, "g"),
  };
});

interface Spelled {
  index: number;
  length: number;
  value: number;
  isDoubtful: boolean;
}

/** A numeral that cannot go on the number before it starts another, as in "two and three". */
function numbersOfRun(words: string, language: Language): Spelled[] {
  const { values, numeral } = vocabularyOf(language);
  const numbers: Spelled[] = [];
  let terms: number[] = [];
  for (const { 0: word, index } of words.matchAll(numeral)) {
    const value = values.get(word.replaceAll("-", " ")) ?? 0;
    const multiplies = value === 100 || value >= 1000 || DOZENS.includes(word);
    const number = numbers.at(-1);
    const gap = number ? words.slice(number.index + number.length, index) : "";
    const joined = number && extended(terms, value, multiplies, /[a-z]/.test(gap), language);
    terms = joined || [value];
    if (number && joined) {
      Object.assign(number, {
        length: index + word.length - number.index,
        value: sum(terms),
        isDoubtful: false,
      });
    } else {
      const isDoubtful = value >= 1e6 || language.numerals.doubtful.includes(word);
      numbers.push({ index, length: word.length, value, isDoubtful });
    }
  }
  return numbers;
}

/** The terms of a number, such as 2000, 300 and 10, with one more numeral. */
function extended(
  terms: number[],
  value: number,
  multiplies: boolean,
  afterAnd: boolean,
  { code }: Language,
): number[] | false {
  const last = terms.at(-1) ?? 0;
  if (multiplies && !afterAnd && last < value)
    return [...terms.filter((term) => term >= value), sum(terms.filter((term) => term < value)) * value];
  const isRound = last >= 100 || (last >= 20 && (!afterAnd || code !== "en"));
  return isRound && value > 0 && last % 10 ** String(value).length === 0 && [...terms, value];
}
