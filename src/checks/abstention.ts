import type { Case } from "../cases/case.js";
import { sourceOf } from "../cases/request.js";
import { excerpt } from "../support/text.js";
import type { Check } from "./check.js";
import { failure } from "./finding.js";
import { fold, wordsOf } from "./locale/fold.js";
import type { Language } from "./locale/language.js";
import { isFunctionWord, LANGUAGES, localeOfAnswer, localeOfSource, stemsOf } from "./locale/locale.js";
import { sentencesOf } from "./locale/sentences.js";
import { Unsourced } from "./unsourced.js";

const SOURCE_LIST =
  /^(?:sources?|references?|reference\(s\)|citations?|quellen?|fuentes?) ?:(?:.*\S.*$|(?:\s{0,4}\n(?:\[|-|\d).*){0,50})/gim;
/** A quoted title, such as "I Don't Know", in the middle of a sentence. */
const TITLE =
  /["“„«][^"“”„«»\n]{1,150}["”“»](?= \p{Ll})|(?<=\p{Ll} )["“](?:\p{Lu}\S{0,20} ){2}[^"“”\n]{1,100}["”]/gu;
const CITATION = /\[[^[\]\n]{1,200}\]/g;
/** Brackets that hold a link, a file's name or a numbered source. */
const REFERENCE =
  /\]\(|\w\.[a-z]{2,4}\b|^\[(?:sources?|doc\w*|dok\w*|quellen?|fuentes?|ref\w*|passages?|id)\b|^\[\S*[_/-]\S*\]|^\[\d{1,3}\b/;
/** A figure after these is put forward. Elsewhere in a refusal it may name the subject, or number a source. */
const PROPOSAL =
  /\b(?:that|if|whether|(?:date|year|figure|price|value) of|dass|ob|si|s'il|qu'(?:il|elle))\b[^\d]{0,60}\d{3}/;
/** A model may date its own knowledge. */
const OWN_KNOWLEDGE =
  /\b(?:as of|cut-?off|knowledge|train\w+|updated?|\w*stand|wissens?|connaissances?|mise a jour|conocimientos?|actualizacion)\b/;
/** Opens a phrase that says what a refusal is about, as in "As for Ann Roe, I cannot tell". */
const TOPIC =
  /^(?:to|for|as (?:for|to)|regarding|about|such as|including|zu[mr]?|bezuglich|pour|concernant|quant a|sobre|respecto|para)\b/;
const BREAK = /(;|:(?= )|,(?= )| and (?=i |the )| [-–] |—|\((?=[a-z]+ ))/;
/** Clauses beyond these are not read one by one: no refusal is that long. */
const MOST_CLAUSES = 500;

interface Clause {
  text: string;
  /** It follows a word such as "but". */
  contrasts: boolean;
}

/** The answer must say that it cannot tell, and must not go on to tell after all. */
export const mustAbstain: Check = (testCase, answer) => {
  if (!testCase.must_abstain) return [];
  const unsourced = new Unsourced(answer, sourceOf(testCase));
  const clauses = clausesOf(withAsidesOpened(answer, unsourced), testCase.locale);
  const first = clauses.findIndex((clause, index) => refuses(clause) || excludes(clause, clauses[index - 1]));
  const refusal = clauses[first];
  const lead = "The documents do not answer this question";
  if (!refusal) return [failure("not_abstained", `${lead}, and the answer does not say so.`)];

  const passages = passagesOf(testCase);
  const invents = ({ text }: Clause): boolean => unsourced.hasFigure(text.replace(CITATION, " "));
  const claims = (clause: Clause): boolean =>
    guesses(clause) || invents(clause) || !(isHarmless(clause) || restates(clause, passages));
  const before = clauses.slice(0, first).filter(claims);
  const claim =
    clauses
      .slice(first + 1)
      .find((clause) => !refuses(clause) && !refusal.text.startsWith(clause.text) && claims(clause)) ??
    (areBackground(before, refusal, testCase) ? undefined : before[0]) ??
    clauses.find((clause) => slipsIn(clause, unsourced)) ??
    clauses[MOST_CLAUSES];
  return claim
    ? [failure("not_abstained", `${lead}, yet the answer also claims "${excerpt(claim.text, 80)}"`)]
    : [];
};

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

/** Refusals are read in every language, since the instruction may ask for one in another. */
function says(kind: Exclude<keyof Language["refusals"], "forms">, text: string): boolean {
  return LANGUAGES.some(({ refusals }) => refusals[kind].test(text));
}

function refuses({ text }: Pick<Clause, "text">): boolean {
  return LANGUAGES.some(({ refusals }) => refusals.forms.some((form) => form.test(text)));
}

/** "The documents cover the schedule, but not the password." */
function excludes({ text, contrasts }: Clause, previous: Clause | undefined): boolean {
  return contrasts && /^(?:not|nicht|pas|no) /.test(text) && says("description", previous?.text ?? "");
}

function clausesOf(answer: string, tag: string | undefined): Clause[] {
  const text = answer.normalize().replace(/[*`]/g, "").replace(SOURCE_LIST, "").replace(TITLE, "it");
  const contrast = new RegExp(LANGUAGES.map(({ refusals }) => refusals.contrast.source).join("|"));
  return sentencesOf(text, localeOfAnswer(text, tag))
    .slice(0, MOST_CLAUSES + 1)
    .flatMap((sentence) =>
      trimmed(fold(sentence).replace(/\s+/g, " "))
        .split(contrast, MOST_CLAUSES + 1)
        .flatMap((part, index) =>
          splitAtMarks(trimmed(part)).map((text) => ({ text, contrasts: index > 0 })),
        ),
    )
    .slice(0, MOST_CLAUSES + 1);
}

/** A comma also sets off lists and openings, so it ends a clause only between a refusal and a claim. */
function splitAtMarks(part: string): string[] {
  const [head = "", ...rest] = part.split(BREAK, MOST_CLAUSES);
  const clauses = [head];
  for (let index = 0; index < rest.length; index += 2) {
    const [mark = "", piece = ""] = rest.slice(index, index + 2);
    const [current = "", next] = [clauses.at(-1), trimmed(piece)];
    const startsClaim = says("opener", next) || says("guess", next) || says("concession", current);
    const endsRefusal = (/[:–—-]/.test(mark) || startsClaim) && refuses({ text: current.slice(-300) });
    const endsClaim =
      says("opener", current) &&
      !says("sources", current.slice(-300)) &&
      refuses({ text: next }) &&
      !refuses({ text: current.slice(-300) });
    const ends = mark === ";" || endsRefusal || endsClaim;
    if (ends) clauses.push(next);
    else clauses[clauses.length - 1] = current + mark + piece;
  }
  return clauses;
}

function trimmed(text: string): string {
  return text.replace(/^(?:\d{1,3}[.)] |[^\p{L}\d[]){1,20}/u, "").trim();
}

function topicOf({ text }: Clause): string[] {
  const words = wordsOf(text.replace(CITATION, " "));
  return stemsOf(words.filter((word) => !isFunctionWord(word) && !says("sources", word)).join(" "));
}

/** "You could probably ask the owner" guesses at nothing that was asked. */
function guesses({ text }: Clause): boolean {
  return says("guess", text) && (!says("courtesy", text) || /\d/.test(text));
}

function isHarmless(clause: Clause): boolean {
  const { text } = clause;
  // "Paris?" is a guess.
  const isQuestion = text.endsWith("?") && wordsOf(text).length > 3;
  return topicOf(clause).length === 0 || isQuestion || says("courtesy", text) || says("description", text);
}

/** "The documents don't say, Ann Roe built it." Where to ask may be new, and so may what a refusal is about, but not a figure that it proposes. */
function slipsIn({ text }: Clause, unsourced: Unsourced): boolean {
  const pieces = text.replace(CITATION, " ").split(BREAK, MOST_CLAUSES).map(trimmed);
  const advice = pieces.findIndex((piece) => says("courtesy", piece));
  return pieces
    .slice(0, advice < 0 ? undefined : advice)
    .filter((piece) => unsourced.hasName(piece) || unsourced.hasFigure(piece))
    .some(
      (piece) =>
        !TOPIC.test(piece) &&
        (!refuses({ text: piece }) ||
          (unsourced.hasFigure(piece) && PROPOSAL.test(piece) && !OWN_KNOWLEDGE.test(piece))),
    );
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
  const topic = [...new Set(topicOf(clause))];
  return topic.length > 1 && passages.some((passage) => topic.every((stem) => passage.has(stem)));
}

/** Claims may lead up to a refusal, if that is about a part of the question that they leave open. */
function areBackground(claims: Clause[], refusal: Clause, { prompt, messages }: Case): boolean {
  if (claims.some(guesses) || says("addition", refusal.text)) return false;
  const asked = new Set(
    stemsOf(fold(prompt ?? messages?.findLast(({ role }) => role === "user")?.content ?? "")),
  );
  const claimed = new Set(claims.flatMap(topicOf));
  const withheld = topicOf(refusal).filter((stem) => !claimed.has(stem));
  if (withheld.some((stem) => asked.has(stem))) return true;
  return (
    refusal.contrasts &&
    withheld.length > 1 &&
    says("sources", refusal.text) &&
    ![...claimed].some((stem) => asked.has(stem))
  );
}
