import { z } from "zod";
import { anyNumber } from "../support/number-schemas.js";
import { asCount, asMilliseconds } from "../support/quantities.js";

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

/** At most a day, because a timer is set to twice the limit and overflows after 24 days. */
export const limitMs = asMilliseconds(
  z.int("should be a whole number of milliseconds").positive().max(86_400_000),
);

export const count = asCount(z.int().positive("should be 1 or more, or be left out"));

export const severities = z
  .record(z.string(), z.enum(["warn", "fail"]))
  .describe("Makes a check, or one of its codes, a warning or a failure");

export const jsonObject = z.record(z.string(), z.unknown());
