import { sourceOf } from "../../cases/request.js";
import { parseJson } from "../../support/json.js";
import type { Check } from "../check.js";
import { CITATION_MARK } from "../citation-marks.js";
import { type Finding, failure } from "../finding.js";
import { wholeJsonOf } from "../json.js";
import { endOfYears } from "../locale/dates.js";
import type { Mention } from "../locale/fold.js";
import { type Locale, localeOfAnswer } from "../locale/locale.js";
import { type NumberMention, partsOf } from "../locale/numbers.js";
import { withoutNumbering } from "../numbering.js";
import { claimsIn } from "./claims.js";
import { Facts } from "./facts.js";
import { isRounded } from "./rounding.js";
import { signOf } from "./signs.js";

/** Digits that state no figure. */
const IDIOM = /(?<![\d/])(?:24\/7|24x7|24 ?h ?\/ ?24|7 ?j ?\/ ?7)(?![\d/])|\[\^?\d{1,2}\]|\(\d\)/g;
const JSON_TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.e+-]*/gi;
/** The digits of LH441 or INC0012345 tell one thing from another. Those of sda1 or x86 are part of a word. */
const IDENTIFIER = /^\d{3}/;
const CONTEXT = 24;

export const grounded: Check = (testCase, answer) => {
  if (!testCase.grounded) return [];
  const allowed = testCase.grounded === true ? [] : testCase.grounded.allow;
  const facts = new Facts([sourceOf(testCase), ...allowed].join("\n\n"), testCase.locale);
  const locale = localeOfAnswer(answer, testCase.locale);
  const text = valuesOf(answer, locale);
  const uncited = testCase.cite_by === "number" ? text.replace(CITATION_MARK, " ; ") : text;
  return ungroundedIn(withoutNumbering(uncited, locale), facts, locale);
};

/** A finding for each address, date, time and number of the text that the facts do not hold. */
export function ungroundedIn(text: string, facts: Facts, locale: Locale): Finding[] {
  const { addresses, dates, times, numbers, rest } = claimsIn(text.replace(IDIOM, " ; "), locale);

  const isHeld = (number: NumberMention): boolean => {
    const { text, index, inName, readings } = number;
    if (facts.hasWritten(text) || readings.some((reading) => facts.hasNumber(reading))) return true;
    if (inName) return !IDENTIFIER.test(text);
    const before = rest.slice(Math.max(0, index - CONTEXT), index);
    const after = rest.slice(index + text.length, index + text.length + CONTEXT);
    const mayBeList = locale.decimalMark !== "," && /^[\d.,]+( [\d.,]+)+$/.test(text);
    return (
      isRounded(number, before, facts) ||
      (mayBeList && partsOf(number, locale).every(isHeld)) ||
      (/^(st|nd|rd|th)/.test(after) && facts.hasDay(Number(text))) ||
      endsHeldPeriod(before, text, facts)
    );
  };
  const isFlipped = (number: NumberMention): boolean => {
    const signs = [signOf(number, rest), facts.signOf(number)];
    return signs.includes("+") && signs.includes("-") && Number(number.readings[0]) !== 0;
  };
  const newAddresses = addresses.filter((address) => !facts.hasAddress(address));
  const newDates = unheld(dates, (date) => facts.hasDate(date));
  const newTimes = unheld(times, (time) => facts.hasTime(time)).filter((time) => !facts.hasWritten(time));
  const newNumbers = numbers.filter((number) => !isHeld(number) || isFlipped(number)).map(({ text }) => text);
  return [
    ...findings("address", newAddresses),
    ...findings("date", newDates),
    ...findings("time", newTimes),
    ...findings("number", newNumbers),
  ];
}

function findings(kind: string, texts: string[]): Finding[] {
  return [...new Set(texts)].map((text) =>
    failure(`ungrounded:${text}`, `The source does not hold this ${kind}.`, text),
  );
}

function unheld<Value>(mentions: Mention<Value>[], holds: (reading: Value) => boolean): string[] {
  return mentions.filter(({ readings }) => !readings.some(holds)).map(({ text }) => text.replace(/:$/, ""));
}

/** The 08 of 2003-08 is the year 2008, or August. */
function endsHeldPeriod(before: string, digits: string, facts: Facts): boolean {
  const year = /\b(\d{4})[-–/]$/.exec(before)?.[1];
  if (!year || !/^\d\d$/.test(digits)) return false;
  return (
    facts.hasNumber(String(endOfYears(year, digits))) ||
    facts.hasDate({ year: Number(year), month: Number(digits) })
  );
}

/** In JSON, `[80,443]` is two numbers, `\n` is a line break, and 1.125 has a decimal point in any locale. */
function valuesOf(answer: string, { decimalMark = "." }: Locale): string {
  const json = wholeJsonOf(answer);
  if (json === undefined) return answer;
  return [...json.matchAll(JSON_TOKEN)]
    .filter(([, , colon]) => !colon)
    .map(([token, string]) => (string ? String(parseJson(string)) : token.replace(".", decimalMark)))
    .join(" ; ");
}
