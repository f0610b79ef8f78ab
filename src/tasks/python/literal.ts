import { isObject, parseExactJson } from "../../support/json.js";
import { excessOf } from "../../support/json-text.js";

const NAMED_ESCAPES: Record<string, string> = { "\n": "n", "\r": "r", "\t": "t" };
const TOKEN = /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"|True|False|None/gs;
const ESCAPE = /\\(?:x([\da-f]{2})|u([\da-f]{4})|U(00(?:0[\da-f]|10)[\da-f]{4})|([\\'"nrt]))/g;

/** A JSON value as Python's `repr` writes it. */
export function repr(value: unknown): string {
  if (typeof value === "string") return quoted(value);
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(repr).join(", ")}]`;
  if (!isObject(value)) return String(value ?? "None");
  const pairs = Object.entries(value).map(([key, item]) => `${quoted(key)}: ${repr(item)}`);
  return `{${pairs.join(", ")}}`;
}

/** A list as JSON or Python prints it. Undefined for anything else. */
export function parseList(text: unknown): unknown[] | undefined {
  if (typeof text !== "string" || !/^\s*\[/.test(text)) return undefined;
  const parse = (json: string): unknown => (excessOf(json) ? undefined : parseExactJson(json));
  const list = parse(text) ?? parse(text.replace(TOKEN, asJson).replace(/,\s*\]\s*$/, "]"));
  return Array.isArray(list) ? list : undefined;
}

function quoted(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replace(/['\\\p{C}]|(?! )\p{Z}/gu, (character) => {
    if (character === "'" || character === "\\")
      return quote === '"' && character === "'" ? "'" : `\\${character}`;
    const code = (character.codePointAt(0) ?? 0).toString(16);
    const [letter, width] = code.length <= 2 ? ["x", 2] : code.length <= 4 ? ["u", 4] : ["U", 8];
    return `\\${NAMED_ESCAPES[character] ?? letter + code.padStart(width, "0")}`;
  });
  return quote + escaped + quote;
}

function asJson(token: string): string {
  if (!/^['"]/.test(token)) return token === "None" ? "null" : token.toLowerCase();
  const text = token.slice(1, -1).replace(ESCAPE, (_, byte, unit, point, letter: string) => {
    const code: string | undefined = byte ?? unit ?? point;
    if (code) return String.fromCodePoint(Number.parseInt(code, 16));
    return Object.keys(NAMED_ESCAPES).find((character) => NAMED_ESCAPES[character] === letter) ?? letter;
  });
  return JSON.stringify(text);
}
