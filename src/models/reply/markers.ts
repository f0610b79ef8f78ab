/** A place in a text. */
export interface Span {
  start: number;
  end: number;
}

const QUOTES = ['""', "''", "``", "“”", "‘’", "„“", "«»", "**", "()"];
/** How far a code span or a sentence is followed, which keeps reading linear in the text's length. */
const NEARBY = 200;
const FENCE_REACH = 4000;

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

/** Whether a marker stands in quotation marks or in code, where the model shows it and does not use it. */
export function isQuoted(text: string, span: Span): boolean {
  const [before, after] = around(text, span);
  if (QUOTES.includes(before.slice(-1) + after.slice(0, 1))) return true;
  const lineSoFar = before.slice(before.lastIndexOf("\n") + 1);
  if (isOdd(lineSoFar, /(?<!`)`(?!`)/g) && /^[^\n]*`/.test(after)) return true;
  const [above, below] = around(text, span, FENCE_REACH);
  return isOdd(above, /```/g) && isOdd(below, /```/g);
}

/** Whether a marker stands as a word in a sentence that goes on, or ends, after it. */
export function isInSentence(text: string, span: Span): boolean {
  const [before, after] = around(text, span);
  return /[^\s.!?] $/.test(before) && /^(?: +[^\s\p{Lu}\d{[]|[.,;:!?)])/u.test(after);
}

function isOdd(text: string, pattern: RegExp): boolean {
  return (text.match(pattern)?.length ?? 0) % 2 === 1;
}
