import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { MEBIBYTE } from "../../support/limits.js";
import { unlessUnreadable } from "../files.js";
import type { Sources } from "./documents.js";
import { type Flags, mentionedFlags } from "./options.js";

/** What a program's own file shows of its flags. The file is read, and never run. */
export interface Executable {
  /** Flags that it may take, whatever its documents say. */
  candidates: string[];
  /** Short flags that it reads a value for. */
  valued: string[];
  /** A script that hands its arguments to another program, whose flags it then takes. */
  isWrapper: boolean;
}

/** A larger program holds so many words that finding a flag's name in it proves nothing. */
const LARGEST = 2 * MEBIBYTE;
const PASSES_ARGUMENTS_ON = /^(?:[^#\n]*\s)?exec\s.*(?:\$@|\$\{1\+|@ARGV)/m;
const STRING = /(?<=\0)[ -~]{2,200}(?=\0)/g;
/** In getopt_long's table a name stands without its dashes. */
const LONG_NAME = /^(?:--)?([a-z][a-z\d]+(?:-[a-z\d]+)*)=?$/;
/** As in the table of Base64, which holds every letter that any program documents. */
const ALPHABET = /abcdefghijklmnopqrstuvwxyz/i;
const GETOPT_LETTERS = /^[+-]?:?(?:[\w?@#][:;]{0,2})+$/;

export function readExecutable({ command, executable }: Sources, documented: Flags): Executable | undefined {
  // A subcommand or a builtin shares its file with others, whose flags are not its own.
  const text = executable && basename(executable) === command ? readSmallFile(executable) : undefined;
  if (text === undefined) return undefined;
  if (text.startsWith("#!"))
    return { candidates: mentionedFlags(text), valued: [], isWrapper: PASSES_ARGUMENTS_ON.test(text) };
  const strings = text.match(STRING) ?? [];
  const long = strings.flatMap((string) => LONG_NAME.exec(string)?.[1] ?? []);
  const letters = getoptLetters(strings, documented);
  return {
    valued: flagsOf(letters.match(/.(?=:)/g)?.join("") ?? ""),
    candidates: [...flagsOf(letters), ...(takesLong(documented) ? long.map((name) => `--${name}`) : [])],
    isWrapper: false,
  };
}

function takesLong(documented: Flags): boolean {
  return [...documented.keys()].some((flag) => flag.startsWith("--"));
}

/** getopt is given its letters as one string, such as `hvo:`, known by holding most of the documented ones. */
function getoptLetters(strings: readonly string[], documented: Flags): string {
  const known = [...documented.keys()].filter((flag) => flag.length === 2);
  const holdsMost = (flags: string[]): boolean => {
    const shared = known.filter((flag) => flags.includes(flag)).length;
    return shared >= 2 && shared > known.length * 0.6 && shared >= flags.length / 2;
  };
  return strings
    .filter((string) => GETOPT_LETTERS.test(string) && !ALPHABET.test(string) && holdsMost(flagsOf(string)))
    .join(" ");
}

function flagsOf(letters: string): string[] {
  return (letters.match(/[\w?@#]/g) ?? []).map((letter) => `-${letter}`);
}

function readSmallFile(path: string): string | undefined {
  return unlessUnreadable(() => (statSync(path).size <= LARGEST ? readFileSync(path, "latin1") : undefined));
}
