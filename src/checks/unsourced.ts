import { fold, wordsOf } from "./locale/fold.js";
import { isFunctionWord, LANGUAGES } from "./locale/locale.js";

const FIGURE = /\d{3,}/g;
const CAPITALISED = /\p{Lu}\p{Ll}{1,30}(?: \p{Lu}\p{Ll}{1,30}){1,5}/gu;

/** The figures and names in an answer that its source lacks, and that so must come from the model. */
export class Unsourced {
  readonly #figures: Set<string>;
  readonly #names: Set<string>;

  /** A name has two words, since one capital may start a sentence or a German noun. */
  constructor(answer: string, source: string) {
    const known = new Set(wordsOf(fold(source.normalize())));
    const isNew = (word: string): boolean =>
      !known.has(word) &&
      !isFunctionWord(word) &&
      !LANGUAGES.some(({ refusals }) => refusals.sources.test(word));
    const runs = [...new Set(answer.normalize().match(CAPITALISED))];
    this.#names = new Set(
      runs.flatMap((run) => pairsOf(fold(run))).filter((pair) => pair.split(" ").every(isNew)),
    );
    this.#figures = new Set(source.match(FIGURE));
  }

  hasFigure(folded: string): boolean {
    return (folded.match(FIGURE) ?? []).some((figure) => !this.#figures.has(figure));
  }

  hasName(folded: string): boolean {
    return pairsOf(folded).some((pair) => this.#names.has(pair));
  }
}

function pairsOf(folded: string): string[] {
  const words = wordsOf(folded);
  return words.slice(1).map((word, index) => `${words[index]} ${word}`);
}
