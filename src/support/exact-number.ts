import { createRequire } from "node:module";
import type { Decimal } from "decimal.js";

/**
 * A number that a double would turn into another, such as an id of 19 digits. Every other number stays a
 * plain `number`, so each value has one form and the two kinds are never equal.
 */
export class ExactNumber {
  /** In one spelling for each value, valid as JSON and as YAML. */
  readonly digits: string;

  constructor(digits: string) {
    this.digits = digits;
  }

  toString(): string {
    return this.digits;
  }

  /** `JSON.stringify` can keep the digits only as text. `stringifyJson` writes them as a number. */
  toJSON(): string {
    return this.digits;
  }
}

export type AnyNumber = number | ExactNumber;

/** Whether a reader keeps every digit, or gives the nearest double as `JSON.parse` does. */
export type Numbers = "exact" | "rounded";

/** Sums and remainders keep this many digits. Comparisons keep all. */
const PRECISION = 1000;

const require = createRequire(import.meta.url);
let Precise: typeof Decimal | undefined;

/** Few runs meet a long number, so the library waits until one does. */
function decimal(value: AnyNumber | string): Decimal {
  Precise ??= (require("decimal.js") as typeof Decimal).clone({ precision: PRECISION, toExpPos: PRECISION });
  return new Precise(String(value));
}

export function isNumber(value: unknown): value is AnyNumber {
  return value instanceof ExactNumber || Number.isFinite(value);
}

/** `written` is a number as JSON or YAML spells it. */
export function readNumber(written: string): AnyNumber {
  const rounded = Number(written);
  if (String(rounded) === written || /^[-+]?[\d.]{1,15}$/.test(written)) return rounded;
  const exact = decimal(written);
  return exact.eq(rounded) ? rounded : new ExactNumber(exact.toString());
}

/** Negative, zero or positive, as for sorting. */
export function compareNumbers(a: AnyNumber, b: AnyNumber): number {
  return typeof a === "number" && typeof b === "number" ? a - b : decimal(a).cmp(decimal(b));
}

/** In decimal arithmetic, so that 42.51 is within 0.01 of 42.5. */
export function isWithin(actual: AnyNumber, value: AnyNumber, tolerance: AnyNumber): boolean {
  if (tolerance === 0) return compareNumbers(actual, value) === 0;
  return decimal(actual).minus(decimal(value)).abs().lte(decimal(tolerance));
}

export function distanceBetween(a: AnyNumber, b: AnyNumber): AnyNumber {
  return readNumber(decimal(a).minus(decimal(b)).abs().toString());
}

export function isWhole(value: AnyNumber): boolean {
  return decimal(value).isInteger();
}

export function isMultiple(value: AnyNumber, factor: AnyNumber): boolean {
  const quotient = decimal(value).div(decimal(factor));
  return quotient.isInteger() && quotient.times(decimal(factor)).eq(decimal(value));
}
