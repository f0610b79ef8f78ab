import type { SimpleCommand } from "./commands.js";
import { dialectOf } from "./dialects.js";
import { readFlag, type Scope } from "./flag.js";
import type { Word } from "./syntax.js";
import type { FlagTable, FlagTables } from "./table.js";

/** A flag or subcommand that is not known to be real. */
export interface Doubt {
  /** `unlisted` is absent from a table that is not the whole truth at that place. */
  reason: "absent" | "unlisted" | "mentioned" | "unclear";
  /** With its subcommands: `git log`. */
  command: string;
  name: string;
  /** The word that holds it, which for `-z` may be `-czf`. */
  word: string;
  table: FlagTable;
}

interface Place extends Scope {
  command: string;
  table: FlagTable;
  operands: number;
  /** The flags here may belong to a command that has no table. */
  open: boolean;
}

/** Typographic dashes are included, since no program accepts them. A word with a space in its name is text. */
const FLAG = /^(?:-[^\s=-]|--[^\s=-]|[–—−]-?[a-z])(?:[^\s=]*(?:=|$)|(?<=^-\w))/i;

/** Follows one command's arguments through its subcommands, and returns those that are in doubt. */
export function readArguments(
  { program, args }: SimpleCommand,
  table: FlagTable,
  tables: FlagTables,
  isAllowed: (command: string, name: string) => boolean,
): Doubt[] {
  const doubts: Doubt[] = [];
  const enter = (command: string, own: FlagTable, inherited: readonly FlagTable[]): Place => ({
    command,
    table: own,
    tables: [own, ...inherited],
    dialect: dialectOf(command),
    isAllowed: (name) => isAllowed(command, name),
    operands: 0,
    open: false,
  });
  let place = enter(program, table, []);

  function doubt(reason: Doubt["reason"], name: string, word: string): void {
    doubts.push({ reason, command: place.command, name, word, table: place.table });
  }

  /** Returns whether the next word is the flag's value. */
  function takeFlag({ value, dynamic }: Word): boolean {
    const reading = readFlag(value, place);
    if (reading.outcome === "known") return reading.takesNext;
    const { outcome, flag } = reading;
    if (dynamic && /[$`<{]/.test(flag)) doubt("unclear", flag, value);
    else
      doubt(
        outcome === "absent" && (place.open || !place.table.complete) ? "unlisted" : outcome,
        flag,
        value,
      );
    return false;
  }

  function takeFirstOperand(word: Word, mayBeValue: boolean): void {
    const { command, table: parent, dialect } = place;
    const name = subcommandNamed(word.value, place);
    const own = name === undefined ? undefined : tables.get(`${command} ${name}`);
    if (own) place = enter(own.program, own, dialect.separate ? [] : place.tables);
    else if (name !== undefined) place.open = parent.operand === "command" || dialect.separate === true;
    else if (parent.operand === "command") place.open = true;
    else if (mayBeValue) place.operands = 0;
    else {
      const unsure = word.dynamic || dialect.plugins?.test(word.value);
      if (!place.isAllowed(word.value)) doubt(unsure ? "unlisted" : "absent", word.value, word.value);
      place.dialect = { endsAfter: 1 };
    }
  }

  let isValue = false;
  let followsDoubt = false;
  for (const word of args) {
    const before = doubts.length;
    if (isValue) isValue = false;
    else if (word.value === "--") break;
    else if (FLAG.test(word.value)) isValue = takeFlag(word);
    else if (place.operands++ === 0 && place.table.operand !== "data") takeFirstOperand(word, followsDoubt);
    if (place.operands === place.dialect.endsAfter) break;
    followsDoubt = doubts.length > before;
  }
  return doubts;
}

function subcommandNamed(word: string, { table, dialect }: Place): string | undefined {
  if (table.subcommands.includes(word)) return word;
  return dialect.abbreviations === "any"
    ? table.subcommands.find((name) => name.startsWith(word))
    : undefined;
}
