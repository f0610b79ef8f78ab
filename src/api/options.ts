import { z } from "zod";
import { filledText } from "../cases/fields.js";
import { serverBackendSchema } from "../config/config.js";
import { settingsSchema } from "../models/settings.js";
import { defined } from "../support/collections.js";
import { locate, problemList, validate } from "../support/schema-problems.js";

export const settingsOption = z.preprocess((given) => defined(given ?? {}), settingsSchema.partial());

export const modelOptionsSchema = z
  .strictObject({
    host: filledText,
    backend: serverBackendSchema,
    apiKeyEnv: filledText,
    threads: z.int().positive(),
    settings: settingsOption,
    config: filledText,
    signal: z.instanceof(AbortSignal),
    onProgress: z.function(),
  })
  .partial()
  .extend({ model: filledText });

/** A caller in plain JavaScript has no compiler to catch `maxTokens` for `max_tokens`. */
export function checked<T>(name: string, schema: z.ZodType<T>, given: unknown): T {
  const result = validate(schema, given);
  if ("value" in result) return result.value;
  throw problemList(result.problems.map((problem) => locate(name, problem)));
}
