import type { FlagTable } from "../../checks/shell/table.js";
import { ALLOW_LIST } from "./allow-list.js";
import type { Help, ManPage, Sources } from "./documents.js";
import { addUsageFlags, definedFlags, type Flags, mentionedFlags, mergeFlags } from "./options.js";
import { unlistedWords } from "./unlisted.js";

const USAGE = /^ *(?:usage:|or:|[\w-]+: \w+ \[).*(?:\n[ \t]+[^\s-].*)*/gim;
const LISTED_COMMAND = /^(?: {1,4}|\t)([a-z][\w-]*(?:, [a-z][\w-]*)*)(?=[\s*:]|$)/gm;
const RUNS_COMMAND =
  /command|\bcmd|program|\bprog\b|script|\bargs?\b|arguments?\b|\baction|\bverb\b|\bobject\b/i;
/** As in `zgrep [grep_options]` and `fsck [fs-specific-options]`. */
const PASSES_FLAGS_ON = /\w[-_]options/;

export function buildTable(sources: Sources, pages: readonly ManPage[], help: Help | undefined): FlagTable {
  const helpLines = help?.text.split("\n") ?? [];
  const pageLines = pages.flatMap((page) => page.lines);
  const synopsis = pages.map((page) => page.synopsis).join("\n");
  const flags = mergeFlags(definedFlags(helpLines), definedFlags(pageLines));
  addUsageFlags(flags, [...(help?.text.match(USAGE) ?? []), synopsis].join("\n"));
  const pagesAreFull =
    pages.length > 0 && flags.size > 0 && (sources.help !== undefined || !PASSES_FLAGS_ON.test(synopsis));
  addUnlisted(flags, sources.command, help);
  return {
    program: sources.command,
    version: help?.version ?? pages[0]?.version ?? null,
    source: [...pages, ...(help ? [help] : [])].map(({ name }) => name).join(" and "),
    flags: Object.fromEntries(flags),
    mentioned: mentionedFlags([...helpLines, ...pageLines].join("\n")).filter((flag) => !flags.has(flag)),
    complete: help?.full === true || pagesAreFull,
    abbreviates: help !== undefined && help.longFlags.length > 0,
    ...operandOf(sources, synopsis, help),
  };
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
  const takesCommand = sources.help
    ? sources.help.subcommands
    : subpages.length > 0 || synopsis === "" || RUNS_COMMAND.test(synopsis);
  if (!takesCommand) return { operand: "data", subcommands: [] };
  const listed = listedCommands(help?.text ?? "");
  const others =
    listed.length > 0
      ? unlistedWords(command).filter((word) => !word.startsWith("-"))
      : [...subpages, ...allowedSubcommands(command)];
  return {
    operand: listed.length > 0 ? "subcommand" : "command",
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
