import { memoize } from "../../support/memoize.js";
import { fold, wordsOf } from "./fold.js";
import type { Language } from "./language.js";
import { de } from "./languages/de.js";
import { en } from "./languages/en.js";
import { es } from "./languages/es.js";
import { fr } from "./languages/fr.js";

export const LANGUAGES = [en, de, fr, es];

/** Enough of a text to tell its language. */
const SAMPLE = 4000;

/** How one text is read. */
export interface Locale {
  /** Whose words count. The first wins where they clash, as over "billion". */
  languages: Language[];
  /** The language that the text is in, if that is known. */
  language?: Language;
  /** What makes 1.200 a little over one. Unknown without a `locale`. */
  decimalMark?: string;
  /** Whether a hundred thousand is written 1,00,000. */
  groupsInPairs?: boolean;
  /** Whether 06/02/2026 is in February. Unknown without a `locale`, and in English without a region. */
  dayFirst?: boolean;
}

const functionWordsOf = memoize(({ functionWords }: Language) => new Set(functionWords.split(" ")));

export function isFunctionWord(folded: string, languages: Language[] = LANGUAGES): boolean {
  return languages.some((language) => functionWordsOf(language).has(folded));
}

/** The starts of the words that carry a text's topic, so that "replaced" meets "replacement". */
export function stemsOf(folded: string): string[] {
  return wordsOf(folded)
    .filter((word) => !isFunctionWord(word))
    .map((word) => (/\d/.test(word) ? word : word.replace(/(?<=...)(?:ing|ed|e?s|en?)$/, "").slice(0, 5)));
}

/** An answer is read by its case's `locale`. Without one, its own words tell the language. */
export function localeOfAnswer(answer: string, tag: string | undefined): Locale {
  return tag === undefined ? wordsOnly(detect(answer)) : named(tag);
}

/** What the model was given may be in another language than its answer, as in a translation. */
export function localeOfSource(passage: string, tag: string | undefined): Locale {
  const language = /^\s*(?:\{|\[\s*[{["])/.test(passage) ? en : detect(passage);
  if (tag === undefined) return wordsOnly(language);
  if (!language) return { ...named(tag), languages: [...new Set([...named(tag).languages, ...LANGUAGES])] };
  return named(language === named(tag).language ? tag : language.code);
}

const named = memoize((tag: string): Locale => {
  const { language: code, region } = new Intl.Locale(tag);
  const language = LANGUAGES.find((each) => each.code === code);
  const parts = new Intl.DateTimeFormat(tag).formatToParts(0).map(({ type }) => type);
  return {
    ...wordsOnly(language),
    decimalMark: new Intl.NumberFormat(tag).formatToParts(0.5).find(({ type }) => type === "decimal")?.value,
    groupsInPairs: (1e5).toLocaleString(tag) === "1,00,000",
    dayFirst: language === en && !region ? undefined : parts.indexOf("day") < parts.indexOf("month"),
  };
});

/** English always counts: instructions are often in it, and models fall back to it. */
function wordsOnly(language: Language | undefined): Locale {
  return { language, languages: language ? [...new Set([language, en])] : LANGUAGES };
}

/** The language that has clearly the most function words in the text. */
function detect(text: string): Language | undefined {
  const words = wordsOf(fold(text.slice(0, SAMPLE))).filter((word) => word.length > 1);
  const [best, next] = LANGUAGES.map((language) => ({
    language,
    count: words.filter((word) => isFunctionWord(word, [language])).length,
  })).sort((a, b) => b.count - a.count);
  return best && next && best.count >= 2 && best.count > next.count * 1.3 ? best.language : undefined;
}
