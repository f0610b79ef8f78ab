import { InvalidArgumentError } from "commander";
import type { z } from "zod";
import { readDuration } from "../cases/cells.js";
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

/** Also takes `8k`, which for a context is 8,192. */
export function tokens(text: string): number {
  const thousands = /^\s*(\d{1,6})\s*k\s*$/i.exec(text)?.[1];
  return thousands === undefined ? positiveInteger(text) : positiveInteger(thousands) * 1024;
}

/** A bare number is seconds. Also takes `90s`, `5m` and `500ms`. */
export function seconds(schema: z.ZodType<number>): (text: string) => number {
  return (text) => {
    if (!/(ms|s|sec|m|min)\s*$/i.test(text)) return numberIn(schema)(text);
    const reading = readDuration(text);
    if (!("value" in reading))
      throw new InvalidArgumentError("It should be seconds, or a time such as 90s or 5m.");
    return numberIn(schema)(String(Number(reading.value) / 1000));
  };
}
