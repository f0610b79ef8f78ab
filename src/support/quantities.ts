import { z } from "zod";
import { excerpt } from "./text.js";

/*
 * How a yes, a number, a time and a size are read from text. Flags, variables, cells, YAML and JSON all use these
 * schemas, so that a value means the same wherever it is typed.
 */

/** The value that a text stands for, or why it is unclear. */
export type Reading<T = unknown> = { value: T } | { problem: string };

/** With the words that a German, French or Spanish spreadsheet writes for TRUE and FALSE. */
const YES = /^(true|yes|y|on|1|x|wahr|vrai|verdadero)$/i;
const NO = /^(false|no|n|off|0|falsch|faux|falso)$/i;

/** 1,500 and 1.500 each mean two things, depending on the country. */
const AMBIGUOUS = /^[-+−]?[1-9]\d{0,2}[.,]\d{3}$/;
const WHOLE = /^(\d+|[1-9]\d{0,2}(?:[,'’_\s]\d{3})+)(?:[.,]00?)?$/;

const TIME_UNITS: Units = [
  [/^(ms|msecs?|milliseconds?)$/i, 1],
  [/^(s|secs?|seconds?)$/i, 1000],
  [/^(m|mins?|minutes?)$/i, 60_000],
  [/^(h|hrs?|hours?)$/i, 3_600_000],
];
const SIZE_UNITS: Units = [
  [/^m(i?b)?$/i, 1],
  [/^g(i?b)?$/i, 1024],
  [/^t(i?b)?$/i, 1024 * 1024],
];
const QUOTED_CHARACTERS = 40;
const SIZE_HINT = "should be a size with its unit, such as 20G or 512M";

type Units = [name: RegExp, factor: number][];

/** Lets `schema` take its value as text too. */
export function typed<T>(read: (text: string) => Reading, schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value, context) => {
    if (typeof value !== "string") return value;
    const reading = read(value);
    if ("value" in reading) return reading.value;
    context.addIssue(reading.problem);
    return z.NEVER;
  }, schema);
}

export function readYesOrNo(text: string): Reading<boolean> {
  const word = text.trim();
  if (YES.test(word) || NO.test(word)) return { value: YES.test(word) };
  return { problem: `"${excerpt(text, QUOTED_CHARACTERS)}" should be true or false` };
}

export const yesOrNo: z.ZodType<boolean> = z.preprocess(
  (value) => (value === 0 || value === 1 ? value === 1 : value),
  typed(readYesOrNo, z.boolean("should be true or false")),
);

export const asDecimal = reader(decimalIn, "a number, such as 0.5");

/** A count has no fraction, so "12,000" and "12 000" are clear. "12.000" is not. */
export const asCount = reader(plainIn, "a whole number in plain digits, such as 12000");

/** For a context, 8k is 8,192. */
export const asTokens = reader(
  (text) => plainIn(text) ?? amountIn(text, [[/^k$/i, 1024]]),
  "a whole number of tokens, such as 8192 or 8k",
);

export const asShare = reader(
  (text) => decimalIn(text) ?? amountIn(text, [[/^%$/, 0.01]]),
  "a share, such as 0.8 or 80%",
);

/** A bare number is milliseconds. */
export const asMilliseconds = reader(
  (text) => plainIn(text) ?? amountIn(text, TIME_UNITS),
  "a whole number of milliseconds, such as 12000, or a time such as 2s",
);

/** A bare number is seconds. */
export const asSeconds = reader(
  (text) => decimalIn(text) ?? secondsOf(amountIn(text, TIME_UNITS)),
  "seconds, or a time such as 90s or 5m",
);

/** "20G", "1.5 GiB" or "512mb" in megabytes (of 1,024 kB, as `free` counts); null if it is no size. */
export function parseSize(text: string): number | null {
  return amountIn(text.trim(), SIZE_UNITS) || null;
}

/** A size stays as it was typed, for reports to show. */
export const sizeText = z.string({ error: SIZE_HINT }).refine((text) => parseSize(text) !== null, SIZE_HINT);

function reader(
  numberIn: (text: string) => number | undefined,
  wanted: string,
): (schema: z.ZodType<number>) => z.ZodType<number> {
  return (schema) =>
    typed((text) => {
      const value = numberIn(text.trim());
      return value === undefined
        ? { problem: `"${excerpt(text, QUOTED_CHARACTERS)}" should be ${wanted}` }
        : { value };
    }, schema);
}

/** Whether `mark` could as well group this number's thousands as start its fraction. */
export function mayGroupThousands(text: string, mark: "." | ","): boolean {
  return text.includes(mark) && AMBIGUOUS.test(text);
}

/** A point is a decimal point. So is a comma, unless it could group thousands. */
function decimalIn(text: string): number | undefined {
  if (text === "" || mayGroupThousands(text, ",")) return undefined;
  const value = Number(text.replace(",", ".").replace("−", "-"));
  return Number.isFinite(value) ? value : undefined;
}

function clearDecimalIn(text: string): number | undefined {
  return AMBIGUOUS.test(text) ? undefined : decimalIn(text);
}

/** A number without a unit, where a whole one is expected. The schema refuses a fraction. */
function plainIn(text: string): number | undefined {
  return countIn(text) ?? clearDecimalIn(text);
}

function countIn(text: string): number | undefined {
  const digits = WHOLE.exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits.replace(/\D/g, ""));
}

/** A number followed by one of these units, times that unit's factor. */
function amountIn(text: string, units: Units): number | undefined {
  const [, digits = "", unit = ""] = /^([\d.,'’_\s]{1,24})([a-z%]+)$/i.exec(text) ?? [];
  const [, factor] = units.find(([name]) => name.test(unit)) ?? [];
  // Nobody means a fraction of the smallest unit of time, so "1,500 ms" is clear.
  const isWhole = !AMBIGUOUS.test(digits.trim()) || (units === TIME_UNITS && factor === 1);
  const amount = (isWhole ? countIn(digits.trim()) : undefined) ?? clearDecimalIn(digits.trim());
  // Twelve digits hide the rounding error that makes 1.1 s more than 1,100 ms.
  return amount === undefined || !factor ? undefined : Number((amount * factor).toPrecision(12));
}

function secondsOf(milliseconds: number | undefined): number | undefined {
  return milliseconds && milliseconds / 1000;
}
