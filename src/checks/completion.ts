import { countOf } from "../support/text.js";
import type { Check } from "./check.js";
import { failure, fault } from "./finding.js";
import { findLoop } from "./loop.js";

/** Servers differ by one in whether they count the last token. */
const COUNTING_SLACK = 2;

export const truncated: Check = (_testCase, answer, observation) => {
  const { finish_reason, output_tokens, prompt_tokens, max_tokens, max_tokens_chosen, reasoning } =
    observation;
  if (finish_reason !== "length") return [];
  const limit = countOf(max_tokens, "output token");

  if (output_tokens !== null && output_tokens < max_tokens - COUNTING_SLACK) {
    const filled =
      prompt_tokens === null ? "" : ` (about ${countOf(prompt_tokens + output_tokens, "token")})`;
    const cause = `The server stopped after ${output_tokens} of ${limit}, as it does when the context is full${filled}.`;
    return [fault("context_full", `${cause} Raise the context size.`)];
  }
  if (answer === "" && reasoning !== "" && !max_tokens_chosen) {
    const cause = `The model was still reasoning at the default limit of ${limit}.`;
    return [fault("reasoning_limit", `${cause} Raise --max-tokens, or use --think off.`)];
  }
  return [failure("truncated", `The answer was cut off at the limit of ${limit}.`)];
};

export const emptyAnswer: Check = (_testCase, answer, { reasoning, tool_calls }) => {
  if (answer !== "" || tool_calls.length > 0) return [];
  return [
    failure(
      "empty_answer",
      reasoning ? "The model reasoned but gave no answer." : "The model gave no answer.",
    ),
  ];
};

export const repetition: Check = (_testCase, answer, { finish_reason }) => {
  if (finish_reason === "repetition")
    return [failure("repetition", "The server cut the model off for repeating itself.")];
  const loop = findLoop(answer, finish_reason === "length" || finish_reason === "abandoned");
  return loop
    ? [failure("repetition", `The answer repeats itself ${loop.times} times in a row.`, loop.text)]
    : [];
};
