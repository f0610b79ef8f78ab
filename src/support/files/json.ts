import { InputError, messageOf } from "../errors.js";
import { LIMITS } from "../limits.js";
import { countOf } from "../text.js";
import { readText, tooManyRows } from "./text.js";

type Parsed = { value: unknown } | { problem: string };

/** A whole JSON file, with its text. `remedy` says what the file should hold. */
export function readJson(path: string, remedy: string): { value: unknown; source: string } {
  const source = readText(path);
  const parsed = parseStrictly(source);
  if ("value" in parsed) return { value: parsed.value, source };
  const position = /position (\d+)/.exec(parsed.problem)?.[1];
  const line = position ? `:${source.slice(0, Number(position)).split("\n").length}` : "";
  throw new InputError(`${path}${line}: ${parsed.problem}.`, remedy);
}

/** Every line that is not blank, parsed or with the reason why not, so that callers can list all problems. */
export function* readJsonLines(path: string): Generator<Parsed & { line: number }> {
  let [line, rows] = [0, 0];
  for (const [text] of readText(path).matchAll(/[^\n]*\n?/g)) {
    line += 1;
    if (text.trim() === "") continue;
    rows += 1;
    if (rows > LIMITS.rows) throw tooManyRows(path);
    yield { line, ...parseStrictly(text.trim(), "; write one whole object on each line") };
  }
}

function parseStrictly(text: string, syntaxHint = ""): Parsed {
  const excess = excessOf(text);
  if (excess) return { problem: excess };
  try {
    const value: unknown = JSON.parse(text);
    const key = repeatedKey(text);
    return key ? { problem: `${key} is given twice; put its values in one list` } : { value };
  } catch (error) {
    return { problem: `not valid JSON (${messageOf(error)})${syntaxHint}` };
  }
}

/** Found before parsing, since a few megabytes of brackets take gigabytes once parsed. */
function excessOf(text: string): string | undefined {
  let [depth, values, inString] = [0, 0, false];
  for (let index = 0; index < text.length; index += 1) {
    const character = text[index];
    if (character === "\\") index += 1;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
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
  for (const [token, text = "", colon] of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (token === "{") open.push(new Set());
    else if (token === "}") open.pop();
    else if (colon && open.at(-1)?.has(text)) return text;
    else if (colon) open.at(-1)?.add(text);
  }
  return undefined;
}
