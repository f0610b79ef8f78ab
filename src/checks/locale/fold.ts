const FOLDABLE = /[A-Z]+|[À-ɏ‘’ʼ‐‑]/g;
const WITHOUT_DECOMPOSITION = new Map(
  Object.entries({
    ß: "s",
    ø: "o",
    ł: "l",
    "‘": "'",
    "’": "'",
    ʼ: "'",
    "‐": "-",
    "‑": "-",
  }),
);

/**
 * Latin letters in lower case and without accents, so that patterns can be plain ASCII and `\b` works.
 * Every character keeps its place: an index into the result is one into the text. That makes ß a single s.
 */
export function fold(text: string): string {
  return text.replace(FOLDABLE, (found) => {
    const lower = found.toLowerCase();
    return WITHOUT_DECOMPOSITION.get(lower) ?? lower.normalize("NFD").slice(0, found.length);
  });
}

export function wordsOf(folded: string): string[] {
  return folded.match(/[\p{L}\d]+/gu) ?? [];
}

/** A pattern for any of the texts, the longest first. They hold no special character. */
export function anyOf(texts: Iterable<string>): string {
  return `(?:${[...texts].sort((a, b) => b.length - a.length).join("|")})`;
}

/** A stretch of a text that states a value. */
export interface Mention<Value> {
  text: string;
  index: number;
  /** Every way to read it, the likeliest first. */
  readings: Value[];
}

/** What stands in for text that was taken out. It keeps the places of the rest, and keeps its neighbours apart. */
export function blank(text: string): string {
  return "\0".repeat(text.length);
}

/** Replaces mentions, which come in the order of the text. One that overlaps the one before is skipped. */
export function replaceMentions<Found extends Mention<unknown>>(
  text: string,
  mentions: Found[],
  replacement: (mention: Found) => string = (mention) => blank(mention.text),
): string {
  let [result, done] = ["", 0];
  for (const mention of mentions) {
    if (mention.index < done) continue;
    result += text.slice(done, mention.index) + replacement(mention);
    done = mention.index + mention.text.length;
  }
  return result + text.slice(done);
}

export function byPlace(a: Mention<unknown>, b: Mention<unknown>): number {
  return a.index - b.index;
}

export type Groups = Record<string, string | undefined>;

/** The mentions that `read` makes of each form's matches in the folded text. What one form takes, later ones skip. */
export function mentionsByForms<Value>(
  text: string,
  forms: RegExp[],
  read: (groups: Groups, written: string) => Value[][],
): Mention<Value>[] {
  const mentions: Mention<Value>[] = [];
  let rest = fold(text);
  for (const form of forms) {
    rest = rest.replace(form, (whole: string, ...details: unknown[]) => {
      const [index, , groups] = details.slice(-3) as [number, string, Groups];
      const written = text.slice(index, index + whole.length);
      const found = read(groups, written);
      mentions.push(...found.map((readings) => ({ text: written, index, readings })));
      return found.length > 0 ? blank(whole) : whole;
    });
  }
  return mentions.sort(byPlace);
}
