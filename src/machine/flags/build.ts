import { readFileSync } from "node:fs";
import type { FlagTable } from "../../checks/shell/table.js";
import type { HelpCommand } from "./allow-list.js";
import { outputOf } from "./help.js";
import { pageName, readManPage } from "./man.js";
import { addFlag, addUsageFlags, definedFlags, mentionedFlags } from "./options.js";
import { type ManText, readRoff, versionIn } from "./roff.js";

/** Where this machine documents one program or subcommand. */
export interface Sources {
  command: string;
  pages: string[];
  /** Subcommands that have a man page of their own. */
  subpages: string[];
  executable: string | undefined;
  help: HelpCommand | undefined;
}

const USAGE = /^ *(?:usage:|or:|[\w-]+: \w+ \[|where ).*(?:\n[ \t]+[^\s-].*)*/gim;
const LISTED_COMMAND = /^(?: {1,4}|\t)([a-z][\w-]*(?:, [a-z][\w-]*)*)(?=[\s*:]|$)/gm;
const RUNS_COMMAND =
  /command|\bcmd|program|\bprog\b|script|\bargs?\b|arguments?\b|\baction|\bverb\b|\bobject\b/i;
/** What a program says when it has no such help: BSD tools refuse `--help`, and BusyBox's is abridged. */
const NO_FULL_HELP = /(?:illegal|invalid|unknown|unrecognized) option|BusyBox/i;

/** The table, if the sources say anything; `settled` is false if a help command failed to finish. */
export function buildTable(sources: Sources): { table: FlagTable | undefined; settled: boolean } {
  const { command, executable, help } = sources;
  const pages = sources.pages.flatMap((path) => {
    const source = readManPage(path);
    return source ? [{ name: `man ${pageName(path)}`, ...readRoff(source) }] : [];
  });
  const outputs = executable && help ? help.runs.map((args) => outputOf(executable, args)) : [];
  const settled = !outputs.includes(undefined);
  const helpText = outputs.join("\n");
  const flags = flagsIn(pages, helpText);
  const hasHelp = flags.size > 0 ? helpText.trim() !== "" : /usage|^\w+: \w+ /im.test(helpText);
  if (pages.length === 0 && !hasHelp) return { table: undefined, settled };

  const undocumented = help?.undocumented?.split(/\s+/) ?? [];
  for (const flag of undocumented.filter((word) => word.startsWith("-"))) addFlag(flags, flag, "none");
  const listed = help?.subcommands ? listedCommands(helpText) : [];
  const operand = listed.length > 0 ? "subcommand" : takesCommand(sources, pages) ? "command" : "data";
  const names = [...listed, ...sources.subpages, ...undocumented.filter((word) => !word.startsWith("-"))];
  const text = [helpText, ...pages.flatMap(({ lines }) => lines)].join("\n");
  const helpIsFull = hasHelp && !help?.partial && !NO_FULL_HELP.test(outputs[0]?.slice(0, 200) ?? "");
  const version = executable && help?.version ? versionIn(outputOf(executable, help.version) ?? "") : null;
  const helpName = hasHelp && help ? [[help.program, ...(help.runs[0] ?? [])].join(" ")] : [];
  const table: FlagTable = {
    program: command,
    version: version ?? pages[0]?.version ?? null,
    source: [...pages.map(({ name }) => name), ...helpName].join(" and "),
    flags: Object.fromEntries(flags),
    mentioned: mentionedFlags(text).filter((flag) => !flags.has(flag)),
    complete: settled && (helpIsFull || (pages.length > 0 && flags.size > 0)),
    abbreviates: executable !== undefined && usesGetoptLong(executable),
    operand,
    subcommands: operand === "data" ? [] : [...new Set(names)],
  };
  return { table, settled };
}

function flagsIn(pages: readonly ManText[], helpText: string): Map<string, FlagTable["flags"][string]> {
  const flags = definedFlags([...helpText.split("\n"), ...pages.flatMap(({ lines }) => lines)]);
  addUsageFlags(
    flags,
    [...(helpText.match(USAGE) ?? []), ...pages.map(({ synopsis }) => synopsis)].join("\n"),
  );
  return flags;
}

function listedCommands(helpText: string): string[] {
  const objects = /OBJECT := \{([^}]*)\}/.exec(helpText)?.[1];
  if (objects) return objects.match(/\w+/g) ?? [];
  return [...helpText.matchAll(LISTED_COMMAND)].flatMap((match) => match[1]?.split(", ") ?? []);
}

/** The operands of a program on the allow-list are known; any other's synopsis has to tell. */
function takesCommand({ help }: Sources, pages: readonly ManText[]): boolean {
  if (help) return help.subcommands === true;
  return pages.some(({ synopsis }) => synopsis === "" || RUNS_COMMAND.test(synopsis));
}

/** The C library's parsers accept abbreviations, and a program that uses one names it among its imports. */
function usesGetoptLong(executable: string): boolean {
  try {
    const bytes = readFileSync(executable);
    return bytes.includes("getopt_long\0") || bytes.includes("ARGP_HELP_FMT");
  } catch {
    return false;
  }
}
