import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { z } from "zod";
import { parseJson } from "../../support/json.js";

/** Something in a repository that the converter would get wrong. The message completes "because ...". */
export class Unconvertible extends Error {}

/** The schemas admit only what is known to convert correctly, so any mismatch is a refusal. */
export function supported<T>(schema: z.ZodType<T>, value: unknown, place: string): T {
  const parsed = schema.safeParse(value, { reportInput: true });
  if (parsed.success) return parsed.data;
  const issue = parsed.error.issues[0];
  if (!issue?.path.length) throw new Unconvertible(`${place} is malformed`);
  const found = JSON.stringify(issue.input)?.slice(0, 80) ?? "missing";
  throw new Unconvertible(`${issue.path.join(".")} in ${place} is ${found}`);
}

export function readSupported<T>(schema: z.ZodType<T>, path: string): T {
  return supported(schema, parseJson(readFileSync(path, "utf8")), basename(path));
}
