import { memoize } from "../../support/memoize.js";
import { datesIn } from "./dates.js";
import { fold } from "./fold.js";
import type { Language } from "./language.js";
import { isFunctionWord, type Locale } from "./locale.js";

/** A mark with what closes around it, before white space; or a line break. */
const CANDIDATE = /[.!?…](?:\s?[»”]|["'“’«)\]*_`]){0,4}(?=\s)|[。！？\n]/g;
const LAST_WORD = /[\p{L}\d.°-]{0,30}$/u;
const NEXT_WORD = /^[\s"'„“‘«»¿¡([*_`]*([\p{L}\d]*)(\.?)/u;
const BLOCK_START = /^[ \t]*(?:[-*+•>#|\n]|\d{1,3}[.)]\s|```)/;
const INITIALS = /^(?:\p{L}{1,2}\.-?)+\p{L}$|^\p{L}$/u;
/** What a name or an example follows. No sentence ends with one. */
const LEADS_ON = /^(?:Mrs?|Ms|Dr|Prof|MM?|Mme|Sra?|vs|e\.g|i\.e|z\.B|d\.h|bzw|vgl|cf|ex|ej|ca|inkl)$/;
const SPACED_LEADS_ON = /\b(?:z\.\sB|d\.\sh|u\.\sa)$/;
const BEFORE_ORDINAL = /\b(?:am|im|vom|zum|zur|beim|de[rmns]|die|das|(?:sein|ihr|jed)e[nmrs]?) \d{1,3}$/i;
const CONTEXT = 40;

/** `Intl.Segmenter` would end a sentence at every "Dr.", and its time grows with the square of the text. */
export function sentencesOf(text: string, locale: Locale): string[] {
  const sentences: string[] = [];
  let start = 0;
  for (const { 0: mark, index } of text.matchAll(CANDIDATE)) {
    const end = index + mark.length;
    const [before, after] = [
      text.slice(Math.max(start, index - CONTEXT), index),
      text.slice(end, end + CONTEXT),
    ];
    const opening = text.slice(start, start + CONTEXT);
    const ends =
      mark === "\n"
        ? endsAtLineBreak(before, after, opening, locale)
        : endsAtMark(before, mark, after, opening, locale);
    if (!ends) continue;
    sentences.push(text.slice(start, end));
    start = end;
  }
  return [...sentences, text.slice(start)]
    .map((each) => each.trim())
    .filter((each) => /[\p{L}\d]/u.test(each));
}

/** Text that was wrapped goes on in lower case, or breaks off where no sentence can end. */
function endsAtLineBreak(before: string, after: string, opening: string, { languages }: Locale): boolean {
  const line = before.trimEnd();
  const isBlock = BLOCK_START.test(after.replace(/^\r/, "")) || /^\s*(?:#|```)/.test(opening);
  if (line === "" || before.endsWith("\n") || isBlock) return true;
  const last = LAST_WORD.exec(line)?.[0] ?? "";
  const breaksOff = line.endsWith(",") || (/^\p{Ll}+$/u.test(last) && isFunctionWord(fold(last), languages));
  return !breaksOff && !/^[ \t]*\p{Ll}/u.test(after);
}

function endsAtMark(before: string, mark: string, after: string, opening: string, locale: Locale): boolean {
  if (/^[。！？]/.test(mark)) return true;
  const [, next = "", nextDot] = NEXT_WORD.exec(after) ?? [];
  if (/^[ \t]*\r?\n\s*\n/.test(after)) return true;
  // A word in lower case goes on with the sentence, unless that began in lower case too.
  const isUncased = /^\s*\p{Ll}/u.test(opening) && /^[.!?]$/.test(mark) && !before.endsWith(".");
  if (/^\p{Ll}\P{Lu}*$/u.test(next) && !isUncased && !/^[ \t]*\r?\n/.test(after)) return false;
  if (mark !== ".") return true;
  const word = LAST_WORD.exec(before)?.[0] ?? "";
  if (LEADS_ON.test(word) || SPACED_LEADS_ON.test(before)) return false;
  // After an abbreviation, only a word such as "The" or "Er" shows that a new sentence starts.
  const opens = !nextDot && /^\p{Lu}/u.test(next) && isFunctionWord(fold(next), locale.languages);
  if (/^\d+$/.test(word)) {
    if (/^\s*\d{1,3}$/.test(before)) return false;
    if (!locale.languages.some(({ code }) => code === "de") || word.length > 3) return true;
    const startsDate = datesIn(`${word}. ${next}`, locale).length > 0;
    return opens || !(startsDate || BEFORE_ORDINAL.test(before));
  }
  if (/^(?:No|no|Nos)$/.test(word)) return !/^\d/.test(next);
  const isUnit = /\d\s?$/.test(before.slice(0, -word.length)) && word.length === 1;
  const isAbbreviation =
    (INITIALS.test(word) && !isUnit) ||
    locale.languages.some((language) => abbreviationsOf(language).has(word));
  return opens || !isAbbreviation;
}

const abbreviationsOf = memoize(({ sentences }: Language): Set<string> => {
  const listed = sentences.load().segments.segmentations.SentenceBreak.standard;
  const words = sentences.words.split(" ");
  const kept = listed
    .map(({ suppression }) => suppression.slice(0, -1))
    .filter((word) => !words.includes(word));
  return new Set([...kept, ...sentences.abbreviations.split(" ")]);
});
