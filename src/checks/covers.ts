import { memoize } from "../support/memoize.js";
import { escapePattern } from "../support/pattern.js";
import type { Check } from "./check.js";
import { failure } from "./finding.js";
import { datesIn, endOfYears } from "./locale/dates.js";
import { anyOf, fold, replaceMentions } from "./locale/fold.js";
import { type Locale, localeOfAnswer } from "./locale/locale.js";
import { numberWordsIn } from "./locale/number-words.js";
import { numbersIn } from "./locale/numbers.js";
import { scalesOf } from "./locale/scales.js";

const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);
/** Closes a day or a unit, so that "14" is not found in a date, nor "5 m" in "5 min". */
const END = "\0";
const LETTER = /\p{Script=Latin}/u;
/** Wordings whose last word is too short to be the stem of another, such as `no` and `vitamin C`. */
const TOO_SHORT_FOR_STEM = /^[a-z]{1,2}$|[a-z] [a-z]$/;
const LIGATURES: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe" };
const RANGE =
  /\b(?:between|zwischen|entre) (\d[\d.]{0,20}) (?:and|und|et|y) (?=\d)|\b(?:(?:from|von|de|desde) )?(\d[\d.]{0,20})(?: ?- ?| (?:to|until|through|bis|a|hasta) )(?=\d)/g;
const UNITS =
  "percent kilometer meter centimeter millimeter kilogram gram liter hour minute second kilobyte megabyte gigabyte terabyte";

export const covers: Check = ({ covers = [], covers_min = covers.length, locale: tag }, answer) => {
  if (covers.length === 0) return [];
  const locale = localeOfAnswer(answer, tag);
  const answerAs = memoize((form: typeof plain) => form(answer, locale));
  const isCovered = (wording: string): boolean => {
    // By its letters, "six" would be in "sixty" and in "twenty-six".
    const spellsNumber = numberWordsIn(wording, locale).some(({ isDoubtful }) => !isDoubtful);
    const forms = spellsNumber ? [standard] : [plain, withoutUmlauts, standard];
    return forms.some((form) => patternFor(form(wording, locale), locale).test(answerAs(form)));
  };
  const missed = covers.filter((wordings) => !wordings.some(isCovered));
  const covered = covers.length - missed.length;
  if (covered >= covers_min) return [];
  const tally =
    covers_min < covers.length ? ` It covers ${covered} of the points; ${covers_min} are needed.` : "";
  return missed.map(([point]) =>
    failure(`uncovered:${point}`, `The answer lacks this point in any of its wordings.${tally}`),
  );
};

/** Without the differences of typography, accents, emphasis, hyphenation and digit grouping. */
function plain(text: string, locale: Locale): string {
  const letters = fold(
    text
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[ßæœ]/g, (letter) => LIGATURES[letter] ?? letter),
  )
    .replace(/[“”„]/g, '"')
    .replace(/[‐-―−]/g, "-")
    .replace(/[*`]|(?<![\p{L}\d_])_+|_(?![\p{L}\d])/gu, "")
    .replace(/(?<=[\p{L}\d])-(?=\p{L})/gu, " ");
  // In English, "22,80" and "3 200" are two numbers each.
  const isEnglish = (locale.language?.code ?? "en") === "en";
  const ungrouped = replaceMentions(letters, numbersIn(letters, locale), ({ text, plain }) =>
    isEnglish && !/^\d{1,3}(?:,\d{3})+(?!\d)/.test(text) ? text : text.replace(/^[\d.,' ]*\d/, plain),
  );
  return ungrouped.replace(/\s+/g, " ");
}

/** "Müller" is also written "Mueller". */
function withoutUmlauts(text: string, locale: Locale): string {
  return plain(text.normalize().replace(/[äöü]/gi, "$&e"), locale);
}

/** With one spelling for each date, number, range and unit. */
function standard(written: string, locale: Locale): string {
  const source = written.replace(/[*`]/g, "").replace(/\s+/g, " ").replaceAll(" & ", " and ");
  const dates = datesIn(source, locale).filter(({ readings }) => readings.length === 1);
  const ends = new Map(dates.map(({ index, readings }) => [index, readings[0]?.day]));
  const dated = replaceMentions(source, dates, ({ index, readings: [date] }) => {
    const days = [...new Set([date?.day, ends.get(index)])].join("-");
    return `${days && days + END} ${MONTHS[(date?.month ?? 1) - 1]} ${date?.year ?? ""}`.trim();
  });
  const scaled = numbersIn(dated, locale).filter(
    ({ text, readings, plain }) => /[a-z]/i.test(text) && Number(readings[0]) !== Number(plain),
  );
  const unscaled = replaceMentions(dated, scaled, ({ readings }) => readings[0] ?? "");
  const words = numberWordsIn(unscaled, locale).filter(({ isDoubtful }) => !isDoubtful);
  let text = plain(
    replaceMentions(unscaled, words, ({ readings }) => readings[0] ?? ""),
    locale,
  )
    .replace(
      /\b(\d{4})-(\d\d)\b(?!-)/g,
      (_, start: string, end: string) => `${start}-${endOfYears(start, end)}`,
    )
    .replace(RANGE, "$1$2-")
    .replace(/([$€£]) ?(\d+(?:\.\d+)?)/g, "$2$1");
  for (const { code } of /\d/.test(text) ? locale.languages : []) {
    const { symbols, pattern } = unitsOf(code);
    text = text.replace(pattern, (_, name: string) => symbols.get(name) ?? name);
  }
  return text.replace(/(?<=\.\d)0(?= ?[$€£%])/g, "");
}

