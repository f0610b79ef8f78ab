import { readNumber } from "../../support/exact-number.js";
import { fold, type Mention } from "./fold.js";
import type { Locale } from "./locale.js";
import { scalesOf } from "./scales.js";

const SPACED = /(?<![\d.,:-])[1-9]\d{0,2}(?:[ \u00a0\u2009\u202f'’]\d{3}){1,20}(?!\d)(?:[.,]\d+)?/.source;
const PLAIN = /\d+(?:[.,]\d+){0,100}|(?<![\w.])\.\d+/.source;
const DIGITS = new RegExp(`${SPACED}|${PLAIN}`, "g");
const EXPONENT = /^e([+-]?\d{1,3})\b/;
const NEXT_WORDS = /^([\s-]?)([a-z]+)(?:\s([a-z]+))?\b/;
/** Digits inside a name, as in sda1 or IPv6, state nothing. Those of v2.4 and EUR500 do. */
const NAME_BEFORE = /(?<!\b(?:[vV]|USD|EUR|GBP|CHF|CAD|AUD|JPY|INR))(?<=\p{Script=Latin})$/u;
/** The powers of ten that each may mean, the likeliest first: "5m" may be minutes, "2b" bytes and "4k" a screen. */
const SHORT_SCALES = new Map(
  Object.entries({
    k: [3, 0],
    m: [0, 6],
    b: [0, 9],
    mn: [6],
    bn: [9],
    mds: [9],
    lakh: [5],
    lakhs: [5],
    crore: [7],
    crores: [7],
    "lakh crore": [12],
  }),
);
/** Digits grouped in pairs, as in India: 12,34,567. Elsewhere that is a list, unless it has decimals. */
const IN_PAIRS = /^[1-9]\d?(?:,\d\d)+,\d{3}(\.\d+)?$/;
const SPELLINGS = {
  ".": /^(?<whole>\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(?<fraction>\d+))?$/,
  ",": /^(?<whole>\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,(?<fraction>\d+))?$/,
};

/** A number in digits. Its readings are exact, in one spelling for each value. Versions and IP addresses stay as written. */
export interface NumberMention extends Mention<string> {
  /** The digits of its likeliest reading, with a point and without grouping or scale. */
  plain: string;
  /** The power of ten of its last digit: -2 for 61.49, and 5 for "8.2 million". */
  lastPlace: number;
  inName: boolean;
}

/** The numbers that a text writes in digits. */
export function numbersIn(text: string, locale: Locale): NumberMention[] {
  const mentions: NumberMention[] = [];
  let done = 0;
  for (const { 0: digits, index } of text.matchAll(DIGITS)) {
    if (index < done) continue;
    const values = valuesOf(digits, locale);
    // "80,443" may be a number, but "22,80,443" is a list.
    if (values.length === 0 && digits.includes(",")) {
      mentions.push(...partsOf({ text: digits, index }, locale));
      continue;
    }
    const end = index + digits.length;
    const { length, powers: possible } = scaleAt(values.length > 0 ? text.slice(end, end + 24) : "", locale);
    // In an amount of money, as in $5m, a letter is always a scale.
    const powers = length === 1 && /[$€£]/.test(text[index - 1] ?? "") ? possible.filter(Boolean) : possible;
    const [plain = digits] = values;
    const readings = powers.flatMap((power) =>
      values.map((value) => String(readNumber(power ? `${value}e${power}` : value))),
    );
    done = end + length;
    mentions.push({
      text: text.slice(index, done),
      index,
      readings: readings.length > 0 ? readings : [digits],
      plain,
      lastPlace: (powers[0] ?? 0) - (plain.split(".")[1]?.length ?? 0),
      inName: NAME_BEFORE.test(text.slice(Math.max(0, index - 4), index)),
    });
  }
  return mentions;
}

/** What stands between the commas or spaces of "22,80" or "1 200", taken as separate numbers. */
export function partsOf({ text, index }: { text: string; index: number }, locale: Locale): NumberMention[] {
  return [...text.matchAll(/[^, ]+/g)].flatMap((part) =>
    numbersIn(part[0], locale).map((number) => ({ ...number, index: index + part.index })),
  );
}

/** The powers of ten that the text after a number may give it, and how much of that text says so. */
function scaleAt(after: string, { languages }: Locale): { length: number; powers: number[] } {
  if (!/^[\s-]?[a-z]/i.test(after)) return { length: 0, powers: [0] };
  const folded = fold(after);
  const exponent = EXPONENT.exec(folded);
  if (exponent) return { length: exponent[0].length, powers: [Number(exponent[1])] };
  const [, gap = "", first = "", second] = NEXT_WORDS.exec(folded) ?? [];
  for (const words of first ? [`${first} ${second}`, first] : []) {
    const power = languages.map((language) => scalesOf(language).get(words)).find(Boolean);
    const powers = power ? [power] : SHORT_SCALES.get(words);
    if (powers) return { length: gap.length + words.length, powers };
  }
  return { length: 0, powers: [0] };
}

/** Only a form such as 1.200 depends on the locale: 3.5 and 0,125 can be read in one way alone. */
function valuesOf(digits: string, { decimalMark, groupsInPairs, language }: Locale): string[] {
  if (/^\d+$/.test(digits)) return [digits];
  if (IN_PAIRS.test(digits) && (groupsInPairs || digits.includes("."))) return [digits.replaceAll(",", "")];
  const compact = digits.replace(/[^\d.,]/g, "");
  const [point, comma] = Object.values(SPELLINGS).map((spelling) => {
    const { whole, fraction } = spelling.exec(compact)?.groups ?? {};
    return whole === undefined
      ? undefined
      : (whole.replace(/\D/g, "") || "0") + (fraction ? `.${fraction}` : "");
  });
  if (point === undefined || comma === undefined || point === comma) return [point ?? comma ?? []].flat();
  if (decimalMark) return [decimalMark === "," ? comma : point];
  if (language) return language.code === "en" ? [point] : [point, comma];
  return compact.includes(".") ? [point, comma] : [point];
}
