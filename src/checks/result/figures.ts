import { CITATION_MARK } from "../citation-marks.js";
import { datesIn } from "../locale/dates.js";
import { blank, byPlace, fold, replaceMentions } from "../locale/fold.js";
import type { Locale } from "../locale/locale.js";
import { numberWordsIn } from "../locale/number-words.js";
import { numbersIn } from "../locale/numbers.js";
import { withoutNumbering } from "../numbering.js";
import { withCompounds } from "./compounds.js";

/** Citations and file names hold digits that are no result. */
const REFERENCE = /(?<!\\)\[(?=[^\]]{0,200}\p{L})[^[\]\n]{1,200}\]|(?<![\w-])[\w-]{1,100}\.[a-z]{2,4}\b/gu;
const NEGATIVE = /(?:(?<![\w)%])[-−–]|\b(?:minus|negative|moins|menos) )[$€£]?$/;
const SUBTRACTION = /\d (?:[a-z]+ )?(?:minus|moins|menos) [$€£]?$|\b(?:au|al|lo) (?:moins|menos) [$€£]?$/;
const BELOW_ZERO =
  /^ ?(?:° ?[cf]?|[a-z]+(?: celsius)?) (?:below zero|unter null|(?:en )?dessous de zero|sous zero|bajo cero)/;
/** A raised 1 by itself is a footnote. */
const POWER = /(?<=\d)(?!¹(?![⁰¹²³⁴-⁹]))⁻?[⁰¹²³⁴-⁹]{1,3}/g;
const TIMES_TEN = /(?<=\d) ?[×x*·] ?10\^([+-]?\d{1,3})(?!\d)/g;
const EQUALS = /[=≈→][\s*$€£\\(-]{0,8}$/;
/** Leads to an earlier value, as in "it moved from 8096". */
export const FORMERLY = /\b(?:from|von|desde|passe\w* de|(?:paso|subio|bajo) de) (?:[a-z]+ )?[$€£]?$/;
export const YEAR = /^(?:1\d|20)\d\d$/;
/** How many characters on each side of a figure are kept. */
const CONTEXT = 48;

/** A number in an answer, with the folded text on each side. */
export interface Figure {
  text: string;
  index: number;
  value: string;
  before: string;
  after: string;
  isWord: boolean;
  isDoubtful: boolean;
  /** The day of a date, or a part of a time. */
  isDetail: boolean;
  isYearOfDate: boolean;
}

/** The text in which results are sought: without references, numbering and the noise of LaTeX. */
export function proseOf(answer: string, locale: Locale): string {
  const text = answer
    .normalize()
    .replace(/\{([,.])\}/g, "$1")
    .replace(/(?<=\d)(?=\\[dt]?frac|[¼-¾⅓-⅞])/g, " ")
    .replace(/\\[dt]?frac\{(\d{1,20})\}\{(\d{1,20})\}/g, "$1/$2")
    .replace(/[¼-¾⅓-⅞]/g, (fraction) => fraction.normalize("NFKC").replace("⁄", "/"))
    .replace(POWER, (power) => `^${power.normalize("NFKC").replace("−", "-")}`)
    .replace(/\^\{(-?\d{1,3})\}/g, "^$1")
    .replace(/(?<=[\d)] )−(?= )/g, "-")
    .replace(/\\(?:times|cdot)\b/g, "×")
    .replace(TIMES_TEN, "e$1")
    .replace(/\\[,!]|\\(?=[$%])|\\text\b/g, "")
    .replace(/<<[^<>\n]{0,200}>>/g, "")
    .replace(REFERENCE, " ")
    .replace(CITATION_MARK, (mark, index: number, whole: string) =>
      /[^\s:=] ?$/.test(whole.slice(Math.max(0, index - 2), index)) ? " " : mark,
    );
  return withoutNumbering(text, locale);
}

export function figuresIn(text: string, locale: Locale, prompt: string): Figure[] {
  const folded = fold(text);
  const digits = numbersIn(text, locale);
  const words = numberWordsIn(replaceMentions(text, digits), locale);
  const undated = replaceMentions(text, datesIn(text, locale)).replace(/\b\d\d?:\d\d\b/g, blank);
  const mentions = [...digits.filter(({ inName }) => !inName), ...words].sort(byPlace);

  const parts = mentions.map((mention): Figure => {
    const { text: written, index, readings } = mention;
    const end = index + written.length;
    const [before, after] = [
      folded.slice(Math.max(0, index - CONTEXT), index),
      folded.slice(end, end + CONTEXT),
    ];
    const isWord = "isDoubtful" in mention;
    const isNegative = (NEGATIVE.test(before) && !SUBTRACTION.test(before)) || BELOW_ZERO.test(after);
    return {
      text: written,
      index,
      value: `${isNegative ? "-" : ""}${readings[0]}`,
      before,
      after,
      isWord,
      isDoubtful: isWord && mention.isDoubtful,
      isDetail: undated[index] === "\0" && written.length < 4,
      isYearOfDate: undated[index] === "\0" && written.length === 4,
    };
  });
  return withCompounds(parts, fold(prompt));
}

export function isComputed({ before }: Figure): boolean {
  return EQUALS.test(before);
}

export function startsRange({ before }: Figure): boolean {
  return FORMERLY.test(before) || /\bde $/.test(before);
}

/** Without emphasis, and without the currency sign of the figure that follows. */
export function unstyled(text: string): string {
  return text.replace(/[*_]|[$€£]$/g, "");
}
