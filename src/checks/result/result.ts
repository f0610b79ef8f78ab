import { blank, fold } from "../locale/fold.js";
import type { Language } from "../locale/language.js";
import { type Locale, localeOfAnswer, localeOfSource, stemsOf } from "../locale/locale.js";
import { sentencesOf } from "../locale/sentences.js";
import { type Figure, figuresIn, proseOf } from "./figures.js";

const MARK = /\\boxed\{|^#### ?(?=[-$\d])|^a:/;
/** What may stand between a label and its result. */
const LEAD_IN = /^[\s*_`:$€£\\({[\-−–~≈"]{0,12}$/;
const EQUALS = /[=≈→][\s*$€£\\(-]{0,8}$/;
const OPERATOR_BEFORE = /[\d)%] ?(?:[+×÷^/x]|\*(?!\*)) ?[$€£(]?$|[\d)] - [$€£(]?$/;
const OPERATOR_AFTER = /^%?\)? ?(?:[+×÷^/x]|\*(?!\*)) ?[$€£(]?\d|^ - [$€£(]?\d|^ ?=/;
/** The rest of a sum that names its units or spells its operator, as after the 3 of "3 cats + 4 cats = 7". */
const SUM_GOES_ON =
  /^(?: [a-z]+)? [+×÷*x-] [$€£]?\d[^\n(,;]*=|^ (?:plus|minus|times|mal|fois|moins|mas|menos) [$€£]?\d[\d.,]*[^%\n]*(?:=|\b(?:is|ist|font|son)\b)/;
const YEAR = /^(?:1\d|20)\d\d$/;
const BEFORE_YEAR =
  /\b(?:in|from|to|of|since|until|till|by|around|between|and|im jahre?|von|bis|seit|en|de|a|depuis|desde|hasta) $|\d\d[-–]$/;
/** What stands between two numbers that are offered side by side. */
const ALTERNATIVE =
  /^(?: ?[a-z%€]{1,12}(?= (?:or|oder|ou|o) ))?,? (?:or|oder|ou|o)(?: (?:maybe|perhaps|possibly|vielleicht|peut-etre|quizas?))? [$€£]?$/;
const RANGE = /^ ?[-–] ?$|^ (?:to|bis|a) $/;
const FORMERLY = /\b(?:from|von|desde|passe\w* de|(?:paso|subio|bajo) de) (?:[a-z]+ )?[$€£]?$/;
const SENTENCE_BREAK = /[.!?] |\n/;
const TOPIC = "\u0001";
const SENTENCE_REACH = 120;
const BETWEEN = /\b(?:between|zwischen|entre) [$€£]?$/;

/** What the prompt tells about the result. The expected value is never used to find it. */
interface Question {
  given: Set<string>;
  stems: Set<string>;
  /** What is to be counted. */
  units: Set<string>;
  asksForYear: boolean;
  asksForEnd: boolean;
  /** It gives figures to work with, so the answer will have working before its result. */
  isProblem: boolean;
}

/** The one number that an answer offers as its result, or the two between which it does not decide. */
export function resultOf(answer: string, prompt: string, tag: string | undefined): Figure[] {
  const locale = localeOfAnswer(answer, tag);
  const question = questionOf(prompt, localeOfSource(prompt, tag));
  const text = proseOf(answer, locale);
  const folded = fold(text);
  const all = figuresIn(text, locale, prompt).filter(
    (figure) => !figure.isDoubtful || isCount(figure, question),
  );
  const affirmed = all.filter(
    ({ before, after }) => !says("denial", unstyled(before), locale) && !says("rejection", after, locale),
  );

  const corrected = lastEnd(folded, patternOf("correction", locale), affirmed);
  const labelled = lastEnd(
    folded,
    new RegExp(`${MARK.source}|${patternOf("label", locale).source}`, "gm"),
    affirmed,
  );
  const start = Math.max(corrected, labelled);
  const figures = affirmed.filter(({ index }) => index >= start);
  const [next] = figures;
  const isMarked =
    next &&
    labelled > corrected &&
    LEAD_IN.test(folded.slice(start, next.index)) &&
    !isOperand(next) &&
    !SUM_GOES_ON.test(next.after);
  const result = isMarked ? next : fromProse(text, figures, question, locale);
  return result ? withRival(result, affirmed, folded) : [];
}

function questionOf(prompt: string, locale: Locale): Question {
  const folded = fold(prompt);
  const figures = figuresIn(prompt, locale, prompt).filter(({ isDoubtful }) => !isDoubtful);
  const counted = [...folded.matchAll(patternOf("howMany", locale))].at(-1)?.slice(1).find(Boolean);
  return {
    given: new Set(figures.map(({ value }) => value)),
    stems: new Set(stemsOf(folded)),
    units: new Set(
      stemsOf(counted ?? "")
        .filter((stem) => !/\d/.test(stem))
        .slice(0, 2),
    ),
    asksForYear: counted === undefined && says("when", folded, locale),
    asksForEnd: says("ending", folded, locale),
    isProblem: figures.filter(({ text }) => !YEAR.test(text)).length >= 2,
  };
}

/** A statement gives its result first and then adds to it. Working ends with its result. */
function fromProse(text: string, figures: Figure[], question: Question, locale: Locale): Figure | undefined {
  const main = withoutAsides(fold(text), locale);
  const isComputed = ({ before }: Figure): boolean => EQUALS.test(before);
  let left = prefer(figures, ({ index }) => main[index] !== "\0");
  left = prefer(left, (figure) => !figure.isDetail && !isOperand(figure));
  const since = left[0]?.index ?? 0;
  const hasSteps = says("step", main.slice(since, left.at(-1)?.index) + (left.at(-1)?.after ?? ""), locale);
  const isWorking = left.some(isComputed) || (!question.asksForYear && (question.isProblem || hasSteps));
  if (isWorking) left = ofLastSentence(text, left, locale);

  left = prefer(left, (figure) => isComputed(figure) || !question.given.has(figure.value));
  left = prefer(left, ({ before, after }) => /\*\*[$€£-]?$/.test(before) && /^[^*\n]{0,20}\*\*/.test(after));
  left = prefer(left, ({ before, text }) => YEAR.test(text) || !FORMERLY.test(before));
  left = prefer(left, (figure) => isYear(figure, question) === question.asksForYear);
  if (isWorking) {
    left = left.slice(Math.max(0, left.findLastIndex(isComputed)));
    return prefer(
      prefer(left, ({ isWord }) => !isWord),
      (figure) => hasUnit(figure, question.units),
    ).at(-1);
  }
  left = prefer(left, (figure) => hasUnit(figure, question.units));
  const marked = withTopicMarked(main, question);
  const onTopic = left.filter(({ index }) => sentenceAround(marked, index).includes(TOPIC));
  const standsAlone = left[0] && left[0].index < 4 && /^\W{0,3}\w*[.!\n]/.test(left[0].after);
  // With nothing to tie a sentence to the question, the last one concludes.
  if (onTopic.length > 0) left = onTopic;
  else if (!standsAlone) left = ofLastSentence(text, left, locale);
  if (question.asksForEnd)
    left = prefer(left, ({ before }) => !FORMERLY.test(before) && !/\bde $/.test(before));
  return prefer(left, ({ before }) =>
    question.stems.has(stemsOf(before.replace(/^.*[.,;\d]/s, "")).at(-1) ?? ""),
  )[0];
}

/** Those that pass the test, or all if none does. */
function prefer(figures: Figure[], test: (figure: Figure) => boolean): Figure[] {
  const preferred = figures.filter(test);
  return preferred.length > 0 ? preferred : figures;
}

function ofLastSentence(text: string, figures: Figure[], locale: Locale): Figure[] {
  const last = prefer(figures, ({ isWord }) => !isWord).at(-1)?.index ?? 0;
  const start = text.lastIndexOf(sentencesOf(text.slice(0, last + 1), locale).at(-1) ?? "", last);
  return figures.filter(({ index }) => index >= start);
}

/** Blanks what is in parentheses, a reason up to the end of its clause, and "as of 2021". */
function withoutAsides(folded: string, locale: Locale): string {
  const reason = new RegExp(`(?:${patternOf("aside", locale).source})(?:[^,.;:\\n]|[,.](?=\\d)){0,200}`, "g");
  return folded.replace(/(?<!\\)\([^()\n]{1,200}\)/g, blank).replace(reason, blank);
}

/** "30 or 31" and "14 to 18" are no result, though "from 1702 to 1733" can say when something began. */
function withRival(result: Figure, figures: Figure[], folded: string): Figure[] {
  const position = figures.indexOf(result);
  const [previous, next] = [figures[position - 1], figures[position + 1]];
  if (next && compete(result, next, folded)) return [result, next];
  return previous && compete(previous, result, folded) ? [previous, result] : [result];
}

function compete(a: Figure, b: Figure, folded: string): boolean {
  if (a.value === b.value || a.isDetail || b.isDetail) return false;
  const gap = unstyled(folded.slice(a.index + a.text.length, b.index));
  if (RANGE.test(gap)) return !FORMERLY.test(a.before) && !/\bde $/.test(a.before);
  if (/^ (?:and|und|et|y) $/.test(gap)) return BETWEEN.test(a.before);
  if (gap === ", ")
    return (
      /^(?:,? (?:or |oder |ou |o )?\d|\.?$)/.test(b.after) && !YEAR.test(a.text) && !EQUALS.test(a.before)
    );
  // "0.75, or 75%" says one thing twice.
  const [unitOfA, unitOfB] = [a, b].map(
    ({ after }) => /^ ?(%|(?!(?:or|oder|ou|o)\b)[a-z]+)/.exec(after)?.[1],
  );
  const isConversion = unitOfA !== unitOfB && (unitOfA !== undefined || unitOfB === "%");
  return ALTERNATIVE.test(gap) && !isConversion;
}

/** "One" counts where it stands alone or before what was asked for, and not in "which one". */
function isCount(figure: Figure, { units }: Question): boolean {
  const [before, after] = [unstyled(figure.before), unstyled(figure.after)];
  const endsClause = /^(?:\s?[.,!]|\s*$)/.test(after);
  const isStressed = /\b(?:only|just|exactly|nur|genau|seulement|solo) $/.test(before);
  const opens = /(?:^|: |\b(?:is|was|are|ist|est|a|es|hay)(?: the)? )$/.test(before);
  return isStressed || (endsClause && opens) || (figure.value === "1" && units.has(stemsOf(after)[0] ?? ""));
}

function isOperand({ before, after }: Figure): boolean {
  return OPERATOR_BEFORE.test(before) || OPERATOR_AFTER.test(after);
}

function isYear(figure: Figure, { asksForYear, units }: Question): boolean {
  if (asksForYear) return /^\d{3,4}$/.test(figure.text);
  if (figure.isYearOfDate) return true;
  const followsWord =
    BEFORE_YEAR.test(figure.before) &&
    /^(?:\W{0,2}$|[,.;)–-]| (?:to|and|she|he|it|they|the|bis|und|a|et|y)\b)/.test(figure.after);
  return YEAR.test(figure.text) && followsWord && !hasUnit(figure, units);
}

function hasUnit({ after }: Figure, units: Set<string>): boolean {
  return stemsOf(after.replace(/[.,;\d\n].*/s, ""))
    .slice(0, 2)
    .some((stem) => units.has(stem));
}

/** Overwrites the question's words, so that each word is stemmed once and not for every figure near it. */
function withTopicMarked(folded: string, { stems }: Question): string {
  return folded.replace(/[\p{L}\d]+/gu, (word) =>
    stems.has(stemsOf(word)[0] ?? "") ? TOPIC.repeat(word.length) : word,
  );
}

function sentenceAround(folded: string, index: number): string {
  const before = folded
    .slice(Math.max(0, index - SENTENCE_REACH), index)
    .split(SENTENCE_BREAK)
    .at(-1);
  const [after] = folded.slice(index, index + SENTENCE_REACH).split(SENTENCE_BREAK, 1);
  return `${before} ${after}`;
}

function unstyled(text: string): string {
  return text.replace(/[*_]|[$€£]$/g, "");
}

/** Where the last match ends that a figure follows, or -1. */
function lastEnd(folded: string, pattern: RegExp, figures: Figure[]): number {
  const limit = figures.at(-1)?.index ?? -1;
  const ends = [...folded.replaceAll("*", " ").matchAll(pattern)].map(
    (match) => match.index + match[0].length,
  );
  return ends.findLast((end) => end <= limit) ?? -1;
}

function says(kind: keyof Language["results"], folded: string, { languages }: Locale): boolean {
  return languages.some(({ results }) => results[kind].test(folded));
}

function patternOf(kind: keyof Language["results"], { languages }: Locale): RegExp {
  return new RegExp(languages.map(({ results }) => results[kind].source).join("|"), "g");
}
