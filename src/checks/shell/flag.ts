import type { Dialect } from "./dialects.js";
import type { FlagTable, Value } from "./table.js";

/** What is known of the flags at one place in a command. */
export interface Scope {
  /** The innermost subcommand's table comes first. */
  tables: readonly FlagTable[];
  dialect: Dialect;
  isAllowed: (flag: string) => boolean;
}

export type Reading =
  { outcome: "known"; takesNext: boolean } | { outcome: "absent" | "mentioned" | "unclear"; flag: string };

const ASKS_FOR_HELP = new Set(["--help", "--version"]);

/** Looks up one word that begins with a dash. */
export function readFlag(word: string, scope: Scope): Reading {
  const { dialect } = scope;
  const [written = word] = word.split("=", 1);
  const stem = dialect.suffix ? written.replace(dialect.suffix, "") : written;
  const name = dialect.eitherDash ? documentedDashes(stem, scope) : stem;
  const value = lookUp(name, scope) ?? (isNegation(name, scope) ? "none" : undefined);
  if (value) return known(value === "required" && written === word);
  if (dialect.accepts?.test(name) || ASKS_FOR_HELP.has(name)) return known(false);
  if (dialect.words && /^-[\d.]/.test(name)) return { outcome: "unclear", flag: name };
  if (!name.startsWith("-")) return { outcome: "absent", flag: name };
  const isWord = name.startsWith("--") || dialect.words;
  const reading = isWord ? readAbbreviation(name, written === word, scope) : readBundle(word, scope);
  if (reading.outcome !== "absent") return reading;
  if (mayTakeEitherDash(scope) && name.length > 3 && lookUp(otherDashes(name), scope))
    return { outcome: "unclear", flag: name };
  return name === stem ? reading : { ...reading, flag: stem };
}

function otherDashes(flag: string): string {
  return flag.startsWith("--") ? flag.slice(1) : `-${flag}`;
}

function documentedDashes(flag: string, scope: Scope): string {
  if (lookUp(flag, scope)) return flag;
  const other = otherDashes(flag);
  return lookUp(other, scope) || (scope.dialect.words && flag.startsWith("--")) ? other : flag;
}

/** The parsers of Go, Perl and LLVM take one dash for two, and nothing in a man page tells them from getopt. */
function mayTakeEitherDash({ tables, dialect }: Scope): boolean {
  return dialect.abbreviations === undefined && !tables.some(({ abbreviates }) => abbreviates);
}

function known(takesNext: boolean): Reading {
  return { outcome: "known", takesNext };
}

function lookUp(flag: string, { tables, isAllowed }: Scope): Value | undefined {
  const documented = tables.find(({ flags }) => Object.hasOwn(flags, flag))?.flags[flag];
  return documented ?? (isAllowed(flag) ? "none" : undefined);
}

function missing(flag: string, { tables }: Scope): Reading {
  const isMentioned = tables.some(({ mentioned }) => mentioned.some((entry) => covers(entry, flag)));
  return { outcome: isMentioned ? "mentioned" : "absent", flag };
}

function covers(entry: string, flag: string): boolean {
  const star = entry.indexOf("*");
  return star < 0
    ? entry === flag
    : flag.startsWith(entry.slice(0, star)) && flag.endsWith(entry.slice(star + 1));
}

function isNegation(name: string, scope: Scope): boolean {
  if (!scope.dialect.negates) return false;
  const rest = name.replace(scope.dialect.words ? /^-no/ : /^--no-/, "");
  const opposites = rest === name ? [`--no-${name.slice(2)}`] : [`--${rest}`, `-${rest}`];
  return opposites.some((flag) => lookUp(flag, scope));
}

function readAbbreviation(name: string, bare: boolean, scope: Scope): Reading {
  const { tables, dialect } = scope;
  const rule =
    dialect.abbreviations ?? (tables.some(({ abbreviates }) => abbreviates) ? "unique" : undefined);
  const matches = tables.flatMap(({ flags }) => Object.keys(flags).filter((flag) => flag.startsWith(name)));
  const meanings = new Set(matches.map((flag) => flag.replace("colour", "color"))).size;
  const [first] = matches;
  if (!first || rule === "none" || (meanings > 1 && rule !== "any")) return missing(name, scope);
  return rule ? known(bare && lookUp(first, scope) === "required") : { outcome: "unclear", flag: name };
}

function readBundle(word: string, scope: Scope): Reading {
  const letters = [...word.slice(1)];
  for (const [index, letter] of letters.entries()) {
    const value = scope.dialect.attached?.includes(letter) ? "optional" : lookUp(`-${letter}`, scope);
    if (value === "none") continue;
    if (value) return known(value === "required" && index === letters.length - 1);
    if (/\d/.test(letter) && readsNumbers(scope)) continue;
    // A number or a sign may be a value that the documents do not show.
    if (!/[a-z]/i.test(letter)) return { outcome: "unclear", flag: word };
    if (letters.length === 1 || !hasWordFlags(scope)) return missing(`-${letter}`, scope);
    // Such programs join values to flags in many ways: gcc has -lm, -Wall and -std=c11.
    return index > 0 ? { outcome: "unclear", flag: word } : missing(word.split("=", 1)[0] ?? word, scope);
  }
  return known(false);
}

function hasWordFlags({ tables }: Scope): boolean {
  const flags = tables.flatMap((table) => Object.keys(table.flags));
  return flags.filter((flag) => /^-\w{3}/.test(flag)).length > flags.length / 4;
}

function readsNumbers(scope: Scope): boolean {
  return lookUp("-NUM", scope) !== undefined || scope.dialect.accepts?.test("-1") === true;
}
