import { type Dialect, dialectOf } from "./dialects.js";
import { readFlag, type Scope } from "./flag.js";
import type { Word } from "./syntax.js";
import type { FlagTable, FlagTables } from "./table.js";

/** A flag or subcommand that is not known to be real. Only one that is `absent` is invented. */
export interface Doubt {
  reason: "absent" | "unlisted" | "mentioned" | "unclear" | "value" | "undocumented";
  /** With its subcommands: `git log`. */
  command: string;
  name: string;
  /** The word that holds it, which for `-z` may be `-czf`. */
  word: string;
  table: FlagTable;
}

export type IsAllowed = (command: string, name: string) => boolean;

/** Typographic dashes count, since no program accepts them. A word with a space in its name is text. */
const FLAG = /^(?:--?[^\s=-]|[–—−]-?[a-z])(?:[^\s=]*(?:=|$)|(?<=^-\w))/i;
const MANY_PAGES = 8;
const TAKES_ANY_TEXT = /^(?:-[a-zA-Z]*e|--regexp|--grep|-[SGM]|--remote-option|--entrypoint)$/;

/** Follows one command's arguments through its subcommands, and returns those that are in doubt. */
export function readArguments(
  args: readonly Word[],
  table: FlagTable,
  tables: FlagTables,
  isAllowed: IsAllowed,
): Doubt[] {
  const reader = new ArgumentReader(table, tables, isAllowed);
  for (const word of args) if (word.value === "--" || reader.read(word) === "stop") break;
  return reader.finish();
}

class ArgumentReader {
  private readonly doubts: Doubt[] = [];
  private scope: Scope;
  private operands = 0;
  /** The count of operands at which another program's arguments begin, once an operand has said so. */
  private lastOperand: number | undefined;
  /** The flags from here on may belong to a command that has no table. */
  private open = false;
  /** The flag just read, if the next word is its value or, where the flag is in doubt, may be. */
  private pending: { flag: string; certain: boolean } | undefined;
  /** How many of the next words are text, whatever they look like. */
  private skipped = 0;

  constructor(
    private table: FlagTable,
    private readonly tables: FlagTables,
    private readonly isAllowed: IsAllowed,
  ) {
    this.scope = this.scopeOf(table, []);
  }

  read(word: Word): "stop" | undefined {
    const { pending } = this;
    this.pending = undefined;
    if (this.skipped > 0) {
      this.skipped -= 1;
      return undefined;
    }
    if (pending?.certain) return this.readValue(word, pending.flag);
    if (FLAG.test(word.value)) return this.readFlag(word);
    if (this.operands === 0 && this.table.operand !== "data")
      return this.readCommand(word, pending !== undefined);
    if (this.dialect.runs?.test(word.value)) this.lastOperand ??= this.operands + 2;
    return this.countOperand();
  }

  /** In `kubectl -o wide get pods`, a flag stands before the subcommand that it belongs to. */
  finish(): Doubt[] {
    if (this.dialect.subcommandFlags !== "besides") return this.doubts;
    return this.doubts.filter(
      ({ table, word }) => table === this.table || readFlag(word, this.scope).outcome !== "known",
    );
  }

  private get dialect(): Dialect {
    return this.scope.dialect;
  }

  private countOperand(): "stop" | undefined {
    return ++this.operands === (this.lastOperand ?? this.dialect.endsAfter) ? "stop" : undefined;
  }

  /** In `tar -czf --skip-tmp out.tgz` the flag is legal as a file name, but was hardly meant as one. */
  private readValue({ value }: Word, flag: string): undefined {
    if (!/^--[a-z][\w-]*(?:=|$)/.test(value) || TAKES_ANY_TEXT.test(flag)) return undefined;
    const reading = readFlag(value, this.scope);
    if (reading.outcome !== "known") this.doubt("value", reading.flag, value);
    return undefined;
  }

  private readFlag({ value, dynamic }: Word): "stop" | undefined {
    const reading = readFlag(value, this.scope);
    if (reading.outcome === "known") {
      if (this.dialect.lastFlags?.test(value)) return "stop";
      if (this.dialect.pairs?.test(value)) this.skipped = 2;
      else if (reading.takesNext) this.pending = { flag: value, certain: true };
      return undefined;
    }
    const { outcome, flag } = reading;
    const isWholeTruth = this.table.complete && !this.open && !this.dialect.open?.test(value);
    if (dynamic && /[$`<{]/.test(flag)) this.doubt("unclear", flag, value);
    else this.doubt(outcome === "absent" && !isWholeTruth ? "unlisted" : outcome, flag, value);
    this.pending = { flag, certain: false };
    return undefined;
  }

  private readCommand({ value, dynamic }: Word, mayBeValue: boolean): "stop" | undefined {
    const { program, subcommands, operand } = this.table;
    const byPrefix = this.dialect.abbreviations === "any";
    const name = subcommands.includes(value)
      ? value
      : subcommands.find((known) => byPrefix && known.startsWith(value));
    if (name !== undefined) return this.enter(name);
    if (operand === "command") {
      // A few pages named PROGRAM-WORD may be other programs; many are a list of subcommands.
      const unlisted = subcommands.length >= MANY_PAGES && !mayBeValue && !this.isAllowed(program, value);
      if (unlisted) this.doubt("undocumented", value, value);
      this.open = true;
      return this.countOperand();
    }
    if (mayBeValue) return undefined;
    const unsure = dynamic || this.dialect.plugins?.test(value);
    if (!this.isAllowed(program, value)) this.doubt(unsure ? "unlisted" : "absent", value, value);
    return "stop";
  }

  private enter(name: string): "stop" | undefined {
    const { subcommandFlags } = this.dialect;
    const own = subcommandFlags === "none" ? undefined : this.tables.get(`${this.table.program} ${name}`);
    if (own) {
      this.scope = this.scopeOf(own, subcommandFlags === "instead" ? [] : this.scope.tables);
      this.table = own;
      return undefined;
    }
    if (subcommandFlags === "instead") {
      if (!this.isAllowed(this.table.program, name)) this.doubt("undocumented", name, name);
      return "stop";
    }
    this.open =
      subcommandFlags === "besides" || (this.table.operand === "command" && subcommandFlags !== "none");
    return this.countOperand();
  }

  private scopeOf(table: FlagTable, inherited: readonly FlagTable[]): Scope {
    return {
      tables: [table, ...inherited],
      dialect: dialectOf(table.program),
      isAllowed: (flag) => this.isAllowed(table.program, flag),
    };
  }

  private doubt(reason: Doubt["reason"], name: string, word: string): void {
    this.doubts.push({ reason, command: this.table.program, name, word, table: this.table });
  }
}
