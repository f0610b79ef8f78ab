import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import { type FlagTable, type FlagTables, flagTableSchema } from "../../checks/shell/table.js";
import { InputError, messageOf } from "../../support/errors.js";
import { readText } from "../../support/files/text.js";
import { isObject, parseJson } from "../../support/json.js";
import { locate, validate } from "../../support/schema-problems.js";
import { ALLOW_LIST } from "./allow-list.js";
import { machineTables } from "./machine.js";

const FORMAT = 1;
const savedSchema = z.object({ format: z.literal(FORMAT), tables: z.array(flagTableSchema) });
const SAVE_AGAIN = "Make it with `swapgate flags --out FILE` on the machine that the commands are for.";

/** This machine's tables, or those of a saved file alone: two machines' flags are never mixed. */
export function openFlagTables(file?: string): FlagTables {
  return file === undefined
    ? machineTables()
    : new Map(readSaved(file).map((table) => [table.program, table]));
}

/** Saves the tables of the allow-list's programs and of any further ones, and returns them. */
export function saveFlagTables(file: string, programs: readonly string[] = []): FlagTable[] {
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
    if (table) tables.push(table);
    for (const subcommand of table?.subcommands ?? []) names.add(`${name} ${subcommand}`);
  }
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${JSON.stringify({ format: FORMAT, tables })}\n`);
  } catch (error) {
    throw new InputError(`Cannot write ${file}: ${messageOf(error)}.`, "Check the path and its permissions.");
  }
  return tables;
}

function readSaved(file: string): FlagTable[] {
  const content = parseJson(readText(file));
  if (!isObject(content) || !("tables" in content)) {
    throw new InputError(`${file} is not a file of flag tables.`, SAVE_AGAIN);
  }
  if (typeof content.format === "number" && content.format > FORMAT) {
    throw new InputError(`${file} has format ${content.format}, from a newer swapgate.`, "Upgrade swapgate.");
  }
  const checked = validate(savedSchema, content);
  if ("value" in checked) return checked.value.tables;
  throw new InputError(
    checked.problems
      .slice(0, 1)
      .map((problem) => locate(file, problem))
      .join(),
    SAVE_AGAIN,
  );
}
