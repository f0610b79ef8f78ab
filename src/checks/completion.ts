import type { Case } from "../cases/case.js";
import { sourceOf } from "../cases/request.js";
import { countOf } from "../support/text.js";
import type { Check } from "./check.js";
import { failure, fault } from "./finding.js";
import { fold } from "./locale/fold.js";
import { localeOfSource } from "./locale/locale.js";
import { numberWordsIn } from "./locale/number-words.js";
import { numbersIn } from "./locale/numbers.js";
import { type Loop, loopsIn } from "./loop.js";

/** Servers differ by one in whether they count the last token. */
const COUNTING_SLACK = 2;
const REPEATS =
  /^[ -]?(?:\w+ )?(?:x|times|copies|repetitions|lines|rows|mal|zeilen|fois|lignes|veces|lineas|filas)\b/;

export const truncated: Check = (_testCase, answer, observation) => {
  const { finish_reason, output_tokens, prompt_tokens, max_tokens, max_tokens_chosen, reasoning } =
    observation;
  if (finish_reason !== "length") return [];
  const limit = countOf(max_tokens, "output token");

  if (output_tokens !== null && output_tokens < max_tokens - COUNTING_SLACK) {
    const filled =
      prompt_tokens === null ? "" : ` (about ${countOf(prompt_tokens + output_tokens, "token")})`;
    const cause = `The server stopped after ${output_tokens} of ${limit}, as it does when the context is full${filled}.`;
    return [
      fault("context_full", `${cause} Raise --context, or the context size in the server's own settings.`),
    ];
  }
  if (answer === "" && reasoning !== "" && !max_tokens_chosen) {
    const cause = `The model was still reasoning at the default limit of ${limit}.`;
    return [fault("reasoning_limit", `${cause} Raise --max-tokens, or use --think off.`)];
  }
  return [failure("truncated", `The answer was cut off at the limit of ${limit}.`)];
};

export const emptyAnswer: Check = (_testCase, answer, { reasoning, tool_calls }) => {
  if (answer !== "" || tool_calls.length > 0) return [];
  return [failure("empty_answer", `The model ${reasoning ? "reasoned but " : ""}gave no answer.`)];
};

export const repetition: Check = (testCase, answer, { finish_reason }) => {
  if (finish_reason === "repetition")
    return [failure("repetition", "The server cut the model off for repeating itself.")];
  const wasCutOff = finish_reason === "length" || finish_reason === "abandoned";
  const loops = [...loopsIn(answer, wasCutOff)];
  const loop = wasCutOff || loops.length === 0 ? loops[0] : unasked(loops, testCase);
  return loop ? [failure("repetition", `The answer repeats itself ${loop.times} times.`, loop.text)] : [];
};

/** The first loop that the prompt neither asks for by its count nor holds itself. */
function unasked(loops: Loop[], testCase: Case): Loop | undefined {
  const source = sourceOf(testCase).replace(/\s+/g, " ");
  const locale = localeOfSource(source, testCase.locale);
  const unglued = source.replace(/(?<=\p{L})mal\b/gu, " mal");
  const counts = [...numbersIn(unglued, locale), ...numberWordsIn(unglued, locale)].map(
    ({ text, index, readings }) => ({
      count: Number(readings[0]),
      ofRepeats: REPEATS.test(fold(unglued.slice(index + text.length, index + text.length + 30))),
    }),
  );
  return loops.find(({ whole, times }) => {
    // A small number is in many a prompt by chance. The last repeat may lack its separator.
    const isAsked = counts.some(
      ({ count, ofRepeats }) => (ofRepeats || count >= 20) && [0, 1].includes(count - times),
    );
    return !isAsked && !source.includes(whole.replace(/\s+/g, " "));
  });
}
