import { z } from "zod";
import { asCount, sizeText, typed, yesOrNo } from "../support/quantities.js";
import { readNumeral, readSwitch } from "./cells.js";
import {
  anyJson,
  anyNumber,
  count,
  filledText,
  jsonObject,
  limitMs,
  listOf,
  severities,
  textList,
} from "./fields.js";
import { callSchema, expectedCallsSchema } from "./tools.js";

const MOST_STEPS = 100;
const STEPS_HINT = `should be from 1 to ${MOST_STEPS}, since the final answer is a step too. Leave it out for 10`;

const LOCALE_HINT =
  "should be en, de, fr or es, with a region if you like, as in de-CH. For another language, leave it out";

const locale = z
  .string({ error: LOCALE_HINT })
  .trim()
  .regex(/^([Ee][NnSs]|[Dd][Ee]|[Ff][Rr])([-_]([A-Za-z]{2}|\d{3}))?$/, LOCALE_HINT)
  .overwrite((tag) => tag.slice(0, 2).toLowerCase() + tag.slice(2).toUpperCase().replace("_", "-"));

const tolerance = anyNumber.refine((value) => Number(String(value)) >= 0, "should be 0 or more");

/** What a check reads. */
export const expected = z.object({
  must_include: textList.describe("Case-sensitive substrings"),
  must_not_include: textList,
  equals: textList.describe("The whole trimmed answer is one of these"),
  must_match: textList.describe("Regular expressions; start one with (?i) to ignore case"),
  must_not_match: textList,
  covers: listOf(textList).describe("Key points, each a wording or a list of wordings"),
  number: typed(
    readNumeral,
    z.union([anyNumber, z.strictObject({ value: anyNumber, tolerance: tolerance.optional() })], {
      error: "should be a number, or {value, tolerance}",
    }),
  ).describe("The answer's result"),
  grounded: typed(
    readSwitch,
    z.union([z.boolean(), z.strictObject({ allow: textList })], "should be true, or {allow: [...]}"),
  ).describe("Numbers, dates, URLs and e-mail addresses must come from the prompt or the documents"),
  json_schema: jsonObject,
  json_equals: anyJson.describe("Values that the answer's JSON must hold; further keys are allowed"),
  json_like: anyJson.describe("As `json_equals`, with matchers such as {$near: [42.5, 0.01]}"),
  must_cite: textList.describe("Names of the documents that hold the answer"),
  must_abstain: yesOrNo.describe("The documents do not answer the question"),
  expect_call: z.union([filledText, callSchema], 'should be a tool\'s name, {name, arguments} or "none"'),
  expect_calls: expectedCallsSchema.describe('Every call of the turn, over all its steps, or "none"'),
  max_words: count,
  max_sentences: count,
  max_lines: count,
  checks: z
    .union([jsonObject, textList.transform((names) => Object.fromEntries(names.map((name) => [name, true])))])
    .describe("Your own checks, by their name in swapgate.yaml, with their options"),
});

/** What adjusts the checks. A job's entry in swapgate.yaml can give most of these too. */
export const adjustments = z.object({
  limit_ms: limitMs.describe("Longest acceptable total time"),
  max_memory: sizeText.describe("Ceiling on resident memory, such as 20G"),
  covers_min: count.describe("How many of `covers` are enough"),
  allow_fence: yesOrNo.describe("Accepts JSON inside a code fence"),
  allow_flags: textList.describe('Flags to accept, such as "tar --zstd"'),
  severity: severities,
  locale: locale.describe("How the answer's numbers, dates, sentences and refusals are read"),
  call_order: z.enum(["any", "listed"]).describe("Whether `expect_calls` must come in the order listed"),
  other_calls: z.enum(["fail", "allow"]).describe("What a call does that `expect_calls` does not list"),
  max_steps: asCount(z.int().positive(STEPS_HINT).max(MOST_STEPS, STEPS_HINT)).describe(
    "Most replies in one turn; 10 by default",
  ),
});

export const EXPECTATION_FIELDS = expected.keyof().options;

/** The adjustments that a case may have only beside one of these checks. */
export const CHECKS_ADJUSTED = {
  call_order: ["expect_calls"],
  other_calls: ["expect_calls"],
  allow_fence: ["json_schema", "json_equals", "json_like", "response_format"],
};
