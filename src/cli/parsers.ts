import { InvalidArgumentError } from "commander";
import { z } from "zod";
import { asCount, asDecimal, asMilliseconds, asSeconds, asTokens, sizeText } from "../support/quantities.js";
import { validate } from "../support/schema-problems.js";

type Parser<T> = (text: string) => T;

const POSITIVE = "It should be a whole number from 1 up";
const positive = z.int(POSITIVE).min(1, POSITIVE).max(999_999_999);

export const positiveInteger = parserOf(asCount(positive));
export const tokens = parserOf(asTokens(positive));
export const milliseconds = parserOf(asMilliseconds(positive));
export const size = parserOf(sizeText);

/** A schema from `support/quantities.ts` reads the text itself. Any other gets it as a plain number. */
export function numberIn(schema: z.ZodType<number>): Parser<number> {
  return parserOf(schema.type === "pipe" ? schema : asDecimal(schema));
}

export function seconds(schema: z.ZodType<number>): Parser<number> {
  return parserOf(asSeconds(schema));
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

function parserOf<T>(schema: z.ZodType<T>): Parser<T> {
  return (text) => {
    const checked = validate(schema, text);
    if ("value" in checked) return checked.value;
    // Commander has just named the option and quoted the text.
    throw new InvalidArgumentError(
      `${checked.problems[0]?.message.replace(/^(".*" )?should/, "It should")}.`,
    );
  };
}
