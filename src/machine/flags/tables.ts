import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import { type FlagTable, type FlagTables, flagTableSchema } from "../../checks/shell/table.js";
import { InputError } from "../../support/errors.js";
import { readStored } from "../../support/files/stored.js";
import { OUT, replaceFile } from "../../support/files/write.js";
import { ALLOW_LIST } from "./allow-list.js";
import { machineTables } from "./machine.js";

const FORMAT = 1;
const savedSchema = z.object({ format: z.literal(FORMAT), tables: z.array(flagTableSchema) });
const SAVE_AGAIN = "Make it with `swapgate flags --out FILE` on the machine that the commands are for.";

/** This machine's tables, or those of a saved file alone: two machines' flags are never mixed. */
export function openFlagTables(file?: string): FlagTables {
  return file === undefined
    ? machineTables()
    : new Map(
        readStored(file, FORMAT, savedSchema, SAVE_AGAIN).tables.map((table) => [table.program, table]),
      );
}

/** Saves the tables of the allow-list's programs and of any further ones, and returns them. */
export async function saveFlagTables(
  file: string,
  programs: readonly string[],
  signal?: AbortSignal,
): Promise<FlagTable[]> {
  const machine = machineTables();
  const missing = programs.filter((program) => !machine.get(program));
  if (missing.length > 0) {
    throw new InputError(
      `This machine has no man page or usable help for ${missing.join(", ")}.`,
      "Install its man page, or leave it out.",
    );
  }
  const names = new Set([...[...ALLOW_LIST.keys()].filter((name) => !name.includes(" ")), ...programs]);
  const tables: FlagTable[] = [];
  // A Set's iterator also visits the subcommands that are added on the way.
  for (const name of names) {
    const table = machine.get(name);
    // Reading a table blocks, and Ctrl-C is only seen between turns of the event loop.
    await nextTurn();
    signal?.throwIfAborted();
    if (table) tables.push(table);
    for (const subcommand of table?.subcommands ?? []) names.add(`${name} ${subcommand}`);
  }
  replaceFile(file, `${JSON.stringify({ format: FORMAT, tables })}\n`, OUT);
  return tables;
}
