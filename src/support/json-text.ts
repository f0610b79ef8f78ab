import { LIMITS } from "./limits.js";
import { countOf, excerpt } from "./text.js";

// What JSON text can tell without being parsed, or beyond what `JSON.parse` tells.

/** What stands where parsing stopped, and the likely cause. */
const MISTAKES: [RegExp, string][] = [
  [/^(\/[/*]|#)/, "JSON has no comments"],
  [/^(-?Infinity|NaN)/, "JSON has no NaN or Infinity; write null"],
  [/^(True|False|None)/, "write true, false and null in JSON"],
  [/^['‘’“”]/, "JSON needs straight double quotes"],
  [/^[\u00a0\u202f]/, "it has a no-break space where a plain one belongs"],
];

/** The index of the quote that ends the string, or the text's length. A pattern would overflow the stack. */
export function closingQuote(json: string, opening: number): number {
  for (let quote = json.indexOf('"', opening + 1); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - 1 - backslashes] === "\\") backslashes += 1;
    if (backslashes % 2 === 0) return quote;
  }
  return json.length;
}

/** The limit that the text passes, if any. Ask before parsing: a few megabytes of brackets take gigabytes. */
export function excessOf(json: string): string | undefined {
  let [depth, values] = [0, 0];
  for (let index = 0; index < json.length; index += 1) {
    const character = json[index];
    if (character === '"') index = closingQuote(json, index);
    else if (character === "]" || character === "}") depth -= 1;
    else if (character === "[" || character === "{" || character === ",") {
      values += 1;
      if (character !== ",") depth += 1;
      if (depth > LIMITS.nesting) return `nested deeper than the limit of ${LIMITS.nesting} levels`;
      if (values > LIMITS.jsonValues) return `over the limit of ${countOf(LIMITS.jsonValues, "value")}`;
    }
  }
  return undefined;
}

/** A key that one object of this valid JSON has twice, and where. Parsing would silently keep the last. */
export function repeatedKey(json: string): { key: string; offset: number } | undefined {
  const open: Set<string>[] = [];
  let [start, end] = [0, 0];
  for (let index = 0; index < json.length; index += 1) {
    const character = json[index];
    if (character === '"') {
      start = index;
      index = end = closingQuote(json, index);
    } else if (character === "{") open.push(new Set());
    else if (character === "}") open.pop();
    else if (character === ":") {
      const written = json.slice(start + 1, end);
      const key: string = written.includes("\\") ? JSON.parse(`"${written}"`) : written;
      if (open.at(-1)?.has(key)) return { key, offset: start };
      open.at(-1)?.add(key);
    }
  }
  return undefined;
}

/** The lines on which objects open at this depth of valid JSON. */
export function linesOfObjects(json: string, wanted: number): number[] {
  const lines: number[] = [];
  let [line, depth] = [1, 0];
  for (let index = 0; index < json.length; index += 1) {
    const character = json[index];
    if (character === '"') index = closingQuote(json, index);
    else if (character === "\n") line += 1;
    else if (character === "}" || character === "]") depth -= 1;
    else if (character === "{" || character === "[") {
      if (character === "{" && depth === wanted) lines.push(line);
      depth += 1;
    }
  }
  return lines;
}

/** Where and why `JSON.parse` refused the text with this message. */
export function syntaxProblem(json: string, message: string): { problem: string; offset: number } {
  const offset = offsetIn(json, message);
  const rest = json.slice(offset, offset + 40);
  const isAfterComma = /^[\]}]/.test(rest) && json.slice(0, offset).trimEnd().endsWith(",");
  const cause =
    MISTAKES.find(([start]) => start.test(rest))?.[1] ??
    (isAfterComma ? `remove the comma before ${rest[0]}` : undefined) ??
    (rest === "" ? "it ends too early" : `at: ${excerpt(rest, 30)}`);
  return { problem: `not valid JSON (${cause})`, offset };
}

/** V8 names a position, or else the token with up to ten characters on each side. */
function offsetIn(json: string, message: string): number {
  const [, token, cut, around] =
    /^Unexpected token '(.)', (\.\.\.)?"(.*)"(\.\.\.)? is not/s.exec(message) ?? [];
  if (token && around) return Math.max(0, json.indexOf(token, json.indexOf(around) + (cut ? 10 : 0)));
  const position = /at position (\d+)/.exec(message)?.[1];
  return position ? Number(position) : message.includes("end of JSON") ? json.length : 0;
}
