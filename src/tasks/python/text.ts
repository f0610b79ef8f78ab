/** Python's whitespace, for use inside a character class. Unlike JavaScript's, it has U+0085 and lacks U+FEFF. */
export const WHITESPACE = String.raw`\p{White_Space}\x1c-\x1f`;

const SPACE = new RegExp(`[${WHITESPACE}]`, "u");
const SPACES = new RegExp(`[${WHITESPACE}]+`, "u");

export function strip(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && SPACE.test(text.charAt(start))) start += 1;
  while (end > start && SPACE.test(text.charAt(end - 1))) end -= 1;
  return text.slice(start, end);
}

export function capitalize(text: string): string {
  const [first = ""] = text;
  return first.toUpperCase() + text.slice(first.length).toLowerCase();
}

/** The denominators of perplexity. As in the harness, whitespace at either end counts as an empty word. */
export function sizeOf(text: string): { words: number; bytes: number } {
  return { words: text.split(SPACES).length, bytes: Buffer.byteLength(text) };
}
