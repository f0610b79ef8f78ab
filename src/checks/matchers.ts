import { type AnyNumber, compareNumbers, isNumber, isWithin } from "../support/exact-number.js";
import { isObject, stringifyJson } from "../support/json.js";
import { maximumMatching } from "../support/matching.js";
import { compilePattern, patternName } from "../support/pattern.js";
import { countOf, excerpt } from "../support/text.js";
import { withinPatternTime } from "../support/time-limit.js";
import { type Finding, failure } from "./finding.js";

/** What each matcher takes, once `patternProblems` has found nothing. */
interface Operands {
  $any: unknown[];
  $optional: unknown;
  $match: string;
  $ignore_case: string;
  $unordered: unknown[];
  $near: [value: AnyNumber, tolerance: AnyNumber];
  $literal: unknown;
}

export type MatcherName = keyof Operands;

/** A difference is worded only if it is reported, since `$any` and `$unordered` try many pairs that do not fit. */
type Difference = () => Finding;
type Compare<T = unknown> = (expected: T, actual: unknown, path: string) => Difference[];

const MATCHERS: { [Name in MatcherName]: Compare<Operands[Name]> } = {
  $any: (choices, actual, path) =>
    unless(
      choices.some((choice) => matches(choice, actual)),
      () => wrongValue(`one of ${shown(choices)}`, actual, path),
    ),
  $optional: (pattern, actual, path) => byPattern(pattern, actual, path),
  $match: (pattern, actual, path) =>
    unless(typeof actual === "string" && withinPatternTime(() => compilePattern(pattern).test(actual)), () =>
      wrongValue(`text that matches ${excerpt(patternName(pattern), 60)}`, actual, path),
    ),
  $ignore_case: (text, actual, path) =>
    unless(typeof actual === "string" && foldCase(text) === foldCase(actual), () =>
      wrongValue(`${shown(text)} in upper or lower case`, actual, path),
    ),
  $unordered: unordered,
  $near: ([value, tolerance], actual, path) =>
    unless(isNumber(actual) && isWithin(actual, value, tolerance), () =>
      wrongValue(`${value} ± ${tolerance}`, actual, path),
    ),
  $literal: byValue,
};

export const MATCHER_NAMES = Object.keys(MATCHERS) as MatcherName[];

/** Where `actual` lacks or contradicts `expected`. Objects may have further keys; arrays may not be longer. */
export function differences(expected: unknown, actual: unknown): Finding[] {
  return byValue(expected, actual, "").map((word) => word());
}

/** As `differences`, with matchers. It throws `PatternTimeout` if a `$match` runs away. */
export function patternDifferences(pattern: unknown, actual: unknown): Finding[] {
  return byPattern(pattern, actual, "").map((word) => word());
}

export function matches(pattern: unknown, actual: unknown): boolean {
  return byPattern(pattern, actual, "").length === 0;
}

export function matcherIn(pattern: unknown): { name: MatcherName; operand: unknown } | undefined {
  if (!isObject(pattern)) return undefined;
  const name = MATCHER_NAMES.find((candidate) => Object.hasOwn(pattern, candidate));
  return name && { name, operand: pattern[name] };
}

export function missingKey(path: string): Finding {
  return failure(`missing_key:${path.slice(1)}`, `The JSON has no key "${path.slice(1)}".`);
}

function byValue(expected: unknown, actual: unknown, path: string): Difference[] {
  return byParts(expected, actual, path, byValue);
}

function byPattern(pattern: unknown, actual: unknown, path: string): Difference[] {
  const matcher = matcherIn(pattern);
  if (actual === undefined && matcher?.name === "$optional") return [];
  if (actual === undefined || !matcher) return byParts(pattern, actual, path, byPattern);
  return (MATCHERS[matcher.name] as Compare)(matcher.operand, actual, path);
}

/** `actual` is undefined where the key is absent. */
function byParts(expected: unknown, actual: unknown, path: string, inner: Compare): Difference[] {
  if (actual === undefined) return [() => missingKey(path)];
  if (isObject(expected) && isObject(actual)) {
    return Object.entries(expected).flatMap(([key, value]) =>
      inner(value, Object.hasOwn(actual, key) ? actual[key] : undefined, `${path}/${key}`),
    );
  }
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length) {
    return expected.flatMap((value, index) => inner(value, actual[index], `${path}/${index}`));
  }
  const same =
    isNumber(expected) && isNumber(actual) ? compareNumbers(expected, actual) === 0 : expected === actual;
  return unless(same, () => wrongValue(shown(expected), actual, path));
}

function unordered(patterns: unknown[], actual: unknown, path: string): Difference[] {
  if (!Array.isArray(actual) || actual.length !== patterns.length) {
    return [() => wrongValue(`a list of ${countOf(patterns.length, "item")}`, actual, path)];
  }
  const partners = maximumMatching(patterns, actual, matches);
  return patterns.flatMap((pattern, index) =>
    unless(partners[index] !== undefined, () => wrongValue(`an item for ${shown(pattern)}`, actual, path)),
  );
}

/** By way of upper case, so that "STRASSE" is "Straße". */
function foldCase(text: string): string {
  return text.toLowerCase().toUpperCase().normalize();
}

function unless(holds: boolean, difference: Difference): Difference[] {
  return holds ? [] : [difference];
}

function wrongValue(wanted: string, actual: unknown, path: string): Finding {
  return failure(
    `wrong_value:${path || "/"}`,
    `Expected ${wanted}, found ${shown(actual)}.`,
    stringifyJson(actual),
  );
}

function shown(value: unknown): string {
  return excerpt(stringifyJson(value), 60);
}
