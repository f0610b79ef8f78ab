import { z } from "zod";
import { describeHardware, hardwareSchema } from "../machine/hardware.js";
import { BACKENDS, type Model } from "../models/model.js";
import { settingsSchema } from "../models/settings.js";
import { VERSION } from "../support/version.js";
import { runSpecSchema } from "./spec.js";

export const RECORD_FORMAT = 1;

/** What was really in force: a value that the server fixes is its own, or null if it does not say. */
const recordedSettingsSchema = z.object({
  ...settingsSchema.shape,
  context: z.number().nullable(),
  think: settingsSchema.shape.think.nullable(),
});

/** The part of the first line that every kind of record has. */
export const headerSchema = z.object({
  type: z.literal("run"),
  format: z.literal(RECORD_FORMAT),
  command: z.string(),
  swapgate: z.string(),
  started_at: z.string(),
  model: z.object({
    name: z.string(),
    served: z.string(),
    digest: z.string().nullable(),
    quantization: z.string().nullable(),
    template_hash: z.string().nullable(),
    additions_hash: z.string().optional(),
    dated_template: z.boolean().optional(),
  }),
  server: z.object({ kind: z.enum(BACKENDS), version: z.string().nullable(), host: z.string().nullable() }),
  settings: recordedSettingsSchema,
  /** Null where the backend chose the number itself. */
  threads: z.int().nullable().optional(),
  /** The machine that ran swapgate, which need not be the server's. */
  hardware: hardwareSchema,
  /** With `invocation`, all that `--resume FILE` needs. */
  spec: runSpecSchema.optional(),
  /** The options that were given, without secrets. */
  invocation: z
    .object({ operands: z.array(z.string()), options: z.record(z.string(), z.unknown()) })
    .optional(),
});

export type Header = z.infer<typeof headerSchema>;
export type RecordedSettings = Header["settings"];
export type Invocation = Header["invocation"];
/** How a run came about. */
export type Origin = Pick<Header, "spec" | "invocation">;

export async function headerFor(
  command: string,
  model: Pick<Model, "identity" | "server" | "threads">,
  settings: RecordedSettings,
): Promise<Header> {
  return {
    type: "run",
    format: RECORD_FORMAT,
    command,
    swapgate: VERSION,
    started_at: new Date().toISOString(),
    model: model.identity,
    server: model.server,
    settings,
    threads: model.threads ?? null,
    hardware: await describeHardware(),
  };
}
