import { type Finding, failure, MOST_FINDINGS, warning } from "../finding.js";
import { type Doubt, readArguments } from "./arguments.js";
import { parseCommands, type SimpleCommand } from "./commands.js";
import { dialectOf } from "./dialects.js";
import { codeOf, explain, withoutTable } from "./explain.js";
import { extractCommand, LONGEST_ANSWER } from "./extract.js";
import type { FlagTable, FlagTables, TableUse } from "./table.js";

export interface ShellReport {
  findings: Finding[];
  /** Every table that was consulted. */
  tables: TableUse[];
}

/**
 * Checks the syntax of the command in an answer, and that its flags and subcommands exist.
 * `allowed` holds further flags (`tar --zstd`), and programs to leave unchecked (`my-backup`).
 */
export function checkShell(answer: string, tables: FlagTables, allowed: readonly string[]): ShellReport {
  const { command, prose } = extractCommand(answer);
  const { commands, functions, errors } = parseCommands(command);
  if (command === "" || errors.length > 0)
    return { findings: [invalid(answer, command, errors[0])], tables: [] };
  const used = new Map<string, TableUse>();
  const recording: FlagTables = {
    get(name): FlagTable | undefined {
      const table = tables.get(name);
      if (table) used.set(name, { program: table.program, version: table.version, source: table.source });
      return table;
    },
  };
  const entries = new Set([...allowed.map((entry) => entry.trim().replace(/\s+/g, " ")), ...functions]);
  const findings = checkCommands(commands, recording, entries).map((finding) =>
    answer.includes(finding.quote ?? "") ? finding : { ...finding, quote: undefined },
  );
  if (prose) findings.push(warning("prose", "The answer has text around the command.", prose));
  return { findings, tables: [...used.values()] };
}

function invalid(answer: string, command: string, error: string | undefined): Finding {
  const quote = answer.includes(command) ? command : undefined;
  if (error) return failure("invalid_shell", `The command does not parse: ${error}.`, quote);
  const tooLong = `is over ${LONGEST_ANSWER} characters, too long for a command`;
  return failure(
    "invalid_shell",
    `The answer ${answer.length > LONGEST_ANSWER ? tooLong : "holds no shell command"}.`,
  );
}

function checkCommands(commands: SimpleCommand[], tables: FlagTables, allowed: Set<string>): Finding[] {
  const isAllowed = (command: string, name: string): boolean =>
    [command, `${command} ${name}`, `${command.split(" ", 1)[0]} ${name}`].some((entry) =>
      allowed.has(entry),
    );
  const doubts = new Map<string, Doubt>();
  const unknown = new Set<string>();
  for (const { program, args } of commands) {
    if (allowed.has(program) || dialectOf(program).text) continue;
    const table = tables.get(program);
    if (table) {
      for (const doubt of readArguments(args, table, tables, isAllowed)) doubts.set(codeOf(doubt), doubt);
      continue;
    }
    const flags = args
      .filter(({ value }) => value.startsWith("-"))
      .map(({ value }) => value.replace(/=.*/s, ""));
    if (flags.length === 0 || !flags.every((flag) => isAllowed(program, flag))) unknown.add(program);
  }
  const all = [...doubts.values()];
  return [
    ...firstFew(all.filter(({ reason }) => reason === "absent")).map(explain),
    ...firstFew(all.filter(({ reason }) => reason !== "absent")).map(explain),
    ...firstFew([...unknown]).map(withoutTable),
  ];
}

/** Findings are cut before they are explained, since each explanation searches a table. */
function firstFew<T>(items: T[]): T[] {
  return items.slice(0, MOST_FINDINGS);
}
