import { z } from "zod";
import { CONFIG_FILE } from "../config/config.js";
import type { GateRecord } from "../gate/record.js";
import { InputError } from "../support/errors.js";
import type { ConfigOption } from "./options.js";

/** What a run was given still holds. Its configuration file and allowed folders are not taken on trust. */
export const inheritedSchema = z
  .object({ cases: z.array(z.string()), maxMemory: z.string(), flagTables: z.string() })
  .partial();

export function inheritedFrom({ header }: GateRecord): z.infer<typeof inheritedSchema> {
  return inheritedSchema.safeParse(header.invocation?.options).data ?? {};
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
