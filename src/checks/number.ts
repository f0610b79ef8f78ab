import type { Check } from "./check.js";
import { failure } from "./finding.js";
import { numbersIn } from "./grounding/numbers.js";

const CITATION = /(?<!\\)\[(?=[^\]]{0,200}\p{L})[^[\]\n]{1,200}\]/gu;

/** Keeps 0.1 + 0.2 within a tolerance of 0 of 0.3. */
const ROUNDING = 1e-12;

/** Takes the last number, since working comes before a result. Taking any would pass an answer that lists several. */
export const number: Check = ({ number: expected }, answer) => {
  if (expected === undefined) return [];
  const { value, tolerance = 0 } = typeof expected === "number" ? { value: expected } : expected;
  const wanted = tolerance > 0 ? `${value} ± ${tolerance}` : String(value);
  const text = answer.replace(CITATION, " ");
  const before = (index: number): string => text.slice(Math.max(0, index - 3), index);
  const last = numbersIn(text).findLast(({ index }) => !/\p{Script=Latin}$/u.test(before(index)));
  if (!last) return [failure("wrong_number", `The answer holds no number; expected ${wanted}.`)];

  const sign = /(?<![\w)])[-−][$€£]?$/.test(before(last.index)) ? -1 : 1;
  const found = sign * Number(last.readings[0]);
  if (Math.abs(found - value) <= tolerance + ROUNDING * Math.abs(value)) return [];
  return [
    failure(
      "wrong_number",
      `The last number is ${sign < 0 ? "-" : ""}${last.text}; expected ${wanted}.`,
      last.text,
    ),
  ];
};
