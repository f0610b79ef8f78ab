import { WHITESPACE } from "./text.js";

const WORD = String.raw`\p{L}\p{N}_`;
const CLASSES: Record<string, string> = { "\\d": String.raw`\p{Nd}`, "\\s": WHITESPACE, "\\w": WORD };
const END = "(?![^])";
const BOUNDARY = `(?:(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}]))`;
const TOKEN = /\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?P<|\(\?P=\w+\)|\{\d+\}|\{\d*,\d*\}|./gsu;

/** A global RegExp that matches what the Python pattern does. Throws a SyntaxError where it cannot. */
export function pythonRegex(pattern: string): RegExp {
  const [prefix = "", flags = ""] = /^\(\?([imsu]+)\)/.exec(pattern) ?? [];
  const spelling: Record<string, string> = {
    ".": flags.includes("s") ? "[^]" : "[^\\n]",
    "^": flags.includes("m") ? "(?<![^\\n])" : "^",
    $: flags.includes("m") ? "(?![^\\n])" : `(?=\\n?${END})`,
    "\\A": "^",
    "\\Z": END,
    "\\b": BOUNDARY,
    "\\B": `(?!${BOUNDARY})`,
    "(?P<": "(?<",
    "{": "\\{",
    "}": "\\}",
    "]": "\\]",
  };
  const source = pattern.slice(prefix.length).replace(TOKEN, (token) => spelling[token] ?? translate(token));
  return new RegExp(source, flags.includes("i") ? "giu" : "gu");
}

function translate(token: string): string {
  if (token.startsWith("(?P=")) return `\\k<${token.slice(4, -1)}>`;
  if (token.startsWith("{,")) return `{0${token.slice(1)}`;
  if (token.startsWith("[")) return token.replace(/^(\[\^?)\](?=.)/s, "$1\\]").replace(/\\./gsu, inClass);
  const members = CLASSES[token.toLowerCase()];
  if (members) return token === token.toLowerCase() ? `[${members}]` : `[^${members}]`;
  return token.startsWith("\\") ? inClass(token) : token;
}

/** Python lets any symbol be escaped; a Unicode RegExp allows only a few. */
function inClass(escaped: string): string {
  return CLASSES[escaped] ?? escaped.replace(/^\\([^a-z\d])$/isu, (_, symbol: string) => codePoint(symbol));
}

function codePoint(symbol: string): string {
  return `\\u{${symbol.codePointAt(0)?.toString(16)}}`;
}
