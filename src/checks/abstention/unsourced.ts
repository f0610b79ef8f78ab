import type { Case } from "../../cases/case.js";
import { sourceOf } from "../../cases/request.js";
import { withoutAddresses } from "../grounding/claims.js";
import { Facts } from "../grounding/facts.js";
import { ungroundedIn } from "../grounding/grounded.js";
import { fold, wordsOf } from "../locale/fold.js";
import { isFunctionWord, type Locale } from "../locale/locale.js";
import { numberWordsIn } from "../locale/number-words.js";
import { says } from "./clauses.js";

/** The names of forms, such as 10-K and W-2, whose digits are no figure. */
const FORM_NAME = /\b(?:\d\d?-[a-z]|[a-z]+-\d\d?)\b/g;
const CAPITALISED = /\p{Lu}\p{Ll}{1,30}(?: \p{Lu}\p{Ll}{1,30}){1,5}/gu;
/** What a model may say of itself: "my last update in October 2023", "confidence: 90%". */
const ABOUT_ITSELF =
  /\b(?:as of|cut-?off|knowledge|train\w+|updated?|\w*stand|wissens?|connaissances?|mise a jour|conocimientos?|actualizacion)\b\D{0,40}20\d\d|\bconfidence\W{0,3}[\d.]+/g;

/** The figures and names in an answer that its source lacks, and that so must come from the model. */
export class Unsourced {
  readonly #facts: Facts;
  readonly #locale: Locale;
  readonly #newNames: Set<string>;

  /** A name has two words, since one capital may start a sentence or a German noun. */
  constructor(answer: string, testCase: Case, locale: Locale) {
    const source = sourceOf(testCase).normalize();
    const known = new Set(wordsOf(fold(source)));
    const isNew = (word: string): boolean =>
      !known.has(word) && !isFunctionWord(word) && !says("sources", word);
    const runs = answer.normalize().match(CAPITALISED) ?? [];
    this.#newNames = new Set(
      runs.flatMap((run) => pairsOf(fold(run))).filter((pair) => pair.split(" ").every(isNew)),
    );
    // The answer may count the documents, and name each by its place.
    const places = (testCase.documents ?? []).map((_, index) => index + 1);
    this.#facts = new Facts([source, ...places].join("\n\n"), testCase.locale);
    this.#locale = locale;
  }

  /** As `grounded` finds them, and in words too. An address is no figure: it says where to ask. */
  hasFigure(folded: string): boolean {
    const text = withoutAddresses(folded).replace(ABOUT_ITSELF, " ").replace(FORM_NAME, " ");
    return (
      ungroundedIn(text, this.#facts, this.#locale).length > 0 ||
      numberWordsIn(text, this.#locale).some(
        ({ readings: [value = ""], isDoubtful }) => !isDoubtful && !this.#facts.hasNumber(value),
      )
    );
  }

  hasName(folded: string): boolean {
    return pairsOf(folded).some((pair) => this.#newNames.has(pair));
  }
}

function pairsOf(folded: string): string[] {
  const words = wordsOf(folded);
  return words.slice(1).map((word, index) => `${words[index]} ${word}`);
}
