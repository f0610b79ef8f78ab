import type { Case } from "../cases/case.js";
import { questionOf, sourceOf } from "../cases/request.js";
import { type AnyNumber, isNumber, isWithin, readNumber } from "../support/exact-number.js";
import { excerpt } from "../support/text.js";
import type { Check } from "./check.js";
import { failure } from "./finding.js";
import type { Figure } from "./result/figures.js";
import { resultOf } from "./result/result.js";

/** A bound that leaves out its own number. "At least 18" and "no more than 18" do not, and "over" has other senses. */
const STRICT_BOUND =
  /(?<!(?:\bno|\bnot|n't|\bnever|\bnicht|\bpas|\bjamais) (?:\w+ ){0,2})\b(?:(?:more|greater|less|fewer) than|(?:mehr|weniger) als|(?:plus|moins|mas|menos) de) [*$€£]{0,3}$/;

/** Compares one number, the answer's result. Taking any would pass an answer that lists several. */
export const number: Check = (testCase, answer) => {
  if (testCase.number === undefined) return [];
  const { value, tolerance = 0 } = isNumber(testCase.number) ? { value: testCase.number } : testCase.number;
  const offered = resultOf(answer, questionOf(testCase), testCase.locale);
  const isRight = (figure: Figure): boolean => {
    const stated = numberOf(figure);
    return stated !== undefined && isWithin(stated, value, tolerance);
  };
  if (offered.length > 0 && offered.every(isRight)) {
    const bound = tolerance === 0 ? offered.find((figure) => isOwnBound(figure, testCase)) : undefined;
    return bound
      ? [failure("wrong_number", `The answer gives only a bound; expected ${value} itself.`, bound.text)]
      : [];
  }

  const [result, alternative] = offered.map((figure) => excerpt(figure.value, 60));
  const found = alternative
    ? `does not decide between ${result} and ${alternative}`
    : `gives ${result ?? "no number"} as its result`;
  const wanted = tolerance === 0 ? value : `${value} ± ${tolerance}`;
  return [failure("wrong_number", `The answer ${found}; expected ${wanted}.`, offered[0]?.text)];
};

/** A round figure is often known only as "more than 300", and so is a threshold that the source gives. */
function isOwnBound({ before, text, value }: Figure, testCase: Case): boolean {
  return STRICT_BOUND.test(before) && !value.endsWith("0") && !sourceOf(testCase).includes(text);
}

/** The number that the check reads in an answer. */
export function numberStatedIn(answer: string, testCase: Case): AnyNumber | undefined {
  const [result, alternative] = resultOf(answer, questionOf(testCase), testCase.locale);
  return result && !alternative ? numberOf(result) : undefined;
}

/** A version such as 1.2.3 has no value, and neither has a formula such as √2. */
function numberOf({ value }: Figure): AnyNumber | undefined {
  return Number.isNaN(Number(value)) ? undefined : readNumber(value);
}
