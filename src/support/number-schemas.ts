import { z } from "zod";
import { type AnyNumber, isNumber } from "./exact-number.js";
import { isObject } from "./json.js";

/** `z.number()` for a field that is compared digit by digit. Editors see a plain number. */
export const anyNumber = z
  .unknown()
  .refine(isNumber, "should be a number")
  .meta({ type: "number" }) as z.ZodType<AnyNumber>;

/** `z.json()` for a field that may hold long numbers. */
export const anyJson = z.unknown().refine(isJson, "should hold only text, numbers, true, false and null");

function isJson(value: unknown): boolean {
  if (Array.isArray(value)) return value.every(isJson);
  if (isObject(value))
    return Object.getPrototypeOf(value) === Object.prototype && isJson(Object.values(value));
  return value === null || typeof value === "string" || typeof value === "boolean" || isNumber(value);
}
