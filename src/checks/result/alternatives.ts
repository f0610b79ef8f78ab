import { type Figure, isComputed, startsRange, unstyled, YEAR } from "./figures.js";

/** What stands between two numbers that are offered side by side. */
const ALTERNATIVE =
  /^(?: ?[a-z%€]{1,12}(?= (?:or|oder|ou|o) ))?,? (?:or|oder|ou|o)(?: (?:maybe|perhaps|possibly|vielleicht|peut-etre|quizas?))? [$€£]?$/;
const RANGE = /^ ?[-–] ?$|^ (?:to|bis|a) $/;
const BETWEEN = /\b(?:between|zwischen|entre) [$€£]?$/;

/**
 * The result, with the neighbour that the answer offers beside it, as in "30 or 31" and "14 to 18".
 * "From 1702 to 1733" has none, since it can say when something began.
 */
export function withAlternative(result: Figure, figures: Figure[], folded: string): Figure[] {
  const position = figures.indexOf(result);
  const [previous, next] = [figures[position - 1], figures[position + 1]];
  if (next && areAlternatives(result, next, folded)) return [result, next];
  return previous && areAlternatives(previous, result, folded) ? [previous, result] : [result];
}

function areAlternatives(a: Figure, b: Figure, folded: string): boolean {
  if (a.value === b.value || a.isDetail || b.isDetail) return false;
  const gap = unstyled(folded.slice(a.index + a.text.length, b.index));
  if (RANGE.test(gap)) return !startsRange(a);
  if (/^ (?:and|und|et|y) $/.test(gap)) return BETWEEN.test(a.before);
  if (gap === ", ")
    return /^(?:,? (?:or |oder |ou |o )?\d|\.?$)/.test(b.after) && !YEAR.test(a.text) && !isComputed(a);
  // "0.75, or 75%" says one thing twice.
  const [unitOfA, unitOfB] = [a, b].map(
    ({ after }) => /^ ?(%|(?!(?:or|oder|ou|o)\b)[a-z]+)/.exec(after)?.[1],
  );
  const isConversion = unitOfA !== unitOfB && (unitOfA !== undefined || unitOfB === "%");
  return ALTERNATIVE.test(gap) && !isConversion;
}
