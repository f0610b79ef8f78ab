import type { Case } from "../../cases/case.js";
import { promptHash } from "../../cases/hashes.js";
import { messagesOf, optionsOf } from "../../cases/request.js";
import { applyTuning, doubtsAboutTuning, type Tuning } from "../../cases/tuning.js";
import { DEFAULT_SETTINGS } from "../../models/settings.js";
import { answerText } from "../../report/turns.js";
import type { CaseResult } from "../../runner/result.js";
import { Runner, type RunnerOptions } from "../../runner/runner.js";
import { settingWarnings } from "../../runner/warm.js";
import { InputError } from "../../support/errors.js";
import { sha256OfJson } from "../../support/hash.js";
import { stringifyJson } from "../../support/json.js";
import type { Answer } from "./record.js";
import type { Experiment } from "./run.js";
import { refuseIdentical, type Variant } from "./variants.js";

/** Checks everything that does not need the model. */
export function planOnCases(
  cases: readonly Case[],
  variants: readonly Variant<Tuning>[],
  options: RunnerOptions,
): Experiment {
  const settings = { ...DEFAULT_SETTINGS, ...options.settings };
  const identified = variants.map((variant) => ({
    ...variant,
    hash: sha256OfJson(
      cases
        .map((each) => applyTuning(each, variant.changes))
        .map((sent) => ({ input: messagesOf(sent), ...optionsOf(sent, settings) })),
    ),
  }));
  refuseIdentical(identified, "Change or remove it.");
  for (const variant of variants) refuseLeaks(variant, cases);
  for (const text of variants.flatMap(({ name, changes }) => doubtsAboutTuning(changes, `Variant "${name}"`)))
    options.onProgress?.({ type: "warning", text });
  const items_hash = sha256OfJson(
    cases.map((each) => [each.id, promptHash(each), options.checker.hashOf(each)]),
  );

  return async (model) => {
    const runner = new Runner(model, options);
    const start = await runner.startPass();
    for (const text of settingWarnings(model, options.settings, start))
      options.onProgress?.({ type: "warning", text });
    let isCold = true;
    return {
      design: { on: "cases", items: cases.length, items_hash, variants: identified },
      settings: start.settings,
      items: cases.map(({ id }) => id),
      ask: async (variant, wanted, onAnswer) => {
        // One variant's prompts, left in the server's cache, would make the next look faster.
        if (!isCold) await runner.startPass();
        isCold = false;
        const tuning = variants.find(({ name }) => name === variant)?.changes;
        for (const each of cases.filter(({ id }) => wanted.has(id)))
          onAnswer(answerOf(await runner.attempt(each, 1, { tuning })));
      },
    };
  };
}

function refuseLeaks({ name, changes }: Variant<Tuning>, cases: readonly Case[]): void {
  const shown = new Set(changes.examples?.map(({ prompt }) => prompt.trim()));
  const leaked = cases.find((each) => shown.has(questionOf(each).trim()));
  if (!leaked) return;
  throw new InputError(
    `Variant "${name}" has the case "${leaked.id}" among its examples, which gives away the answer.`,
    "Write examples that are not cases.",
  );
}

function questionOf(testCase: Case): string {
  return messagesOf({ ...testCase, documents: [] }).findLast(({ role }) => role === "user")?.content ?? "";
}

function answerOf(result: CaseResult): Answer {
  const { id, job, status, output, tool_calls, failures, findings, prompt_tokens, elapsed_ms, steps } =
    result;
  const calls = tool_calls.map(({ name, arguments: given }) => ({ name, arguments: given }));
  return {
    item: id,
    subject: job,
    status,
    question: questionOf(result.case),
    expected: result.case.equals?.join(" | ") ?? null,
    prediction: steps ? answerText(result) : calls.length > 0 ? stringifyJson(calls) : output,
    failures,
    error: status === "error" ? findings.map(({ explanation }) => explanation).join(" ") : undefined,
    error_codes: status === "error" ? findings.map(({ code }) => code) : undefined,
    truncated: false,
    prompt_tokens,
    cost: elapsed_ms === null ? null : { requests: steps?.length ?? 1, ms: elapsed_ms },
  };
}
