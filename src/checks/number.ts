import type { Check } from "./check.js";
import { failure } from "./finding.js";
import { numbersIn } from "./grounding/numbers.js";

/** Citations, footnote marks and file names hold digits that are no result. */
const ASIDE =
  /(?<!\\)\[(?=[^\]]{0,200}\p{L})[^[\]\n]{1,200}\]|(?<=\S ?)\[\^?\d{1,2}\]|(?<![\w-])[\w-]{1,100}\.[a-z]{2,4}\b/gu;
const NEGATIVE = /(?:(?<![\w)])[-−–]|\b(?:minus|negative) )[$€£]?$/i;
/** Keeps 0.1 + 0.2 within a tolerance of 0 of 0.3. */
const ROUNDING = 1e-12;

/** Takes the last number, since working comes before a result. Taking any would pass an answer that lists several. */
export const number: Check = ({ number: expected }, answer) => {
  if (expected === undefined) return [];
  const { value, tolerance = 0 } = typeof expected === "number" ? { value: expected } : expected;
  const wanted = tolerance > 0 ? `${value} ± ${tolerance}` : String(value);
  const text = answer.replace(ASIDE, " ").replaceAll("{,}", ",");
  const last = numbersIn(text).findLast(({ inName }) => !inName);
  if (!last) return [failure("wrong_number", `The answer holds no number; expected ${wanted}.`)];

  const sign = NEGATIVE.test(text.slice(Math.max(0, last.index - 12), last.index)) ? -1 : 1;
  if (Math.abs(sign * Number(last.readings[0]) - value) <= tolerance + ROUNDING * Math.abs(value)) return [];
  return [
    failure(
      "wrong_number",
      `The last number is ${sign < 0 ? "-" : ""}${last.text}; expected ${wanted}.`,
      last.text,
    ),
  ];
};
