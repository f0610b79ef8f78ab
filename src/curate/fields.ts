import { adjustments, CHECKS_ADJUSTED, EXPECTATION_FIELDS } from "../cases/check-fields.js";
import { defined } from "../support/collections.js";
import { type JsonObject, objectOf } from "../support/json.js";

/** One check as the page lists it: a whole field, or one item of a list whose items must all hold. */
export interface CheckItem {
  field: string;
  index?: number;
  value: unknown;
}

const CHECK_FIELDS: readonly string[] = [...EXPECTATION_FIELDS, ...adjustments.keyof().options, "cite_by"];

const ALL_MUST_HOLD = [
  "must_include",
  "must_not_include",
  "must_match",
  "must_not_match",
  "covers",
  "must_cite",
];

/** Settings that are refused once none of their checks is left. */
const DEPENDS_ON = { ...CHECKS_ADJUSTED, covers_min: ["covers"] };

/** In a case, one item stands for a list of one. */
export function asList(value: unknown): unknown[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? value : [value];
}

export function checksIn(fields: JsonObject): CheckItem[] {
  return Object.entries(fields).flatMap(([field, value]): CheckItem[] => {
    if (!CHECK_FIELDS.includes(field) || value === null) return [];
    if (!ALL_MUST_HOLD.includes(field)) return [{ field, value }];
    return asList(value).map((item, index) => ({ field, index, value: item }));
  });
}

/** `fields` with these set, and without those that are undefined here. */
export function withChanges(fields: JsonObject, changes: JsonObject): JsonObject {
  const changed = { ...fields, ...changes };
  for (const [setting, checks] of Object.entries(DEPENDS_ON)) {
    if (checks.some((check) => check in changes) && checks.every((check) => changed[check] === undefined))
      changed[setting] = undefined;
  }
  return defined(changed);
}

/** The list without the items at these places, or undefined if none is left. */
export function without(list: unknown, indexes: readonly number[]): unknown[] | undefined {
  const kept = asList(list).filter((_, index) => !indexes.includes(index));
  return kept.length > 0 ? kept : undefined;
}

/** The fields that hold a turn's checks and samples: the case's own for turn 1, and then each follow-up's. */
export function fieldsOfTurn(fields: JsonObject, turn: number): JsonObject {
  return turn === 1 ? fields : objectOf(asList(fields.follow_ups)[turn - 2]);
}

export function withTurnChanges(fields: JsonObject, turn: number, changes: JsonObject): JsonObject {
  const changed = withChanges(fieldsOfTurn(fields, turn), changes);
  if (turn === 1) return changed;
  const { follow_ups } = fields;
  return { ...fields, follow_ups: Array.isArray(follow_ups) ? follow_ups.with(turn - 2, changed) : changed };
}
