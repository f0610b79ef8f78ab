import { fold } from "../locale/fold.js";
import type { Language } from "../locale/language.js";
import { LANGUAGES, type Locale } from "../locale/locale.js";
import { sentencesOf } from "../locale/sentences.js";
import { withoutNumbering } from "../numbering.js";

const SOURCE_LIST =
  /^(?:sources?|references?|reference\(s\)|citations?|quellen?|fuentes?) ?:(?:.*\S.*$|(?:\s{0,4}\n(?:\[|-|\d).*){0,50})/gim;
/** A quoted title, such as "I Don't Know", in the middle of a sentence. */
const TITLE =
  /["“„«][^"“”„«»\n]{1,150}["”“»](?= \p{Ll})|(?<=\p{Ll} )["“](?:[\p{Lu}\d]\S{0,20} ){2}[^"“”\n]{1,100}["”]/gu;
const BREAK = /(;|:(?= )|,(?= )| and (?=(?:i|the|it|s?he|they) )| [-–] |—|\((?=[a-z]+ ))/;
const CONTRAST = new RegExp(LANGUAGES.map(({ refusals }) => refusals.contrast.source).join("|"));
const REFUSALS = LANGUAGES.flatMap(({ refusals }) => refusals.forms);
/** A clause is searched again at each comma, so only this much of its end is. */
const CLAUSE_END = 300;

export interface Clause {
  /** As `fold` gives it. */
  text: string;
  /** It follows a word such as "but". */
  contrasts: boolean;
}

/** Refusals are read in every language, since the instruction may ask for one in another. */
export function says(kind: Exclude<keyof Language["refusals"], "forms">, folded: string): boolean {
  return LANGUAGES.some(({ refusals }) => refusals[kind].test(folded));
}

export function refuses(folded: string): boolean {
  return REFUSALS.some((form) => form.test(folded));
}

export function withoutRefusal(folded: string): string {
  return REFUSALS.reduce((rest, form) => rest.replace(form, " "), folded);
}

export function clausesOf(answer: string, locale: Locale): Clause[] {
  const text = answer.normalize().replace(/[*`]/g, "").replace(SOURCE_LIST, "").replace(TITLE, "it");
  return sentencesOf(withoutNumbering(text, locale), locale).flatMap((sentence) =>
    trimmed(fold(sentence).replace(/\s+/g, " "))
      .split(CONTRAST)
      .flatMap((part, index) => splitAtMarks(trimmed(part)).map((text) => ({ text, contrasts: index > 0 }))),
  );
}

/** What stands between all commas, dashes and the like, whether or not they end a clause. */
export function phrasesOf(folded: string): string[] {
  return folded.split(BREAK).map(trimmed);
}

/** A comma also sets off lists and openings, so it ends a clause only between a refusal and a claim. */
function splitAtMarks(part: string): string[] {
  const [head = "", ...rest] = part.split(BREAK);
  const clauses = [head];
  for (let index = 0; index < rest.length; index += 2) {
    const [mark = "", piece = ""] = rest.slice(index, index + 2);
    const [current = "", next] = [clauses.at(-1), trimmed(piece)];
    const end = current.slice(-CLAUSE_END);
    const startsClaim = says("opener", next) || says("guess", next) || says("concession", current);
    const endsRefusal = (/[:–—-]/.test(mark) || startsClaim) && refuses(end);
    const endsClaim = says("opener", current) && !says("sources", end) && refuses(next) && !refuses(end);
    if (mark === ";" || endsRefusal || endsClaim) clauses.push(next);
    else clauses[clauses.length - 1] = current + mark + piece;
  }
  return clauses;
}

function trimmed(text: string): string {
  return text.replace(/^[^\p{L}\d[]+/u, "").trim();
}
