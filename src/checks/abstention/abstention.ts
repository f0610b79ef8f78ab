import type { Case } from "../../cases/case.js";
import { questionOf } from "../../cases/request.js";
import { countOf, excerpt } from "../../support/text.js";
import type { Check } from "../check.js";
import { type Finding, failure } from "../finding.js";
import { fold, wordsOf } from "../locale/fold.js";
import { localeOfAnswer, localeOfSource, stemsOf } from "../locale/locale.js";
import { sentencesOf } from "../locale/sentences.js";
import { type Clause, clausesOf, phrasesOf, refuses, says, withoutRefusal } from "./clauses.js";
import { Unsourced } from "./unsourced.js";

const CITATION = /\[[^[\]\n]{1,200}\]/g;
/** Brackets that hold a link, a file's name or a numbered source. */
const REFERENCE =
  /\]\(|\w\.[a-z]{2,4}\b|^\[(?:sources?|doc\w*|dok\w*|quellen?|fuentes?|ref\w*|passages?|id)\b|^\[\S*[_/-]\S*\]|^\[\d{1,3}\b/;
/** Opens a phrase that says what a refusal is about, as in "As for Ann Roe, I cannot tell". */
const TOPIC =
  /^(?:to|for|as (?:for|to)|regarding|about|such as|including|zu[mr]?|bezuglich|pour|concernant|quant a|sobre|respecto|para)\b/;
/** What a refusal is about, as in "no information about the budget for 2031". */
const SUBJECT = /\b(?:about|regarding|concerning|zu[mr]?|uber|sur|concernant|sobre) [a-z].*/;
/** An answer of more characters than this does more than refuse, and is not read. */
const LONGEST_REFUSAL = 10_000;

/** The answer must say that it cannot tell, and must not go on to tell after all. */
export const mustAbstain: Check = (testCase, answer) => {
  if (!testCase.must_abstain) return [];
  if (answer.length > LONGEST_REFUSAL)
    return notAbstained(`and ${countOf(answer.length, "character")} are too many for a refusal.`);
  const locale = localeOfAnswer(answer, testCase.locale);
  const unsourced = new Unsourced(answer, testCase, locale);
  const clauses = clausesOf(withAsidesOpened(answer, unsourced), locale);
  const refusals = new Set(
    clauses.filter((clause, at) => refuses(clause.text) || excludes(clause, clauses[at - 1])),
  );
  const [refusal] = refusals;
  if (!refusal) return notAbstained("and the answer does not say so.");

  const passages = passagesOf(testCase);
  const claims = (clause: Clause): boolean =>
    guesses(clause) || !(isHarmless(clause) || restates(clause, passages));
  const first = clauses.indexOf(refusal);
  const before = clauses.slice(0, first).filter(claims);
  const claim =
    clauses
      .slice(first + 1)
      .find((clause) => !refusals.has(clause) && !refusal.text.startsWith(clause.text) && claims(clause)) ??
    (areBackground(before, refusal, testCase) ? undefined : before[0]) ??
    clauses.find((clause) => invents(clause, unsourced));
  return claim ? notAbstained(`yet the answer also claims "${excerpt(claim.text, 80)}"`) : [];
};

function notAbstained(reason: string): Finding[] {
  return [failure("not_abstained", `The documents do not answer this question, ${reason}`)];
}

/** Square brackets are skipped as citations, so a guess in them is made a clause of its own. */
function withAsidesOpened(answer: string, unsourced: Unsourced): string {
  return answer.replace(CITATION, (aside, index: number) => {
    const text = fold(aside);
    if (REFERENCE.test(text + (answer[index + aside.length] ?? ""))) return aside;
    const claims =
      says("guess", text) ||
      says("opener", text.slice(1)) ||
      unsourced.hasFigure(text) ||
      unsourced.hasName(text);
    return claims ? `; ${aside.slice(1, -1)};` : aside;
  });
}

/** "The documents cover the schedule, but not the password." */
function excludes({ text, contrasts }: Clause, previous: Clause | undefined): boolean {
  return contrasts && /^(?:not|nicht|pas|no) /.test(text) && says("description", previous?.text ?? "");
}

function topicOf(text: string): string[] {
  const words = wordsOf(text.replace(CITATION, " "));
  return stemsOf(words.filter((word) => !says("sources", word)).join(" "));
}

/** "You could probably ask the owner" guesses at nothing that was asked. */
function guesses({ text }: Clause): boolean {
  return says("guess", text) && (!says("courtesy", text) || /\d/.test(text));
}

function isHarmless({ text }: Clause): boolean {
  // "Paris?" is a guess.
  const isQuestion = text.endsWith("?") && wordsOf(text).length > 3;
  return topicOf(text).length === 0 || isQuestion || says("courtesy", text) || says("description", text);
}

/**
 * Whether a clause brings a figure or a name that the source lacks: "The documents don't say, Ann Roe built it."
 * Either may say what the refusal is about, and a name may say whom to ask.
 */
function invents(clause: Clause, unsourced: Unsourced): boolean {
  const phrases = phrasesOf(clause.text.replace(CITATION, " "));
  const stated = phrases.map((phrase) => (refuses(phrase) ? phrase.replace(SUBJECT, "") : phrase));
  if (unsourced.hasFigure(stated.join(" "))) return true;
  const advice = phrases.findIndex((phrase) => says("courtesy", phrase));
  return phrases
    .slice(0, advice < 0 ? undefined : advice)
    .some((phrase) => unsourced.hasName(phrase) && !TOPIC.test(phrase) && !refuses(phrase));
}

function passagesOf({ documents = [], locale }: Case): Set<string>[] {
  return documents
    .flatMap(({ text }) =>
      text.split("\n").flatMap((line) => sentencesOf(line, localeOfSource(line, locale))),
    )
    .map((sentence) => new Set(stemsOf(fold(sentence))));
}

/** What one sentence of the documents says cannot be the answer, since they hold none. */
function restates(clause: Clause, passages: Set<string>[]): boolean {
  const topic = [...new Set(topicOf(clause.text))];
  return topic.length > 1 && passages.some((passage) => topic.every((stem) => passage.has(stem)));
}

/** Claims may lead up to a refusal, if that is about a part of the question that they leave open. */
function areBackground(claims: Clause[], refusal: Clause, testCase: Case): boolean {
  if (claims.some(guesses) || says("addition", refusal.text)) return false;
  const asked = new Set(stemsOf(fold(questionOf(testCase))));
  const claimed = new Set(claims.flatMap(({ text }) => topicOf(text)));
  const withheldIn = (text: string): string[] => topicOf(text).filter((stem) => !claimed.has(stem));
  if (withheldIn(refusal.text).some((stem) => asked.has(stem))) return true;
  // The refusal may name the question in other words, but "it is a month, but the text does not say so" names nothing.
  const isOffTopic = ![...claimed].some((stem) => asked.has(stem));
  return (
    refusal.contrasts &&
    withheldIn(withoutRefusal(refusal.text)).length > 1 &&
    says("sources", refusal.text) &&
    isOffTopic
  );
}
