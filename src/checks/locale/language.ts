/** What the checks know of a language beyond what `Intl` does. Words and patterns are for folded text. */
export interface Language {
  code: string;
  /** Words that carry no topic, separated by spaces. They also tell the languages apart. */
  functionWords: string;
  numerals: Numerals;
  sentences: Sentences;
  refusals: Refusals;
  results: Results;
}

interface Numerals {
  load(): { toCardinal(value: number): string; toOrdinal(value: number): string };
  /** Forms that the speller never writes. */
  variants: Record<string, number>;
  /** Numerals that are also articles or pronouns. */
  doubtful: string[];
  /** Words that stand for a number without being a numeral. */
  implied: Record<string, number>;
}

/** Unlike the rest, these words are not folded: their letter case matters. */
interface Sentences {
  /** CLDR's abbreviations. */
  load(): { segments: { segmentations: { SentenceBreak: { standard: { suppression: string }[] } } } };
  /** Abbreviations that CLDR lacks. */
  abbreviations: string;
  /** Entries of CLDR that more often end a sentence. */
  words: string;
}

interface Refusals {
  /** Ways to say that one cannot tell. */
  forms: RegExp[];
  /** The documents, or the one who reads them. */
  sources: RegExp;
  /** A clause that says what the documents are about. */
  description: RegExp;
  /** A clause that apologises, offers help or says where else to ask. */
  courtesy: RegExp;
  guess: RegExp;
  /** A word that sets a clause against the one before. */
  contrast: RegExp;
  /** The start of a clause that a comma ends, such as "although". */
  concession: RegExp;
  /** What starts a clause of its own after a comma. */
  opener: RegExp;
  /** "No later one is recorded" adds to an answer; it does not withhold one. */
  addition: RegExp;
}

/** A pattern that ends in `$` is for the text before a number, and one that starts with `^` for the text after it. */
interface Results {
  /** Announces the result. */
  label: RegExp;
  /** Takes back what was said. */
  correction: RegExp;
  /** Shows that the answer works towards its result. */
  step: RegExp;
  /** Starts a reason or a cross-check, or says how recent the model's knowledge is. */
  aside: RegExp;
  /** Opens a sentence with what is not its point, as in "Built in 1961, the wall fell in 1989". */
  background: RegExp;
  denial: RegExp;
  rejection: RegExp;
  /** Asks for a count. The group holds the words that follow. */
  howMany: RegExp;
  when: RegExp;
  /** Asks for the end of a period, not for its start. */
  ending: RegExp;
}
