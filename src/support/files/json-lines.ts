import { messageOf } from "../errors.js";
import { nestsDeeperThan, repeatedKey } from "../json.js";
import { LIMITS } from "../limits.js";
import { readText } from "./text.js";

export type JsonLine = { line: number; value: unknown } | { line: number; problem: string };

/** Every line that is not blank, parsed or with the reason why not, so that callers can list all problems. */
export function* readJsonLines(path: string): Generator<JsonLine> {
  let line = 0;
  for (const [text] of readText(path).matchAll(/[^\n]*\n?/g)) {
    line += 1;
    if (text.trim() !== "") yield parseLine(text.trim(), line);
  }
}

function parseLine(text: string, line: number): JsonLine {
  try {
    const value: unknown = JSON.parse(text);
    const key = repeatedKey(text);
    if (key) return { line, problem: `${key} is given twice; put its values in one list` };
    if (!nestsDeeperThan(value, LIMITS.nesting)) return { line, value };
    return { line, problem: `nested deeper than the limit of ${LIMITS.nesting} levels` };
  } catch (error) {
    return { line, problem: `not valid JSON (${messageOf(error)}); write one whole object on each line` };
  }
}
