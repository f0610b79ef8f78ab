import type { HelpCommand } from "./allow-list.js";
import type { outputOf } from "./help.js";
import { pageName, readManPage } from "./man.js";
import { type ManText, readRoff, versionIn } from "./roff.js";

/** Where this machine documents one program or subcommand. */
export interface Sources {
  command: string;
  pages: string[];
  /** Subcommands that have a man page of their own. */
  subpages: string[];
  /** The program's file, which is run only where `help` says how. */
  executable: string | undefined;
  help: HelpCommand | undefined;
}

export interface Help {
  /** `tar --help` */
  name: string;
  text: string;
  /** It sets out to list every flag. */
  full: boolean;
  /** Every long flag, from a program that uses getopt_long. */
  longFlags: string[];
  version: string | null;
}

export type ManPage = ManText & { name: string };

/** BSD tools refuse `--help` and print a summary, as BusyBox does. */
const ABRIDGED = /(?:illegal|invalid|unknown|unrecognized) option.*-|BusyBox/i;
/** `zip -so` lists its flags in a table without their dashes. */
const ZIP_ROW = /^ (\S{1,2}) {2,3}([a-z][a-z\d-]+) {2,}(?=.* [A-Za-z])/gm;
/** `npm config ls -l` lists its flags as settings. */
const NPM_SETTING = /^(?:; )?([a-z_][\w-]*) = .*/gm;
/** The empty name is a prefix of every long flag, so getopt_long's refusal of it lists them all. */
const AMBIGUOUS_FLAG = "--=x";

export function readPages({ pages }: Sources): ManPage[] {
  return pages.flatMap((path) => {
    const source = readManPage(path);
    return source ? [{ name: `man ${pageName(path)}`, ...readRoff(source) }] : [];
  });
}

/** `unfinished` is a fault of the moment, such as a time-out on a busy machine. */
export function readHelp(
  { command, executable, help }: Sources,
  ask: typeof outputOf,
): Help | "unfinished" | undefined {
  if (!executable || !help) return undefined;
  const outputs = help.runs.map((args) => ask(executable, args));
  const ambiguous = help.getopt ? ask(executable, [AMBIGUOUS_FLAG]) : "";
  if (outputs.includes(undefined) || ambiguous === undefined) return "unfinished";
  const [args = []] = help.runs;
  const text = withDashes(command, outputs.join("\n"));
  if (!describes(command, text)) return undefined;
  return {
    name: [help.program, ...args].join(" "),
    text,
    full: !help.partial && !(args.includes("--help") && ABRIDGED.test(text.slice(0, 100))),
    longFlags: /possibilities:(.*)/.exec(ambiguous)?.[1]?.match(/--[\w.-]+/g) ?? [],
    version: help.version ? versionIn(ask(executable, help.version) ?? "") : null,
  };
}

function withDashes(command: string, text: string): string {
  if (command === "zip") return text.replace(ZIP_ROW, " -$1, --$2  ");
  return command === "npm" ? text.replace(NPM_SETTING, " --$1") : text;
}

/** Asked about a subcommand that it lacks, a program prints an error or its own help. */
function describes(command: string, text: string): boolean {
  const [, subcommand] = / (\S+)$/.exec(command) ?? [];
  if (!subcommand) return /usage|commands|^[ \t\n][ \t]*-\w|^\w+: \w+/im.test(text);
  return (text.match(/usage:\s*.*(?:\n +or: .*)*|^aliases:\n.*/gim) ?? []).some((usage) =>
    usage.split(/[\s,]/).includes(subcommand),
  );
}
