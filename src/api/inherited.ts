import { existsSync } from "node:fs";
import { z } from "zod";
import { CONFIG_FILE } from "../config/config.js";
import type { SuiteChoices } from "../config/project.js";
import type { GateRecord } from "../evals/gate/record.js";
import { defined } from "../support/collections.js";
import { InputError } from "../support/errors.js";

export interface InheritingChoices extends SuiteChoices {
  /** The path of the configuration, if one was named. */
  config?: string;
}

/** The options of a run that hold for later commands on it. A record is not trusted to name a configuration or folders. */
export const inheritedSchema = z
  .object({ cases: z.array(z.string()), maxMemory: z.string(), flagTables: z.string() })
  .partial();

export function inheritedFrom({ header }: GateRecord): z.infer<typeof inheritedSchema> {
  return inheritedSchema.safeParse(header.invocation?.options).data ?? {};
}

/** Runs the model with the records' limits, and with their cases if those files are still there. */
export function sharedSuiteOf(records: readonly GateRecord[], typed: SuiteChoices): SuiteChoices {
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

/** Refuses to judge a run without the file that held its limits, since a slow or oversized model would pass. */
export function assertKeepsConfig({ path, header }: GateRecord, { config }: InheritingChoices): void {
  const used = header.invocation?.options.config;
  if (typeof used !== "string" || used === CONFIG_FILE || config !== undefined) return;
  throw new InputError(
    `${path} was run with the limits of ${used}.`,
    "Name that file, or another, with --config.",
  );
}

/** With no case in common, there is nothing to judge, and measuring would be wasted. */
export function assertSharesCases({ path, results }: GateRecord, cases: readonly { id: string }[]): void {
  const ids = new Set(results.map(({ id }) => id));
  if (!cases.some(({ id }) => ids.has(id)))
    throw new InputError(`None of these cases is in ${path}.`, "Name its case files with --cases.");
}
