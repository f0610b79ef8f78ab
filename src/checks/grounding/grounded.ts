import { sourceOf } from "../../cases/request.js";
import { isObject, nestsDeeperThan, parseJson } from "../../support/json.js";
import { LIMITS } from "../../support/limits.js";
import type { Check } from "../check.js";
import { type Finding, failure } from "../finding.js";
import { type DateParts, takeDates, takeTimes } from "./dates.js";
import { numbersIn, spelledNumbersIn } from "./numbers.js";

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
  const numbers = knownNumbers(source);
  const findings = (kind: string, texts: string[]): Finding[] =>
    [...new Set(texts)].map((text) =>
      failure(`ungrounded:${text}`, `The source does not hold this ${kind}.`, text),
    );
  const unheld = <T>(mentions: { text: string; readings: T[] }[], holds: (reading: T) => boolean): string[] =>
    mentions.filter(({ readings }) => !readings.some(holds)).map(({ text }) => text);

  return [
    ...findings(
      "address",
      stated.addresses.filter((address) => !addresses.has(canonical(address))),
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
      unheld(statedNumbers(stated.rest), (number) => numbers.has(number)),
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
  const dates = takeDates(text.replace(ADDRESS, take).replace(BARE_SITE, take));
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

/** Digits inside a name, as in sda1 or IPv6, state nothing. A version such as v2.4 does. */
function statedNumbers(text: string): ReturnType<typeof numbersIn> {
  return numbersIn(text).filter(
    ({ index }) => !/\p{L}\p{L}$|(?![vV])\p{L}$/u.test(text.slice(Math.max(0, index - 2), index)),
  );
}

function knownNumbers(source: string): Set<string> {
  // A source may group thousands with plain spaces, and list numbers with bare commas.
  const regrouped = source.replace(/(?<=\d) (?=\d{3}\b)/g, "");
  const listed =
    source.match(/(?<![\d,.])\d+(?:,\d+)+/g)?.filter((list) => !/^\d{1,3}(,\d{3})+$/.test(list)) ?? [];
  const texts = [source, regrouped, listed.join(" ").replaceAll(",", " ")];
  return new Set([
    ...texts.flatMap(numbersIn).flatMap(({ readings }) => readings),
    ...spelledNumbersIn(source),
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
