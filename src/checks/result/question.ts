import { fold } from "../locale/fold.js";
import { type Locale, stemsOf } from "../locale/locale.js";
import { figuresIn, YEAR } from "./figures.js";
import { patternOf, says } from "./phrases.js";

/** What the prompt tells about the result. The expected value is never used to find it. */
export interface Question {
  /** The values of the prompt's own numbers. */
  given: Set<string>;
  stems: Set<string>;
  /** What is to be counted. */
  units: Set<string>;
  asksForYear: boolean;
  asksForEnd: boolean;
  /** It gives figures to work with, so the answer will have working before its result. */
  isProblem: boolean;
}

export function readQuestion(prompt: string, locale: Locale): Question {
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
