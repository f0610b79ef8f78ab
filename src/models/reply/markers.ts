/** A place in a text. */
export interface Span {
  start: number;
  end: number;
}

const QUOTES = ['""', "''", "``", "“”", "‘’", "„“", "«»", "**", "()"];
/** How far a code span or a sentence is followed, which keeps reading linear in the text's length. */
const NEARBY = 200;

/** A pattern's source that matches just this text. */
export function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

export function* spansOf(pattern: RegExp, text: string): Generator<Span> {
  for (const { 0: found, index } of text.matchAll(pattern)) yield { start: index, end: index + found.length };
}

export function around(text: string, { start, end }: Span, reach = NEARBY): [before: string, after: string] {
  return [text.slice(Math.max(0, start - reach), start), text.slice(end, end + reach)];
}

/** The places of a marker, but for those in quotation marks or in code, where the model only shows it. */
export function* unquotedSpans(pattern: RegExp, text: string): Generator<Span> {
  let fences: Span[] | undefined;
  let above = 0;
  for (const span of spansOf(pattern, text)) {
    fences ??= [...spansOf(/```/g, text)];
    while ((fences[above]?.start ?? text.length) < span.start) above += 1;
    const isFenced = above % 2 === 1 && (fences.length - above) % 2 === 1;
    if (!isFenced && !isQuoted(text, span)) yield span;
  }
}

function isQuoted(text: string, span: Span): boolean {
  const [before, after] = around(text, span);
  // A mark that a word follows opens the next quotation, and does not close this one.
  if (QUOTES.includes(before.slice(-1) + after.slice(0, 1)) && !/^.\*?[A-Za-z\d]/.test(after)) return true;
  const lineSoFar = before.slice(before.lastIndexOf("\n") + 1);
  return isOdd(lineSoFar, /(?<!`)`(?!`)/g) && /^[^\n]*`/.test(after);
}

/** Whether a marker stands as a word in a sentence that goes on, or ends, after it. */
export function isInSentence(text: string, span: Span): boolean {
  const [before, after] = around(text, span);
  return /[^\s.!?] $/.test(before) && /^(?: +[^\s\p{Lu}\d{[]|[.,;:!?)])/u.test(after);
}

function isOdd(text: string, pattern: RegExp): boolean {
  return (text.match(pattern)?.length ?? 0) % 2 === 1;
}
