import { compilePattern, patternName } from "../support/pattern.js";
import { excerpt } from "../support/text.js";
import { withinPatternTime } from "../support/time-limit.js";
import type { Check } from "./check.js";
import { failure } from "./finding.js";

export const mustInclude: Check = ({ must_include = [] }, answer) =>
  must_include
    .filter((text) => !answer.includes(text))
    .map((text) => {
      const hint = answer.toLowerCase().includes(text.toLowerCase()) ? " in this letter case" : "";
      return failure(`missing:${text}`, `The answer does not hold "${text}"${hint}.`);
    });

export const mustNotInclude: Check = ({ must_not_include = [] }, answer) =>
  must_not_include
    .filter((text) => answer.includes(text))
    .map((text) => failure(`forbidden:${text}`, `The answer holds "${text}".`, text));

export const equals: Check = ({ equals = [] }, answer) => {
  if (equals.length === 0 || equals.some((text) => text.trim() === answer)) return [];
  return [
    failure("not_equal", `The answer is not exactly ${equals.map((text) => `"${text}"`).join(" or ")}.`),
  ];
};

export const mustMatch: Check = ({ must_match = [] }, answer) =>
  must_match
    .filter((pattern) => search(pattern, answer) === undefined)
    .map((pattern) =>
      failure(`no_match:${patternName(pattern)}`, "Nothing in the answer matches this pattern."),
    );

export const mustNotMatch: Check = ({ must_not_match = [] }, answer) =>
  must_not_match.flatMap((pattern) => {
    const found = search(pattern, answer);
    if (found === undefined) return [];
    const explanation = `"${excerpt(found, 60)}" matches this pattern.`;
    return failure(`forbidden_match:${patternName(pattern)}`, explanation, found);
  });

function search(pattern: string, answer: string): string | undefined {
  const expression = compilePattern(pattern);
  return withinPatternTime(() => expression.exec(answer))?.[0];
}
