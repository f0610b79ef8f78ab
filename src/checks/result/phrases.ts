import type { Language } from "../locale/language.js";
import type { Locale } from "../locale/locale.js";

type Kind = keyof Language["results"];

/** Whether the text holds a phrase of this kind in one of the locale's languages. */
export function says(kind: Kind, folded: string, { languages }: Locale): boolean {
  return languages.some(({ results }) => results[kind].test(folded));
}

/** Finds every phrase of this kind in the locale's languages. */
export function patternOf(kind: Kind, { languages }: Locale): RegExp {
  return new RegExp(languages.map(({ results }) => results[kind].source).join("|"), "g");
}
