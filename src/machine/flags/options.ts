import type { Value } from "../../checks/shell/table.js";

export type Flags = Map<string, Value>;

const NAME = String.raw`--?(?:\[no-?\])?[\w?@#][\w.+-]*(?<![.])`;
const ANY_FLAG = new RegExp(String.raw`(?<![\w-])${NAME}`, "g");
/** A flag, then whatever stands between it and its next alias. */
const ALIAS = new RegExp(String.raw`(${NAME})(.*?)(?:(?:\s*[,|/]\s*|\s+or\s+|\s+)(?=-[\w?-])|$)`, "gy");
const IN_USAGE = new RegExp(String.raw`(?<![\w-])(${NAME})(\[?=|\[| (?=[<\w])|)`, "g");
const PLACEHOLDER = /<[\w-]+>|\b[A-Z]{3,}\b/;
const FAMILY = /^ *--[a-z-]*(?:<[\w-]+>|[A-Z]{3,})[a-z-]*(?=[\s=,]|$)/gm;
/** How OpenSSL writes "the name of any digest or cipher". */
const ANY_ALGORITHM = /^ *-(?:\*|<(?:digest|cipher)>)(?=[\s=,]|$)/m;
const ALGORITHMS =
  `aes aria bf blake blowfish camellia cast chacha des gost id keccak md null rc ripemd rmd seed
  sha sm whirlpool`
    .split(/\s+/)
    .flatMap((name) => [`-${name}*`, `-${name.toUpperCase()}*`]);
const STRENGTH: Value[] = ["none", "optional", "required"];

/** Where sources differ, the reading that lets more commands through wins. */
function addFlag(flags: Flags, flag: string, value: Value): void {
  for (const name of new Set([flag.replace(/\[no-?\]/, ""), flag.replace(/[[\]]/g, "")])) {
    if (STRENGTH.indexOf(value) >= STRENGTH.indexOf(flags.get(name) ?? "none")) flags.set(name, value);
  }
}

/** The flags that head a line or a column, as in `  -f, --file=ARCHIVE   use this archive`. */
export function definedFlags(lines: readonly string[]): Flags {
  const flags: Flags = new Map();
  const gnu = lines.some((line) => /^\s*Mandatory arguments to long options/.test(line));
  for (const line of lines) {
    const columns = line
      .trim()
      .replace(/^\[!\] /, "")
      .replace(/,\s+/g, ", ")
      .replace(/^\w, +(?=-)/, "")
      .replace(/^-<(?:n|num|number)>|^-#(?= {2})/i, "-NUM")
      .split(/\s{2,}|\t| : /);
    if (!columns[0]?.startsWith("-")) continue;
    for (const column of columns) addAliases(flags, aliasesIn(column), gnu);
  }
  return flags;
}

interface Alias {
  name: string;
  value: Value;
  argument: string;
}

function aliasesIn(column: string): Alias[] {
  const aliases: Alias[] = [];
  for (const [, name = "", argument = ""] of column.matchAll(ALIAS)) {
    aliases.push({ name, argument, value: valueShownBy(argument) });
    // A description has begun, and the flags that it mentions are not aliases.
    if (/^ [A-Za-z]+ [a-z]+/.test(argument)) break;
  }
  return aliases;
}

function valueShownBy(argument: string): Value {
  if (/^ ?\[.*\][\w<]/.test(argument)) return "required";
  if (/^(?: ?\[|<|=<?(?:true|false))/.test(argument)) return "optional";
  return /^(?: ?=| [<{"']| [A-Z][A-Z_\d]+\b| [\w:=@.|/-]+(?:$|[[<]| [<[.]))/.test(argument)
    ? "required"
    : "none";
}

function addAliases(flags: Flags, aliases: readonly Alias[], gnu: boolean): void {
  const last = aliases.findLast(({ value }) => value !== "none");
  // GNU's short forms take no optional value, and `-p, --indicator-style=slash` takes none at all.
  const isFixed = last && /^=[a-z-]+$/.test(last.argument) && (gnu || last !== aliases.at(-1));
  const shared = !last || isFixed || (gnu && last.value === "optional") ? "none" : last.value;
  for (const { name, value } of aliases) addFlag(flags, name, value === "none" ? shared : value);
}

/** Where help shows no value and a man page does, a value is accepted but the next word is still checked. */
export function mergeFlags(fromHelp: Flags, fromPages: Flags): Flags {
  const flags = new Map(fromHelp);
  for (const [name, value] of fromPages)
    addFlag(flags, name, value === "required" && fromHelp.has(name) ? "optional" : value);
  return flags;
}

/** Adds the flags of a usage line that no heading defines. There, `[-abc]` is usually three flags. */
export function addUsageFlags(flags: Flags, usage: string): void {
  const usesWords = [...flags.keys()].filter((flag) => /^-\w{3}/.test(flag)).length > flags.size / 4;
  const found: Flags = new Map();
  for (const [, name = "", next = ""] of usage.matchAll(IN_USAGE)) {
    if (!usesWords && /^-\w{2,}$/.test(name) && !flags.has(name)) {
      for (const letter of name.slice(1)) addFlag(found, `-${letter}`, "none");
    } else addFlag(found, name, next === "" ? "none" : next.startsWith("[") ? "optional" : "required");
  }
  for (const [name, value] of found) if (!flags.has(name)) flags.set(name, value);
}

/** Flags anywhere in the text, and the families that head a line: `--force-<thing>` gives `--force-*`. */
export function mentionedFlags(text: string): string[] {
  const families = (text.match(FAMILY) ?? []).map((flag) => flag.trim().replace(PLACEHOLDER, "*"));
  if (ANY_ALGORITHM.test(text)) families.push(...ALGORITHMS);
  return [...new Set([...(text.match(ANY_FLAG) ?? []), ...families.filter((flag) => flag !== "--*")])];
}
