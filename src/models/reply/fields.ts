import type { z } from "zod";

/** A field of a server's message that is no reason to lose the answer: in any other shape, it counts as absent. */
export function optional<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return schema
    .nullish()
    .transform((value) => value ?? undefined)
    .catch(undefined)
    .optional();
}
