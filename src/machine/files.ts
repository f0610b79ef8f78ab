import { readFileSync } from "node:fs";
import type { z } from "zod";

/** For files that may be missing, damaged or another user's, which only makes less known of the machine. */
export function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The JSON that `writeCache` left at `path`, if it is there and has this shape. */
export function readCache<T>(path: string, schema: z.ZodType<T>): T | undefined {
  return unlessUnreadable(() => schema.parse(JSON.parse(readFileSync(path, "utf8"))));
}
