import { InputError, messageOf } from "../errors.js";
import { withExactNumbers } from "../json.js";
import { excessOf, repeatedKey, syntaxProblem } from "../json-text.js";
import { LIMITS } from "../limits.js";
import { countLineBreaks, excerpt } from "../text.js";
import { readData, tooManyRows } from "./text.js";

type Parsed = { value: unknown } | { problem: string; offset?: number };

/** The content tells JSON Lines from one JSON value. The file's ending decides only where the content cannot. */
export function holdsJsonLines(path: string): boolean {
  const text = readData(path).trim();
  if (/^\{[ \t]*\n/.test(text) || (text.startsWith("[") && text.endsWith("]"))) return false;
  return /^\{[^\n]*\}[ \t]*\n\s*\{/.test(text) || !/\.json$/i.test(path);
}

/** A whole JSON file, with its text. `remedy` says what the file should hold. */
export function readJson(path: string, remedy: string): { value: unknown; source: string } {
  const source = readData(path);
  const parsed = parseStrictly(source);
  if ("value" in parsed) return { value: parsed.value, source };
  const line = parsed.offset === undefined ? "" : `:${1 + countLineBreaks(source.slice(0, parsed.offset))}`;
  throw new InputError(`${path}${line}: ${parsed.problem}.`, remedy);
}

/** Every line that is not blank, parsed or with the reason why not, so that callers can list all problems. */
export function* readJsonLines(path: string): Generator<Parsed & { line: number }> {
  const source = readData(path);
  const filled = /\S[^\n]*/g;
  let rows = 0;
  while (filled.test(source)) {
    rows += 1;
    if (rows > LIMITS.rows) throw tooManyRows(path);
  }
  let [line, counted] = [1, 0];
  for (const { 0: text, index } of source.matchAll(filled)) {
    line += countLineBreaks(source.slice(counted, index));
    counted = index + text.length;
    yield { line, ...parseStrictly(text.trim(), "; write one whole object on each line") };
  }
}

/** The items of a JSON array or the lines of JSON Lines. It stops at the first problem. */
export function readJsonRows(path: string): { place: string; value: unknown }[] {
  if (!holdsJsonLines(path)) {
    const { value } = readJson(path, "Write one array of rows, or one row on each line.");
    return [value].flat().map((row, index) => ({ place: `${path}, row ${index + 1}`, value: row }));
  }
  return Array.from(readJsonLines(path), (row) => {
    const place = `${path}:${row.line}`;
    if ("problem" in row) throw new InputError(`${place}: ${row.problem}.`, "Mend or delete that line.");
    return { place, value: row.value };
  });
}

/** One JSON text within the limits, with no key given twice. Long numbers keep every digit. */
function parseStrictly(text: string, syntaxHint = ""): Parsed {
  const excess = excessOf(text);
  if (excess) return { problem: excess };
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const { problem, offset } = syntaxProblem(text, messageOf(error));
    return { problem: problem + syntaxHint, offset };
  }
  const repeated = repeatedKey(text);
  if (!repeated) return { value: withExactNumbers(value, text) };
  const problem = `"${excerpt(repeated.key, 80)}" is given twice; put its values in one list`;
  return { problem, offset: repeated.offset };
}
