import { existsSync } from "node:fs";
import { z } from "zod";
import { CONFIG_FILE } from "../config/config.js";
import type { GateRecord } from "../evals/gate/record.js";
import { defined } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import type { ConfigOption } from "./options.js";
import type { SuiteOptions } from "./suite.js";

/** What a run was given still holds. Its configuration file and allowed folders are not taken on trust. */
export const inheritedSchema = z
  .object({ cases: z.array(z.string()), maxMemory: z.string(), flagTables: z.string() })
  .partial();

export function inheritedFrom({ header }: GateRecord): z.infer<typeof inheritedSchema> {
  return inheritedSchema.safeParse(header.invocation?.options).data ?? {};
}

/** A model meets records on the limits that they were given, and on their cases if those files are still there. */
export function sharedSuiteOf(records: readonly GateRecord[], typed: SuiteOptions): SuiteOptions {
  const given = records.map(inheritedFrom);
  function limit(name: "maxMemory" | "flagTables", flag: string): string | undefined {
    const values = [...new Set(given.flatMap((each) => each[name] ?? []))];
    if (values.length <= 1 || typed[name] !== undefined) return values[0];
    throw new InputError(
      `The records were run with ${flag} ${values.join(" and ")}.`,
      `Choose with ${flag}.`,
    );
  }
  const cases = given[0]?.cases;
  const isShared = given.every((each) => String(each.cases) === String(cases));
  return defined({
    cases: isShared && cases?.every((path) => existsSync(path)) ? cases : undefined,
    maxMemory: limit("maxMemory", "--max-memory"),
    flagTables: limit("flagTables", "--flag-tables"),
  });
}

/** Judged without the file that held its limits, a slow or oversized model would pass. */
export function refuseDroppedConfig({ path, header }: GateRecord, { config }: ConfigOption): void {
  const used = header.invocation?.options.config;
  if (typeof used !== "string" || used === CONFIG_FILE || config !== undefined) return;
  throw new InputError(
    `${path} was run with the limits of ${used}.`,
    "Name that file, or another, with --config.",
  );
}
