import type { Case } from "../cases/case.js";
import { promptHash } from "../cases/hashes.js";
import { requestOf } from "../cases/request.js";
import { applyTuning, type Tuning } from "../cases/tuning.js";
import { type Checker, judgementOf } from "../checks/checker.js";
import type { Finding } from "../checks/finding.js";
import type { Request } from "../models/model.js";
import { DEFAULT_SETTINGS, type Settings } from "../models/settings.js";
import type { Measurement } from "./measurement.js";
import type { CaseResult } from "./result.js";

/** What one request came to. */
export interface Exchange {
  measurement: Measurement;
  /** Why there is no reply to judge. */
  finding?: Finding;
  retried: boolean;
}

export interface AttemptContext {
  /** Only what the user set. */
  settings: Partial<Settings>;
  checker: Checker;
  tuning?: Tuning;
  /** Sends one request, which may take `limitMs`. */
  send: (request: Request, limitMs: number | undefined) => Promise<Exchange>;
}

/** Puts one case to the model, and judges what comes back. */
export async function attemptCase(
  testCase: Case,
  attempt: number,
  { settings, checker, tuning, send }: AttemptContext,
): Promise<CaseResult> {
  const sent = tuning ? applyTuning(testCase, tuning) : testCase;
  const chosenLimit = sent.settings?.max_tokens ?? settings.max_tokens;
  const request = requestOf(sent, { ...DEFAULT_SETTINGS, ...settings });
  const { measurement, finding, retried } = await send(request, sent.limit_ms);
  const observation = {
    ...measurement,
    max_tokens: chosenLimit ?? DEFAULT_SETTINGS.max_tokens,
    max_tokens_chosen: chosenLimit !== undefined,
  };
  return {
    type: "result",
    id: testCase.id,
    job: testCase.job,
    attempt,
    ...(finding ? judgementOf([finding]) : await checker.judge(testCase, observation)),
    ...observation,
    retried,
    case: testCase,
    prompt_hash: promptHash(testCase),
    checks_hash: checker.hashOf(testCase),
  };
}
