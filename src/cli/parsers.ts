import { InvalidArgumentError } from "commander";
import type { z } from "zod";
import { parseSize, SIZE_HINT } from "../support/size.js";

/** An argument parser for a number that must satisfy `schema`. */
export function numberIn(schema: z.ZodType<number>): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (!Number.isFinite(value)) throw new InvalidArgumentError("It should be a number.");
    const parsed = schema.safeParse(value);
    if (!parsed.success) throw new InvalidArgumentError(`${parsed.error.issues[0]?.message}.`);
    return parsed.data;
  };
}

export function positiveInteger(text: string): number {
  if (/^0*[1-9]\d{0,8}$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError("It should be a whole number from 1 up.");
}

export function size(text: string): string {
  if (parseSize(text) === null) throw new InvalidArgumentError(`Please ${SIZE_HINT}.`);
  return text;
}

/** For a variadic option: `a,b c` gives three names. */
export function names(text: string, earlier: string[] = []): string[] {
  const listed = text
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean);
  if (listed.length === 0) throw new InvalidArgumentError("It should be a name.");
  return [...earlier, ...listed];
}
