import { type DateParts, datesIn } from "../locale/dates.js";
import { type Mention, replaceMentions } from "../locale/fold.js";
import type { Locale } from "../locale/locale.js";
import { type NumberMention, numbersIn } from "../locale/numbers.js";
import { timesIn } from "../locale/times.js";

const ADDRESS =
  /(?<![a-z])(?:https?:\/\/|www\.)[^\s<>()[\]"'`*]+|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+){1,10}/gi;
const BARE_SITE =
  /(?<![\w.@/-])(?:[a-z\d-]{1,63}\.){1,8}(?:com|org|net|io|dev|edu|gov|info|example|de|fr|es|eu|uk|ch)\b(?:\/[^\s<>()[\]"'`*]*)?/gi;

/** What a text states that can be looked up. */
export interface Claims {
  addresses: string[];
  dates: Mention<DateParts>[];
  times: Mention<number>[];
  numbers: NumberMention[];
  /** The text without its addresses, dates and times. The numbers' places are in this. */
  rest: string;
}

export function claimsIn(text: string, locale: Locale): Claims {
  const addresses: string[] = [];
  const take = (address: string): string => {
    addresses.push(address.replace(/[.,;:!?]{1,3}$/, ""));
    return " ; ";
  };
  const prose = text
    .normalize()
    .replace(ADDRESS, take)
    .replace(BARE_SITE, take)
    // The digits of two lines are never one number.
    .replace(/(?<=\d)[ \t\r]*\n\s*(?=\d)/g, " ; ")
    .replace(/\s+/g, " ");
  const dates = datesIn(prose, locale);
  const undated = replaceMentions(prose, dates);
  const times = timesIn(undated, locale);
  const rest = replaceMentions(undated, times);
  return { addresses, dates, times, numbers: numbersIn(rest, locale), rest };
}

export function withoutAddresses(text: string): string {
  return text.replace(ADDRESS, " ; ").replace(BARE_SITE, " ; ");
}

export function canonicalAddress(address: string): string {
  return address.toLowerCase().replace(/^(https?:\/\/)?(www\.)?|\/$/g, "");
}
