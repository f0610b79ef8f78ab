import { withinPatternTime } from "../support/time-limit.js";
import { strip } from "./python/text.js";
import type { OpenQuestion } from "./task.js";

/** One step from a reply towards its answer; null when there is none to find. */
export type Filter = (text: string) => string | null;

export interface ExactMatch {
  /** The filters that each metric applies, in order. */
  filters: Readonly<Record<string, readonly Filter[]>>;
  /** Applied to the prediction and the right answer alike. */
  ignore: { patterns: readonly RegExp[]; case?: boolean; punctuation?: boolean; numbers?: boolean };
}

/** The harness's `regex` filter: of the match at `index`, the first group with any text, or else all of it. */
export function regexFilter(pattern: RegExp, index = 0): Filter {
  return (text) => {
    const match = [...text.matchAll(pattern)].at(index);
    const found = match && (match.length > 1 ? match.slice(1).find(Boolean) : match[0]);
    return found === undefined ? null : strip(found);
  };
}

export function exactMatch({ filters, ignore }: ExactMatch, answers: string[]): OpenQuestion["grade"] {
  return (reply) =>
    withinPatternTime(() => {
      const accepted = answers.map((answer) => normalise(answer, ignore));
      const found = Object.entries(filters).map(([metric, steps]) => {
        const text = steps.reduce<string | null>((rest, step) => (rest === null ? null : step(rest)), reply);
        return { metric, text, right: text !== null && accepted.includes(normalise(text, ignore)) };
      });
      const correct = Object.fromEntries(found.map(({ metric, right }) => [metric, right]));
      return { prediction: found[0]?.text ?? null, correct };
    });
}

function normalise(text: string, ignore: ExactMatch["ignore"]): string {
  let rest = ignore.patterns.reduce((left, pattern) => left.replace(pattern, ""), text);
  if (ignore.case) rest = rest.toLowerCase();
  if (ignore.punctuation) rest = rest.replace(/[!-/:-@[-`{-~]/g, "");
  return ignore.numbers ? rest.replace(/\d/g, "") : rest;
}
