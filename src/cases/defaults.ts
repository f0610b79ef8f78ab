import { isObject, type JsonObject } from "../support/json.js";
import { writtenCaseSchema } from "./case.js";
import { CHECKS_ADJUSTED } from "./check-fields.js";

/** What the cases of one file share. */
export const defaultsSchema = writtenCaseSchema.omit({ id: true }).partial();

/** Two ways to give one thing. A case's own replaces either. */
const ALTERNATIVES = [
  ["system", "system_file"],
  ["prompt", "prompt_file"],
  ["expect_call", "expect_calls"],
];

/** A default that adjusts another field applies only to the cases that have that field. */
const ADJUSTS: Record<string, string[]> = {
  documents_layout: ["documents"],
  cite_by: ["documents"],
  max_steps: ["tools"],
  ...CHECKS_ADJUSTED,
};

/** The defaults that a case takes. A field that it sets to null is not among them. */
export function inheritedBy(own: JsonObject, defaults: JsonObject): JsonObject {
  const first: unknown = Array.isArray(own.messages) ? own.messages[0] : undefined;
  const set = [...Object.keys(own), ...(isObject(first) && first.role === "system" ? ["system"] : [])];
  const replaced = [...set, ...ALTERNATIVES.filter((ways) => ways.some((way) => set.includes(way))).flat()];
  const offered = Object.entries(defaults).filter(([field]) => !replaced.includes(field));
  const turns = [{ ...Object.fromEntries(offered), ...own }].flatMap((whole) =>
    [whole, whole.follow_ups].flat(),
  );
  const has = (field: string): boolean => turns.some((turn) => isObject(turn) && turn[field] != null);
  return Object.fromEntries(
    offered.filter(([field]) => !Object.hasOwn(ADJUSTS, field) || ADJUSTS[field]?.some(has)),
  );
}
