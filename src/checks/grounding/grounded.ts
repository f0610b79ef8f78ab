import { sourceOf } from "../../cases/request.js";
import { isObject, nestsDeeperThan, parseJson } from "../../support/json.js";
import { LIMITS } from "../../support/limits.js";
import type { Check } from "../check.js";
import { type Finding, failure } from "../finding.js";
import { type DateParts, takeDates, takeTimes } from "./dates.js";
import { type NumberMention, numbersIn, partsOf, spelledNumbersIn } from "./numbers.js";

const ADDRESS = /\b(?:https?:\/\/|www\.)[^\s<>()[\]"'`*]+|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+/gi;
const BARE_SITE =
  /(?<![\w.@/-])(?:[a-z\d-]{1,63}\.){1,8}(?:com|org|net|io|dev|edu|gov|info|example)\b(?:\/[^\s<>()[\]"'`*]*)?/gi;
/** Numbers that order the answer instead of stating something. */
const NUMBERING = /^[ \t>#*-]{0,12}(?:step )?\d{1,2}[.):](?=[\s*])|\[\^?\d{1,2}\]|\(\d\)/gim;

export const grounded: Check = (testCase, answer) => {
  if (!testCase.grounded) return [];
  const allowed = testCase.grounded === true ? [] : testCase.grounded.allow;
  const source = [sourceOf(testCase), ...allowed].join("\n");
  const known = claimsIn(source);
  const stated = claimsIn(valuesOf(answer).replace(NUMBERING, " "));

  const addresses = new Set(known.addresses.flatMap(withParents));
  const dates = known.dates.flatMap(({ readings }) => readings);
  const times = new Set(known.times.flatMap(({ readings }) => readings));
  const numbers = knownNumbers(known);
  const days = new Set(dates.map(({ day }) => day));
  const findings = (kind: string, texts: string[]): Finding[] =>
    [...new Set(texts)].map((text) =>
      failure(`ungrounded:${text}`, `The source does not hold this ${kind}.`, text),
    );
  const unheld = <T>(mentions: { text: string; readings: T[] }[], holds: (reading: T) => boolean): string[] =>
    mentions.filter(({ readings }) => !readings.some(holds)).map(({ text }) => text);
  const isBareHost = (address: string): boolean => address.split(":").every((part) => numbers.has(part));
  const isHeld = ({ text, index, inName, readings }: NumberMention): boolean =>
    inName ||
    readings.some((reading) => numbers.has(reading)) ||
    (text.includes(" ") && !/[a-z]/i.test(text) && partsOf(text).every(isHeld)) ||
    (/^(st|nd|rd|th)/.test(stated.rest.slice(index + text.length, index + text.length + 2)) &&
      days.has(Number(text)));

  return [
    ...findings(
      "address",
      stated.addresses.filter(
        (address) => !addresses.has(canonical(address)) && !isBareHost(canonical(address)),
      ),
    ),
    ...findings(
      "date",
      unheld(stated.dates, (date) => dates.some((other) => agrees(date, other, numbers))),
    ),
    ...findings(
      "time",
      unheld(stated.times, (time) => times.has(time)),
    ),
    ...findings(
      "number",
      numbersIn(stated.rest)
        .filter((mention) => !isHeld(mention))
        .map(({ text }) => text),
    ),
  ];
};

interface Claims {
  addresses: string[];
  dates: ReturnType<typeof takeDates>["mentions"];
  times: ReturnType<typeof takeTimes>["mentions"];
  rest: string;
}

function claimsIn(text: string): Claims {
  const addresses: string[] = [];
  const take = (address: string): string => {
    addresses.push(address.replace(/[.,;:!?]{1,3}$/, ""));
    return " ";
  };
  const dates = takeDates(text.replace(ADDRESS, take).replace(BARE_SITE, take).replace(/\s+/g, " "));
  const times = takeTimes(dates.rest);
  return { addresses, dates: dates.mentions, times: times.mentions, rest: times.rest };
}

/** In JSON, `[80,443]` is two numbers and `\n` is a line break. */
function valuesOf(answer: string): string {
  const json = /^[[{]/.test(answer) ? parseJson(answer) : undefined;
  const leaves = (value: unknown): unknown[] =>
    Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(leaves) : [value];
  return json === undefined || nestsDeeperThan(json, LIMITS.nesting) ? answer : leaves(json).join(" ; ");
}

/** The 30 of 02:30 is no number of its own. A year is, and so is a whole hour, as in "from 1 to 5 am". */
function knownNumbers({ rest, dates, times, addresses }: Claims): Set<string> {
  const mentions = numbersIn([rest, ...addresses].join(" ; "));
  const lists = mentions
    .filter(({ text }) => !/^\d{1,3}(,\d{3})+|[a-z]/i.test(text))
    .flatMap(({ text }) => partsOf(text));
  const years = dates.flatMap(({ readings }) => readings.flatMap(({ year }) => year ?? []));
  const hours = times.flatMap(({ readings }) =>
    readings.filter((time) => time % 60 === 0).map((time) => time / 60),
  );
  return new Set([
    ...[...mentions, ...lists].flatMap(({ readings }) => readings),
    ...spelledNumbersIn(rest),
    ...[...years, ...hours, ...hours.map((hour) => hour % 12 || 12)].map(String),
  ]);
}

/** A stated date may say less than the source's. A year that the source's date leaves out must stand elsewhere. */
function agrees(stated: DateParts, known: DateParts, numbers: Set<string>): boolean {
  if (stated.month !== known.month || (stated.day !== undefined && stated.day !== known.day)) return false;
  if (stated.year === undefined) return true;
  return known.year === undefined ? numbers.has(String(stated.year)) : stated.year === known.year;
}

function canonical(address: string): string {
  return address.toLowerCase().replace(/^(https?:\/\/)?(www\.)?|\/$/g, "");
}

/** A source that holds a page or a mailbox also holds its site. */
function withParents(address: string): string[] {
  const whole = canonical(address);
  return [whole, whole.replace(/[?#].*/, ""), whole.replace(/^[^/]*@|\/.*/g, "")];
}
