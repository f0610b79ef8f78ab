import { InputError, messageOf } from "../errors.js";
import type { Numbers } from "../exact-number.js";
import { withExactNumbers } from "../json.js";
import { LIMITS } from "../limits.js";
import { countOf } from "../text.js";
import { readText, tooManyRows } from "./text.js";

type Parsed = { value: unknown } | { problem: string };

/** A whole JSON file, with its text. `remedy` says what the file should hold. */
export function readJson(
  path: string,
  remedy: string,
  numbers: Numbers = "rounded",
): { value: unknown; source: string } {
  const source = readText(path);
  const parsed = parseStrictly(source, numbers);
  if ("value" in parsed) return { value: parsed.value, source };
  const position = /position (\d+)/.exec(parsed.problem)?.[1];
  const line = position ? `:${source.slice(0, Number(position)).split("\n").length}` : "";
  throw new InputError(`${path}${line}: ${parsed.problem}.`, remedy);
}

/** Every line that is not blank, parsed or with the reason why not, so that callers can list all problems. */
export function* readJsonLines(
  path: string,
  numbers: Numbers = "rounded",
): Generator<Parsed & { line: number }> {
  const source = readText(path);
  const filled = /\S[^\n]*/g;
  let [line, rows, counted] = [1, 0, 0];
  for (const { 0: text, index } of source.matchAll(filled)) {
    line += lineBreaksIn(source, counted, index);
    counted = index + text.length;
    rows += 1;
    if (rows > LIMITS.rows) throw tooManyRows(path);
    yield { line, ...parseStrictly(text.trim(), numbers, "; write one whole object on each line") };
  }
}

/** The lines on which objects open at this depth of valid JSON. */
export function linesOfObjects(json: string, wanted: number): number[] {
  const lines: number[] = [];
  let [line, depth] = [1, 0];
  for (let index = 0; index < json.length; index += 1) {
    const character = json[index];
    if (character === '"') index = endOfString(json, index);
    else if (character === "\n") line += 1;
    else if (character === "}" || character === "]") depth -= 1;
    else if (character === "{" || character === "[") {
      if (character === "{" && depth === wanted) lines.push(line);
      depth += 1;
    }
  }
  return lines;
}

/** One JSON text within the limits, with no key given twice. */
function parseStrictly(text: string, numbers: Numbers, syntaxHint = ""): Parsed {
  const excess = excessOf(text);
  if (excess) return { problem: excess };
  try {
    const value: unknown = JSON.parse(text);
    const key = repeatedKey(text);
    if (key) return { problem: `${key} is given twice; put its values in one list` };
    return { value: numbers === "exact" ? withExactNumbers(value, text) : value };
  } catch (error) {
    return { problem: `not valid JSON (${messageOf(error)})${syntaxHint}` };
  }
}

/** Found before parsing, since a few megabytes of brackets take gigabytes once parsed. */
function excessOf(text: string): string | undefined {
  let [depth, values] = [0, 0];
  for (let index = 0; index < text.length; index += 1) {
    const character = text[index];
    if (character === '"') index = endOfString(text, index);
    else if (character === "]" || character === "}") depth -= 1;
    else if (character === "[" || character === "{") depth += 1;
    else if (character === ",") values += 1;
    if (depth > LIMITS.nesting) return `nested deeper than the limit of ${LIMITS.nesting} levels`;
    if (values > LIMITS.jsonValues) return `over the limit of ${countOf(LIMITS.jsonValues, "value")}`;
  }
  return undefined;
}

/** A key that one object of this valid JSON has twice. Parsing would silently keep the last. */
function repeatedKey(json: string): string | undefined {
  const open: Set<string>[] = [];
  let [start, end] = [0, 0];
  for (let index = 0; index < json.length; index += 1) {
    const character = json[index];
    if (character === '"') {
      start = index;
      index = endOfString(json, index);
      end = index + 1;
    } else if (character === "{") open.push(new Set());
    else if (character === "}") open.pop();
    else if (character === ":") {
      const key = json.slice(start, end);
      if (open.at(-1)?.has(key)) return key;
      open.at(-1)?.add(key);
    }
  }
  return undefined;
}

/** The index of the closing quote. A regular expression would overflow the stack on millions of escapes. */
function endOfString(json: string, start: number): number {
  let index = start + 1;
  while (index < json.length && json[index] !== '"') index += json[index] === "\\" ? 2 : 1;
  return index;
}

function lineBreaksIn(text: string, from: number, to: number): number {
  let count = 0;
  for (let index = from; index < to; index += 1) if (text[index] === "\n") count += 1;
  return count;
}
