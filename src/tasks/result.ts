import { z } from "zod";
import { METHODS, type Measured, type Method, type Outcome } from "../scoring/scorer.js";
import { sha256 } from "../support/hash.js";
import type { Item } from "./dataset.js";
import { type Grade, labelOf } from "./grade.js";
import type { Question } from "./task.js";

/** What became of one item. It is written to the record as it stands. */
export const itemResultSchema = z.object({
  id: z.string(),
  task: z.string(),
  subject: z.string().nullable(),
  /** By the task's first rate. A document has no right answer, so it is only `measured`. */
  status: z.enum(["pass", "fail", "undecided", "measured", "error"]),
  scoring: z.enum(METHODS),
  /** For each rate, null where bounds cannot decide it. Empty after an error. */
  correct: z.record(z.string(), z.boolean().nullable()),
  question: z.string(),
  expected: z.string().nullable(),
  prediction: z.string().nullable(),
  /** One for each option. Those listed in `upper_bounds`, by position, are no more than that. */
  logprobs: z.array(z.number()).optional(),
  upper_bounds: z.array(z.int()).optional(),
  output: z.string().optional(),
  words: z.int().optional(),
  bytes: z.int().optional(),
  error: z.string().optional(),
  truncated: z.boolean(),
  cached: z.boolean(),
  /** Of the item's longest input. */
  prompt_tokens: z.int().nullable(),
  /** Of the question and its answer, however they were put. */
  item_hash: z.string(),
});

export type ItemResult = z.infer<typeof itemResultSchema>;

/** How a task is measured under a scorer's method. */
export interface Measure {
  task: string;
  scoring: Method;
  metrics: readonly string[];
}

const EXCERPT_CHARACTERS = 200;

export function resultOf<Value extends Measured>(
  { id, subject, question }: Item,
  { task, scoring, metrics }: Measure,
  outcomes: Outcome<Value>[],
  grade: (question: Question, values: Value[]) => Grade,
): ItemResult {
  const values = outcomes.flatMap((outcome) => ("value" in outcome ? [outcome.value] : []));
  const failure = outcomes.find((outcome) => "error" in outcome);
  const { correct = {}, prediction = null, ...details }: Grade = failure ?? grade(question, values);
  const rates = metrics
    .filter((metric) => metric in correct)
    .map((metric) => [metric, correct[metric] ?? null] as const);
  const tokens = values.flatMap(({ promptTokens }) => promptTokens ?? []);
  return {
    id,
    task,
    subject,
    status: details.error === undefined ? statusOf(rates[0]?.[1]) : "error",
    scoring,
    correct: Object.fromEntries(rates),
    ...describe(question),
    prediction,
    ...details,
    truncated: values.some(({ truncated }) => truncated),
    cached: outcomes.every((outcome) => "cached" in outcome && outcome.cached),
    prompt_tokens: tokens.length > 0 ? Math.max(...tokens) : null,
    item_hash: itemHash(question),
  };
}

export function itemHash(question: Question): string {
  const content =
    "options" in question
      ? [question.stem, question.options.map(({ label }) => label), question.gold]
      : [question.text, describe(question).expected];
  return sha256(JSON.stringify(content)).slice(0, 16);
}

function statusOf(correct: boolean | null | undefined): ItemResult["status"] {
  if (correct === undefined) return "measured";
  if (correct === null) return "undecided";
  return correct ? "pass" : "fail";
}

function describe(question: Question): Pick<ItemResult, "question" | "expected"> {
  switch (question.type) {
    case "multiple_choice":
      return { question: question.stem, expected: labelOf(question, question.gold) };
    case "loglikelihood":
      return { question: question.text, expected: question.answer };
    case "generate_until":
      return { question: question.text, expected: question.answers.join(" | ") };
    case "loglikelihood_rolling":
      return { question: question.text.slice(0, EXCERPT_CHARACTERS), expected: null };
  }
}
