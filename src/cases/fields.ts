import { z } from "zod";
import { anyNumber } from "../support/number-schemas.js";
import { parseSize, SIZE_HINT } from "../support/size.js";
import { type Reading, readCount, readDuration, readFlag } from "./cells.js";

/** A number where text belongs, as in `"id": 7`, means its digits. */
export const text = z.union([z.string(), anyNumber.transform(String)], {
  error: ({ input }) => (input === undefined ? "is missing" : "should be text"),
});

export const filledText = text.refine((value) => value.trim() !== "", "is empty");

/** One item stands for a list of one. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
}

export const textList = listOf(text.refine((value) => value !== "", "is empty, and would match any answer"));

export const size = z.string({ error: SIZE_HINT }).refine((value) => parseSize(value) !== null, SIZE_HINT);

/** Twice the limit must still fit a timer. */
export const limitMs = typed(readDuration, z.int().positive().max(86_400_000));

export const count = typed(readCount, z.int().positive("should be 1 or more, or be left out"));

export const flag = typed(readFlag, z.boolean("should be true or false"));

/** Also takes the value as text, as a spreadsheet or an export writes it. */
export function typed<T>(read: (text: string) => Reading, schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value, context) => {
    if (typeof value !== "string") return value;
    const reading = read(value);
    if ("value" in reading) return reading.value;
    context.addIssue(reading.problem);
    return z.NEVER;
  }, schema);
}

export const severities = z
  .record(z.string(), z.enum(["warn", "fail"]))
  .describe("Makes a check, or one of its codes, a warning or a failure");

export const jsonObject = z.record(z.string(), z.unknown());
