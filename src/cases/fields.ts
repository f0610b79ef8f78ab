import { z } from "zod";
import { type AnyNumber, isNumber } from "../support/exact-number.js";
import { isObject } from "../support/json.js";
import { asCount, asMilliseconds } from "../support/quantities.js";

/** `z.number()` for a field that is compared digit by digit. Editors see a plain number. */
export const anyNumber = z
  .unknown()
  .refine(isNumber, "should be a number")
  .meta({ type: "number" }) as z.ZodType<AnyNumber>;

/** `z.json()` for a field that may hold long numbers. */
export const anyJson = z.unknown().refine(isJson, "should hold only text, numbers, true, false and null");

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

function isJson(value: unknown): boolean {
  if (Array.isArray(value)) return value.every(isJson);
  if (isObject(value))
    return Object.getPrototypeOf(value) === Object.prototype && isJson(Object.values(value));
  return value === null || typeof value === "string" || typeof value === "boolean" || isNumber(value);
}
