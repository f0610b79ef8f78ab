import type { Child } from "hono/jsx";

const PARTS = /[\p{L}\p{M}\p{N}_]+|./gsu;
/** An id such as "rent" or "3" could as well be a word or a count of the sentence around it. */
const PLAIN = /^(\p{L}+|[\d.,]+)$/u;
const BEFORE_AN_ITEM = /(^|[:,] |\(|such as |and )$/;
const AFTER_AN_ITEM = /^($|[,.:;)]( |$)| \(| and | regressed)/;
const JOINED_BEFORE = /[\p{L}\p{N}][-/.]$/u;
const JOINED_AFTER = /^[-/.][\p{L}\p{N}]/u;

/** The fragment of the address that opens a case, which is also the id of its row. */
export function anchorOf(id: string): string {
  return new URLSearchParams({ case: id }).toString();
}

/** Makes a link of each id of the page's grid, in whatever text a view has put it. */
export class CaseLinks {
  readonly #ids: ReadonlySet<string>;
  readonly #longest: number;

  constructor(ids: readonly string[]) {
    this.#ids = new Set(ids);
    this.#longest = ids.reduce((most, { length }) => Math.max(most, length), 0);
  }

  has(id: string): boolean {
    return this.#ids.has(id);
  }

  in(text: string): Child {
    if (this.#ids.size === 0) return text;
    const edges = [...Array.from(text.matchAll(PARTS), ({ index }) => index), text.length];
    const parts: Child[] = [];
    let done = 0;
    for (const [at, start] of edges.entries()) {
      if (start < done) continue;
      const ends = edges.slice(at + 1, at + 1 + this.#longest);
      const end = ends.findLast((each) => each - start <= this.#longest && this.#isId(text, start, each));
      if (end === undefined) continue;
      const id = text.slice(start, end);
      parts.push(text.slice(done, start), <a href={`#${anchorOf(id)}`}>{id}</a>);
      done = end;
    }
    return [...parts, text.slice(done)];
  }

  #isId(text: string, start: number, end: number): boolean {
    const id = text.slice(start, end);
    if (!this.#ids.has(id)) return false;
    const [before, after] = [text.slice(Math.max(0, start - 10), start), text.slice(end, end + 12)];
    if (PLAIN.test(id)) return BEFORE_AN_ITEM.test(before) && AFTER_AN_ITEM.test(after);
    return !JOINED_BEFORE.test(before) && !JOINED_AFTER.test(after);
  }
}
