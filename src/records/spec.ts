import { z } from "zod";
import { BACKENDS } from "../models/model.js";
import { settingsSchema } from "../models/settings.js";

/** A run as it was resolved from options, environment and configuration together. It holds no secret. */
export const runSpecSchema = z
  .object({
    model: z.string(),
    alias: z.string(),
    /** Without credentials; absent for the embedded engine. */
    host: z.string(),
    backend: z.enum(BACKENDS).exclude(["embedded"]),
    api_key_env: z.string(),
    threads: z.int().positive(),
    container: z.string(),
    /** Only what the user set. */
    settings: settingsSchema.partial(),
    cases: z.array(z.string()),
    only: z.array(z.string()),
    repeat: z.int().positive(),
    prompt_cache: z.enum(["cold", "warm"]),
    concurrency: z.int().positive(),
    max_memory: z.string(),
    flag_tables: z.string(),
  })
  .partial();

export type RunSpec = z.infer<typeof runSpecSchema>;
