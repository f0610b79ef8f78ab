import { WHITESPACE } from "./text.js";

const WORD = String.raw`\p{L}\p{N}_`;
const CLASSES: Record<string, string> = { "\\d": String.raw`\p{Nd}`, "\\s": WHITESPACE, "\\w": WORD };
const BOUNDARY = `(?:(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}]))`;
const TOKEN = /\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?P<|\(\?P=\w+\)|\{\d+\}|\{\d*,\d*\}|./gsu;

/** A global RegExp that matches what the Python pattern does. Throws a SyntaxError where it cannot. */
export function pythonRegex(pattern: string): RegExp {
  const [prefix = "", flags = ""] = /^\(\?([imsu]+)\)/.exec(pattern) ?? [];
  const spelling: Record<string, string> = {
    ".": flags.includes("s") ? "[^]" : "[^\\n]",
    "^": flags.includes("m") ? "(?<=^|\\n)" : "^",
    $: flags.includes("m") ? "(?=\\n|$)" : "(?=\\n?$)",
    "\\A": "^",
    "\\Z": "$",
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
  if (token.startsWith("[")) return characterClass(token);
  const members = CLASSES[token.toLowerCase()];
  if (members) return token === token.toLowerCase() ? `[${members}]` : `[^${members}]`;
  return token.startsWith("\\") ? inClass(token) : token;
}

/** A class cannot hold the complement of another, so `\W`, `\S` and `\D` become alternatives beside it. */
function characterClass(token: string): string {
  const [, negation, written] = /^\[(\^?)(.+)\]$/s.exec(token) ?? [];
  if (written === undefined) throw new SyntaxError("Unterminated character class");
  const complements: string[] = [];
  const members = written.replace(/\\.|[\]^]/gsu, (member) => {
    if (!/^\\[WSD]$/.test(member)) return member.length === 1 ? codePoint(member) : inClass(member);
    complements.push(translate(member));
    return "";
  });
  if (complements.length === 0) return `[${negation}${members}]`;
  const any = [`[${members}]`, ...complements].join("|");
  // One lookahead, since overlapping alternatives under a repeat would take exponential time.
  return `(?:(?${negation ? "!" : "="}${any})[^])`;
}

/** Python lets any symbol be escaped; a Unicode RegExp allows only a few. */
function inClass(escaped: string): string {
  return CLASSES[escaped] ?? escaped.replace(/^\\([^a-z\d])$/isu, (_, symbol: string) => codePoint(symbol));
}

function codePoint(symbol: string): string {
  return `\\u{${symbol.codePointAt(0)?.toString(16)}}`;
}
