import { dialectOf } from "../../checks/shell/dialects.js";
import type { FlagTable } from "../../checks/shell/table.js";
import { ALLOW_LIST } from "./allow-list.js";
import type { Help, ManPage, Sources } from "./documents.js";
import { readExecutable } from "./executable.js";
import { addUsageFlags, definedFlags, type Flags, mentionedFlags, mergeFlags } from "./options.js";
import { unlistedWords } from "./unlisted.js";

const USAGE = /^ *(?:usage:|or:|[\w-]+: \w+ \[).*(?:\n[ \t]+[^\s-].*)*/gim;
const LISTED_COMMAND = /^(?: {1,4}|\t)([a-z][\w-]*(?:, [a-z][\w-]*)*)(?=[\s*:]|$)/gm;
/** A heading such as `Management Commands:`, with its indented lines. */
const COMMAND_SECTION = /^(?=\S).*\bcommands\b.*:\n(?: .*\n)+/gim;
const RUNS_COMMAND =
  /command|\bcmd|program|\bprog\b|script|\bargs?\b|arguments?\b|\baction|\bverb\b|\bobject\b/i;
/** As in `zgrep [grep_options]` and `fsck [fs-specific-options]`. */
const PASSES_FLAGS_ON = /\w[-_]options/;
/** A script with this much documented is a launcher, and its pages describe the program behind it. */
const MANY_FLAGS = 15;
const MANY_SUBPAGES = 8;

export function buildTable(sources: Sources, pages: readonly ManPage[], help: Help | undefined): FlagTable {
  const helpLines = help?.text.split("\n") ?? [];
  const pageLines = pages.flatMap((page) => page.lines);
  const synopsis = pages.map((page) => page.synopsis).join("\n");
  const flags = mergeFlags(definedFlags(helpLines), definedFlags(pageLines));
  addUsageFlags(flags, [...(help?.text.match(USAGE) ?? []), synopsis].join("\n"));
  const abbreviates = help !== undefined && help.longFlags.length > 0;
  const executable = readExecutable(sources, flags);
  for (const flag of executable?.valued ?? [])
    if (flags.get(flag) !== "required") flags.set(flag, "optional");
  // A program that has listed its own long flags leaves only its short ones in doubt.
  const candidates = (executable?.candidates ?? []).filter((flag) => !abbreviates || !flag.startsWith("--"));
  const pagesAreFull = listEveryFlag(sources, pages, flags.size, executable?.isWrapper === true);
  addUnlisted(flags, sources.command, help);
  const mentioned = new Set([...mentionedFlags([...helpLines, ...pageLines].join("\n")), ...candidates]);
  return {
    program: sources.command,
    version: help?.version ?? pages[0]?.version ?? null,
    source: [...pages, ...(help ? [help] : [])].map(({ name }) => name).join(" and "),
    flags: Object.fromEntries(flags),
    mentioned: [...mentioned].filter((flag) => !flags.has(flag)),
    complete: help?.full === true || pagesAreFull,
    abbreviates,
    ...operandOf(sources, synopsis, help),
  };
}

function listEveryFlag(
  sources: Sources,
  pages: readonly ManPage[],
  flagCount: number,
  isWrapper: boolean,
): boolean {
  const { command, help, subpages } = sources;
  const [page, borrowed] = pages;
  if (!page) return false;
  // A page without flags says nothing, unless those of its parent are all that the command takes.
  if (flagCount === 0) return command.includes(" ") && dialectOf(command).subcommandFlags === "besides";
  if (help || borrowed) return true;
  const onlyWraps =
    isWrapper && definedFlags(page.lines).size < MANY_FLAGS && subpages.length < MANY_SUBPAGES;
  return !onlyWraps && !PASSES_FLAGS_ON.test(page.synopsis);
}

function addUnlisted(flags: Flags, command: string, help: Help | undefined): void {
  for (const flag of help?.longFlags ?? []) if (!flags.has(flag)) flags.set(flag, "optional");
  for (const word of unlistedWords(command).filter((word) => word.startsWith("-"))) {
    flags.set(word.replace(/=$/, ""), word.endsWith("=") ? "required" : "none");
  }
}

/** The operands of a program on the allow-list are known; any other's man pages have to tell. */
function operandOf(
  sources: Sources,
  synopsis: string,
  help: Help | undefined,
): Pick<FlagTable, "operand" | "subcommands"> {
  const { command, subpages } = sources;
  const text = sources.help?.asksSubcommands
    ? (help?.text.match(COMMAND_SECTION) ?? []).join("")
    : help?.text;
  const takesCommand = sources.help
    ? sources.help.subcommands || (sources.help.asksSubcommands && text !== "")
    : subpages.length > 0 || synopsis === "" || RUNS_COMMAND.test(synopsis);
  if (!takesCommand) return { operand: "data", subcommands: [] };
  const listed = listedCommands(text ?? "");
  const others =
    listed.length > 0
      ? unlistedWords(command).filter((word) => !word.startsWith("-"))
      : [...subpages, ...allowedSubcommands(command)];
  // Below the top, help lists no aliases, such as the `deploy` of `kubectl create deploy`.
  const listsAll =
    listed.length > 0 && (sources.help?.subcommands || dialectOf(command).subcommandFlags === "instead");
  return {
    operand: listsAll ? "subcommand" : "command",
    subcommands: [...new Set([...listed, ...others])],
  };
}

function listedCommands(text: string): string[] {
  const objects = /OBJECT := \{([^}]*)\}/.exec(text)?.[1];
  if (objects) return objects.match(/\w+/g) ?? [];
  return [...text.matchAll(LISTED_COMMAND)].flatMap((match) => match[1]?.split(", ") ?? []);
}

function allowedSubcommands(command: string): string[] {
  return [...ALLOW_LIST.keys()]
    .filter((name) => name.startsWith(`${command} `))
    .map((name) => name.slice(command.length + 1));
}
