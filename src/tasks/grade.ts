import type { Generation, Likelihood, Rolling } from "../scoring/scorer.js";
import { PatternTimeout } from "../support/time-limit.js";
import { listsOptions } from "./prompts.js";
import type { ItemResult } from "./result.js";
import { LETTERS, type MultipleChoice, type Question } from "./task.js";

/** What the model's answer to one item came to. */
export type Grade = Partial<
  Pick<
    ItemResult,
    "correct" | "prediction" | "logprobs" | "upper_bounds" | "output" | "words" | "bytes" | "error"
  >
>;

/** The rate of a multiple-choice task when the model writes its answer, which is not comparable with `acc`. */
export const GENERATED_METRIC = "acc_generated";

const LETTER_PATTERNS = [
  /^\W*([A-Z])(?:[.):*\]]|[ \t]*(?:\n|$))/,
  /[Aa]nswer(?: is)?\W+([A-Z]\b|[a-z](?=\W*$))/,
  /[Oo]ption(?: is)?\W+([A-Z])\b/,
];

export function labelOf(question: MultipleChoice, index: number): string | null {
  const option = question.options[index];
  if (!option) return null;
  return listsOptions(question) && option.label !== option.answer
    ? `${option.answer}. ${option.label}`
    : option.label;
}

export function gradeLikelihoods(question: Question, values: Likelihood[]): Grade {
  const logprobs = values.map(({ logprob }) => logprob);
  const bounded = values.flatMap(({ exact }, index) => (exact ? [] : index));
  const measured = { logprobs, ...(bounded.length > 0 && { upper_bounds: bounded }) };
  if (question.type !== "multiple_choice") {
    const greedy = values.every((value) => value.greedy);
    return { ...measured, correct: { acc: greedy && bounded.length > 0 ? null : greedy } };
  }
  if (bounded.length === 0 && new Set(logprobs).size === 1) {
    return { ...measured, error: "All choices have the same log-likelihood, so none was chosen." };
  }
  const perCharacter = values.map((value, index) => {
    const length = [...(question.options[index]?.answer ?? "")].length;
    return { ...value, logprob: value.logprob / length };
  });
  const best = likeliest(values);
  return {
    ...measured,
    prediction: values[best]?.exact ? labelOf(question, best) : null,
    correct: { acc: wins(values, question.gold), acc_norm: wins(perCharacter, question.gold) },
  };
}

function likeliest(values: Likelihood[]): number {
  const logprobs = values.map(({ logprob }) => logprob);
  return logprobs.indexOf(Math.max(...logprobs));
}

/** Whether the right option is the likeliest; null when that depends on a value known only as a bound. */
function wins(values: Likelihood[], gold: number): boolean | null {
  const withBoundsAtLowest = (isLowered: (index: number) => boolean): Likelihood[] =>
    values.map((value, index) =>
      !value.exact && isLowered(index) ? { ...value, logprob: -Infinity } : value,
    );
  const atWorst = likeliest(withBoundsAtLowest((index) => index === gold)) === gold;
  const atBest = likeliest(withBoundsAtLowest((index) => index !== gold)) === gold;
  return atWorst === atBest ? atBest : null;
}

export function gradePassage(question: Question, values: Rolling[]): Grade {
  const size = "words" in question && { words: question.words, bytes: question.bytes };
  return { logprobs: values.map(({ logprob }) => logprob), ...size };
}

/** A reply that is cut before its choice is wrong only under a limit that the user chose. */
export function gradeReply(question: Question, [reply]: Generation[], isLimitChosen: boolean): Grade {
  const output = reply?.text ?? "";
  const chosen = question.type === "multiple_choice" ? optionIn(output, question) : undefined;
  if (reply?.finish === "length" && (output === "" || (chosen === -1 && !isLimitChosen))) {
    return {
      output,
      error: "The output limit was used up before any answer. Try --think off or --max-tokens.",
    };
  }
  if (question.type === "multiple_choice" && chosen !== undefined) {
    return {
      output,
      prediction: labelOf(question, chosen),
      correct: { [GENERATED_METRIC]: chosen === question.gold },
    };
  }
  try {
    return { output, ...("grade" in question && question.grade(output)) };
  } catch (error) {
    if (error instanceof PatternTimeout) return { output, error: error.message };
    throw error;
  }
}

/** The position of the option that a reply names by its letter or its text, or -1. */
function optionIn(reply: string, { options }: MultipleChoice): number {
  const letter =
    LETTER_PATTERNS.map((pattern) => pattern.exec(reply)?.[1])
      .find(Boolean)
      ?.toUpperCase() ?? "";
  if (LETTERS.indexOf(letter) in options) return LETTERS.indexOf(letter);
  const bare = (text: string): string => text.trim().replace(/\.$/, "").toLowerCase();
  return options.findIndex(({ label }) => bare(label) === bare(reply));
}