/** The names of common units and currencies in a language, each with its symbol. */
const unitsOf = memoize((code: string): { symbols: Map<string, string>; pattern: RegExp } => {
  const symbols = new Map(
    Object.entries({
      "per cent": "%",
      euro: "€",
      euros: "€",
      eur: "€",
      dollar: "$",
      dollars: "$",
      dolares: "$",
      usd: "$",
    }),
  );
  const nameOf = (format: Intl.NumberFormat, count: number): string =>
    fold(format.format(count)).replace(/^\d\s?/, "");
  for (const unit of UNITS.split(" ")) {
    const symbol = nameOf(new Intl.NumberFormat("en", { style: "unit", unit }), 1);
    for (const tag of code === "en" ? ["en-US", "en-GB"] : [code]) {
      const long = new Intl.NumberFormat(tag, { style: "unit", unit, unitDisplay: "long" });
      for (const name of [nameOf(long, 1), nameOf(long, 2), symbol])
        symbols.set(name, symbol === "%" ? symbol : symbol + END);
    }
  }
  return { symbols, pattern: new RegExp(`(?<=\\d) ?(${anyOf(symbols.keys())})(?![a-z${END}])`, "g") };
});

/**
 * Any spacing, but from the start of a word and with whole numbers: "8 TB" is in "8TB", not in "18 TB",
 * ".8 TB" or "-8 TB". Only a number that is long enough to be grouped may hold a space.
 */
function patternFor(wording: string, locale: Locale): RegExp {
  const parts = wording.match(/(?<!\d ?)\d{1,3}(?! ?\d)|[^ ]/gu) ?? [];
  const [first = "", last = ""] = [parts[0], parts.at(-1)];
  const wordStart = LETTER.test(first) ? `(?<!${LETTER.source}|\\bnon )` : "";
  const signStart = /^-\d/.test(wording) ? "(?<!\\d)" : wordStart;
  const before = /\d/.test(first) ? "(?<!\\d|\\d[.,:]|\\d{4}-\\d\\d-|(?:^|[^\\d] |\\()[-.])" : signStart;
  const after = /\d/.test(last) ? `(?!\\d|${END}|[.,]\\d*[1-9]|:[0-5]\\d(?!\\d))` : "";
  const body = parts.map(escapePattern).join(" ?");
  return new RegExp(before + body + after + wordEnd(wording) + otherAmount(wording, locale), "u");
}

/**
 * A wording may end inside a word, so that `encrypt` is in "encrypted". But `no` is not in "November",
 * and a last word that was found across a space must be whole: `atom` is not in "a tomato".
 */
function wordEnd(wording: string): string {
  const letters = wording.split(/\P{Script=Latin}/u).at(-1);
  if (!letters) return "";
  const whole = `(?!${LETTER.source})`;
  return TOO_SHORT_FOR_STEM.test(wording) ? whole : `(?:(?<=${letters})|${whole})`;
}

/** What must not follow a wording, since it would make another amount of it: "5 million" of `5`, "5 miles" of `5 m`. */
function otherAmount(wording: string, { languages }: Locale): string {
  if (/\d ?[mgl]$/.test(wording)) return "(?!(?!ete?r|ram|ite?r|illi?on|io\\b)[a-z])";
  // A year may stand before anything.
  if (!/(?<!\d)\d{1,3}$/.test(wording)) return "";
  const words = languages
    .flatMap((language) => [...scalesOf(language).keys()])
    .filter((word) => word.length > 3);
  const letters = /[$€£]/.test(wording) ? "[kmb]|[mb]n" : "k|[mb]n";
  return `(?!(?:${letters}| ?${anyOf(words)})\\b)`;
}
