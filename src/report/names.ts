import { groupBy } from "../support/collections.js";
import { withCommas } from "../support/text.js";

const SEPARATOR = /[\s/\\:_.,-]/;
/** How much of a word is kept before the place where two names part. */
const LEAD_IN = 4;

/** By name, a text of at most `length` characters that no other of these names has. */
export function shortNames(names: Iterable<string>, length: number): Map<string, string> {
  const all = [...new Set(names)];
  const taken = new Set(all.filter((name) => [...name].length <= length));
  const short = new Map([...taken].map((name) => [name, name]));
  const long = all.filter((name) => !taken.has(name));
  for (const alike of groupBy(long, (name) => withoutMiddle([...name], length)).values()) {
    for (const name of alike) {
      let text = keepingDifference(name, alike, length);
      for (let count = 2; taken.has(text); count += 1)
        text = `${withoutMiddle([...name], length - 1 - String(count).length)} ${count}`;
      taken.add(text);
      short.set(name, text);
    }
  }
  return short;
}

/** The first few of a list, and how many it leaves out. */
export function someOf(items: readonly string[], shown: number): string {
  const rest = items.length - shown;
  return items.slice(0, shown).join(", ") + (rest > 0 ? ` and ${withCommas(rest)} more` : "");
}

/** Keeps more of a name's end than of its start, since the end holds its quantization, size or number. */
function withoutMiddle(characters: string[], length: number): string {
  if (characters.length <= length) return characters.join("");
  const head = Math.floor(length / 3);
  const tail = characters.slice(head + 1 - length);
  const wordStart = tail.slice(0, tail.length / 2).findIndex((each) => SEPARATOR.test(each)) + 1;
  return [...characters.slice(0, head), "…", ...tail.slice(wordStart)].join("");
}

/** The names in `alike` have the same ends, so each is shortened to the part in which it differs. */
function keepingDifference(name: string, alike: string[], length: number): string {
  const characters = [...name];
  if (alike.length === 1) return withoutMiddle(characters, length);
  const others = alike.map((other) => [...other]);
  const differs = (at: number, from: number): boolean =>
    others.some((other) => other.at(at - from) !== characters.at(at - from));
  const first = characters.findIndex((_, at) => differs(at, 0));
  const last = characters.findLastIndex((_, at) => differs(at, characters.length));
  const wordStart = characters.slice(0, first).findLastIndex((each) => SEPARATOR.test(each)) + 1;
  const start = Math.max(wordStart, first - LEAD_IN);
  const tail = characters.slice(-Math.floor(length / 3));
  const room = length - tail.length - 2;
  const part = characters.slice(start, Math.max(last + 1, start + room));
  return `…${withoutMiddle(part, room)}…${tail.join("")}`;
}
