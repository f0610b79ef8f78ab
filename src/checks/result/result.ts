import { blank, fold } from "../locale/fold.js";
import { type Locale, localeOfAnswer, localeOfSource, stemsOf } from "../locale/locale.js";
import { sentencesOf } from "../locale/sentences.js";
import { withAlternative } from "./alternatives.js";
import {
  type Figure,
  FORMERLY,
  figuresIn,
  isComputed,
  proseOf,
  startsRange,
  unstyled,
  YEAR,
} from "./figures.js";
import { patternOf, says } from "./phrases.js";
import { type Question, readQuestion } from "./question.js";

const MARK = /\\boxed\{|^#### ?(?=[-$\d])|^a:/;
/** What may stand between a label and its result. */
const LEAD_IN = /^[\s*_`:$€£\\({[\-−–~≈"]{0,12}$/;
const OPERATOR_BEFORE = /[\d)%] ?(?:[+×÷^/x]|\*(?!\*)) ?[$€£(]?$|[\d)] - [$€£(]?$/;
const OPERATOR_AFTER = /^%?\)? ?(?:[+×÷^/x]|\*(?!\*)) ?[$€£(]?\d|^ - [$€£(]?\d|^ ?=/;
/** The rest of a sum that names its units or spells its operator, as after the 3 of "3 cats + 4 cats = 7". */
const SUM_GOES_ON =
  /^(?: [a-z]+)? [+×÷*x-] [$€£]?\d[^\n(,;]*=|^ (?:plus|minus|times|mal|fois|moins|mas|menos) [$€£]?\d[\d.,]*[^%\n]*(?:=|\b(?:is|ist|font|son)\b)/;
const BEFORE_YEAR = /\b(?:in|since|until|till|im jahre?|seit|en|depuis) $/;
/** These lead to years and to amounts alike, so what follows must tell: "to 1733, she" but "to 1733 metres". */
const BEFORE_NUMBER = /\b(?:from|to|of|by|around|between|and|von|bis|de|a|desde|hasta) $|\d\d[-–]$/;
const AFTER_YEAR = /^(?:\W{0,2}$|[,.;)–-]| (?:to|and|she|he|it|they|the|bis|und|a|et|y)\b)/;
const SENTENCE_BREAK = /[.!?] |\n/;
/** Overwrites each letter of a word that the question also has. */
const TOPIC = "\u0001";
const SENTENCE_REACH = 120;

/** The one number that an answer offers as its result, or the two between which it does not decide. */
export function resultOf(answer: string, prompt: string, tag: string | undefined): Figure[] {
  const locale = localeOfAnswer(answer, tag);
  const question = readQuestion(prompt, localeOfSource(prompt, tag));
  const text = proseOf(answer, locale);
  const folded = fold(text);
  const all = figuresIn(text, locale, prompt).filter(
    (figure) => !figure.isDoubtful || isCount(figure, question),
  );
  const affirmed = all.filter(
    ({ before, after }) => !says("denial", unstyled(before), locale) && !says("rejection", after, locale),
  );

  const corrected = lastEnd(folded, patternOf("correction", locale), affirmed);
  const label = new RegExp(`${MARK.source}|${patternOf("label", locale).source}`, "gm");
  const labelled = lastEnd(folded, label, affirmed);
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
  return result ? withAlternative(result, affirmed, folded) : [];
}

/** A statement gives its result first and then adds to it. Working ends with its result. */
function fromProse(text: string, figures: Figure[], question: Question, locale: Locale): Figure | undefined {
  const main = withoutAsides(fold(text), locale);
  let candidates = prefer(figures, ({ index }) => main[index] !== "\0");
  candidates = prefer(candidates, (figure) => !figure.isDetail && !isOperand(figure));
  const [first, last] = [candidates[0], candidates.at(-1)];
  const hasSteps = says("step", main.slice(first?.index, last?.index) + (last?.after ?? ""), locale);
  const isWorking =
    candidates.some(isComputed) || (!question.asksForYear && (question.isProblem || hasSteps));
  if (isWorking) candidates = ofLastSentence(text, candidates, locale);

  candidates = prefer(candidates, (figure) => isComputed(figure) || !question.given.has(figure.value));
  candidates = prefer(
    candidates,
    ({ before, after }) => /\*\*[$€£-]?$/.test(before) && /^[^*\n]{0,20}\*\*/.test(after),
  );
  candidates = prefer(candidates, ({ before, text }) => YEAR.test(text) || !FORMERLY.test(before));
  candidates = prefer(candidates, (figure) => isYear(figure, question) === question.asksForYear);
  if (isWorking) {
    candidates = candidates.slice(Math.max(0, candidates.findLastIndex(isComputed)));
    candidates = prefer(candidates, ({ isWord }) => !isWord);
    return prefer(candidates, (figure) => hasUnit(figure, question.units)).at(-1);
  }
  candidates = prefer(candidates, (figure) => hasUnit(figure, question.units));
  const marked = withTopicMarked(main, question);
  const onTopic = candidates.filter(({ index }) => sentenceAround(marked, index).includes(TOPIC));
  const standsAlone =
    candidates[0] && candidates[0].index < 4 && /^\W{0,3}\w*[.!\n]/.test(candidates[0].after);
  // With nothing to tie a sentence to the question, the last one concludes.
  if (onTopic.length > 0) candidates = onTopic;
  else if (!standsAlone) candidates = ofLastSentence(text, candidates, locale);
  if (question.asksForEnd) candidates = prefer(candidates, (figure) => !startsRange(figure));
  candidates = prefer(candidates, ({ before }) =>
    question.stems.has(stemsOf(before.replace(/^.*[.,;\d]/s, "")).at(-1) ?? ""),
  );
  return prefer(candidates, ({ before }) => !says("background", before, locale))[0];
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

/** Blanks what is in parentheses, a reason or a cross-check up to the end of its clause, and "as of 2021". */
function withoutAsides(folded: string, locale: Locale): string {
  const reason = new RegExp(`(?:${patternOf("aside", locale).source})(?:[^,.;:\\n]|[,.](?=\\d)){0,200}`, "g");
  return folded.replace(/(?<!\\)\([^()\n]{1,200}\)/g, blank).replace(reason, blank);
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
  if (!YEAR.test(figure.text) || hasUnit(figure, units)) return false;
  return (
    BEFORE_YEAR.test(figure.before) || (BEFORE_NUMBER.test(figure.before) && AFTER_YEAR.test(figure.after))
  );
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

/** Where the last match ends that a figure follows, or -1. */
function lastEnd(folded: string, pattern: RegExp, figures: Figure[]): number {
  const limit = figures.at(-1)?.index ?? -1;
  const ends = [...folded.replaceAll("*", " ").matchAll(pattern)].map(
    (match) => match.index + match[0].length,
  );
  return ends.findLast((end) => end <= limit) ?? -1;
}
