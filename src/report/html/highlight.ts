export interface Segment {
  text: string;
  marked: boolean;
}

export type Span = [start: number, end: number];

/** This many marks show that a quote repeats, without an element for every word of a very long answer. */
const MARKS_FOR_A_QUOTE = 50;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

/** The whole text in order, cut where the quotes begin and end. */
export function highlight(text: string, quotes: readonly string[]): Segment[] {
  const spans = [...new Set(quotes)].flatMap((quote) => spansOf(quote, text));
  return cutAt(
    text,
    spans.sort(([a], [b]) => a - b),
  );
}

/** The whole text in order, cut at the spans. They are in order, but may overlap or reach beyond the text. */
export function cutAt(text: string, spans: readonly Span[]): Segment[] {
  const segments: Segment[] = [];
  let done = 0;
  for (const [start, end] of spans) {
    if (end <= done || start >= text.length) continue;
    if (start > done) segments.push({ text: text.slice(done, start), marked: false });
    segments.push({ text: text.slice(Math.max(start, done), end), marked: true });
    done = end;
  }
  if (done < text.length) segments.push({ text: text.slice(done), marked: false });
  return segments;
}

/** Where the quote stands alone, if it does anywhere: an ungrounded "4" is not the one in "42". */
function spansOf(quote: string, text: string): Span[] {
  if (quote === "") return [];
  const spans: Span[] = [];
  for (let at = text.indexOf(quote); at !== -1; at = text.indexOf(quote, at + quote.length)) {
    spans.push([at, at + quote.length]);
  }
  const alone = spans.filter(
    ([start, end]) => !WORD_CHARACTER.test(text.charAt(start - 1) + text.charAt(end)),
  );
  return (alone.length > 0 ? alone : spans).slice(0, MARKS_FOR_A_QUOTE);
}
