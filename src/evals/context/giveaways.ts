import type { Case } from "../../cases/case.js";
import { ExactNumber } from "../../support/exact-number.js";
import { isObject } from "../../support/json.js";
import { compilePattern, escapePattern } from "../../support/pattern.js";

/** The checks that name values which an answer must have, or must not. */
const VALUE_FIELDS = [
  "must_include",
  "must_not_include",
  "equals",
  "covers",
  "json_equals",
  "json_like",
  "expect_call",
  "expect_calls",
] as const;

/** Scripts with spaces between words, and digits. In others a value can touch the text around it. */
const WORD = "[\\p{Script=Latin}\\p{Script=Cyrillic}\\p{Script=Greek}\\p{N}]";

/** What filler must not hold, since it would hand the model an answer, right or wrong, or pose as a document. */
export function giveawaysOf(testCase: Case): RegExp[] {
  const turns = [testCase, ...(testCase.follow_ups ?? [])];
  const values = [
    ...turns.flatMap((turn) => VALUE_FIELDS.flatMap((field) => leavesOf(turn[field]))),
    ...turns.flatMap(({ number }) => leavesOf(isObject(number) && "value" in number ? number.value : number)),
    ...(testCase.documents ?? []).map(({ name }) => name),
  ];
  const patterns = turns.flatMap(({ must_match = [], must_not_match = [] }) => [
    ...must_match,
    ...must_not_match,
  ]);
  return [...new Set(values.map((value) => value.trim()).filter(Boolean))]
    .map(asWord)
    .concat(patterns.map(compilePattern));
}

function asWord(value: string): RegExp {
  const edge = (character: string | undefined, guard: string): string =>
    new RegExp(WORD, "u").test(character ?? "") ? guard : "";
  const body = escapePattern(value).replace(/\s+/g, "\\s+");
  return new RegExp(edge(value[0], `(?<!${WORD})`) + body + edge(value.at(-1), `(?!${WORD})`), "iu");
}

function leavesOf(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (typeof value === "number" || value instanceof ExactNumber) return spellingsOf(value);
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(leavesOf) : [];
}

/** 1250.5 is also written 1,250.5 and 1.250,5. */
function spellingsOf(value: number | ExactNumber): string[] {
  const number = Number(String(value));
  const written = ["en-US", "de-DE"].flatMap((locale) =>
    [0, 2].map((minimumFractionDigits) =>
      number.toLocaleString(locale, { minimumFractionDigits, maximumFractionDigits: 20 }),
    ),
  );
  return [String(value), ...written];
}
