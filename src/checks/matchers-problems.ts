import { failureOf } from "../support/errors.js";
import { compareNumbers, isNumber } from "../support/exact-number.js";
import type { KeyPath } from "../support/files/yaml.js";
import { isObject, type JsonObject } from "../support/json.js";
import { compilePattern } from "../support/pattern.js";
import type { FieldProblem } from "../support/schema-problems.js";
import { suggest } from "../support/suggest.js";
import { MATCHER_NAMES, type MatcherName, matcherIn } from "./matchers.js";

type Rule = (operand: unknown, keys: KeyPath) => FieldProblem[];

const RULES: Record<MatcherName, Rule> = {
  $any: (choices, keys) =>
    Array.isArray(choices) && choices.length > 0
      ? patternProblems(choices, keys)
      : [{ keys, message: "should list the values to accept, as in {$any: [a, b]}" }],
  $optional: patternProblems,
  $match: regexProblems,
  $ignore_case: (text, keys) =>
    typeof text === "string"
      ? []
      : [{ keys, message: "should be one text; put quotes around it, or list several under $any" }],
  $unordered: (items, keys) =>
    Array.isArray(items)
      ? patternProblems(items, keys)
      : [{ keys, message: "should list the items, as in {$unordered: [a, b]}" }],
  $near: (pair, keys) =>
    Array.isArray(pair) && pair.length === 2 && pair.every(isNumber) && compareNumbers(pair[1] ?? 0, 0) >= 0
      ? []
      : [{ keys, message: "should be a number and a tolerance of 0 or more, as in {$near: [42.5, 0.01]}" }],
  $literal: () => [],
};

/** What is wrong with a value that may hold matchers. `keys` lead to it, and start each problem's keys. */
export function patternProblems(pattern: unknown, keys: KeyPath): FieldProblem[] {
  if (Array.isArray(pattern))
    return pattern.flatMap((item, index) => patternProblems(item, [...keys, index]));
  if (!isObject(pattern)) return [];
  if (matcherIn(pattern)?.name !== "$optional") return objectProblems(pattern, keys);
  return [{ keys, message: "$optional must stand directly under a key, as in {force: {$optional: false}}" }];
}

function objectProblems(pattern: JsonObject, keys: KeyPath): FieldProblem[] {
  const matcher = matcherIn(pattern);
  if (matcher && Object.keys(pattern).length > 1) {
    const remedy = "nest matchers, as in {$optional: {$any: [a, b]}}, or put data under $literal";
    return [{ keys, message: `${matcher.name} must be the only key of its object; ${remedy}` }];
  }
  if (matcher) return RULES[matcher.name](matcher.operand, [...keys, matcher.name]);
  return Object.entries(pattern).flatMap(([key, value]) => {
    if (key.startsWith("$")) return { keys: [...keys, key], message: unknownMatcher(key) };
    return isObject(value) ? objectProblems(value, [...keys, key]) : patternProblems(value, [...keys, key]);
  });
}

function unknownMatcher(key: string): string {
  return `is not a matcher. ${suggest(key, MATCHER_NAMES)} If the JSON has such a key, put its object under $literal.`;
}

function regexProblems(pattern: unknown, keys: KeyPath): FieldProblem[] {
  if (typeof pattern !== "string" || pattern === "")
    return [{ keys, message: 'should be a regular expression in quotes, as in {$match: "^[0-9]+$"}' }];
  const failure = failureOf(() => compilePattern(pattern));
  const remedy = "Mend the pattern, or write the text itself without $match.";
  return failure ? [{ keys, message: `${failure}. ${remedy}` }] : [];
}
