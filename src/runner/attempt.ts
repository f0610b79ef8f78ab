import type { Case } from "../cases/case.js";
import { promptHash } from "../cases/hashes.js";
import { messageOf, requestOf } from "../cases/request.js";
import { applyTuning, type Tuning } from "../cases/tuning.js";
import { caseOfTurn, isConversation } from "../cases/turns.js";
import type { Checker } from "../checks/checker.js";
import type { Request } from "../models/model.js";
import { DEFAULT_SETTINGS, type Settings } from "../models/settings.js";
import { Conversation } from "./conversation.js";
import { laterTurns } from "./later-turns.js";
import { UNMEASURED } from "./measurement.js";
import type { CaseResult } from "./result.js";
import { addUp, resourcesOf, type Step } from "./steps.js";
import type { Timed } from "./timer.js";

/** What one request came to. */
export type Exchange = Timed & { retried: boolean };

export interface AttemptContext {
  /** Only what the user set. */
  settings: Partial<Settings>;
  checker: Checker;
  tuning?: Tuning;
  /** Sends one request, which may take `limitMs`. */
  send: (request: Request, limitMs: number | undefined) => Promise<Exchange>;
}

/** Puts one case to the model, with as many requests as its conversation takes, and judges what comes back. */
export async function attemptCase(
  testCase: Case,
  attempt: number,
  { settings, checker, tuning, send }: AttemptContext,
): Promise<CaseResult> {
  const sent = tuning ? applyTuning(testCase, tuning) : testCase;
  const chosenLimit = sent.settings?.max_tokens ?? settings.max_tokens;
  const outputLimit = {
    max_tokens: chosenLimit ?? DEFAULT_SETTINGS.max_tokens,
    max_tokens_chosen: chosenLimit !== undefined,
  };
  const first = requestOf(sent, { ...DEFAULT_SETTINGS, ...settings });
  const exchanges: Exchange[] = [];

  const conversation = new Conversation(testCase, checker);
  const judgement = await conversation.play(async (steps, turn) => {
    const input = [...first.input, ...laterTurns(sent, steps, turn).map(messageOf)];
    const exchange = await send({ ...first, input }, limitLeft(testCase, steps, turn));
    exchanges.push(exchange);
    return exchange.finding ?? { ...exchange.measurement, ...outputLimit };
  });

  const { steps } = conversation;
  // The time of a conversation that an error cut short would understate the whole.
  const whole = exchanges.some(({ finding }) => finding) ? undefined : addUp(steps);
  return {
    type: "result",
    id: testCase.id,
    job: testCase.job,
    attempt,
    ...judgement,
    ...(whole ?? { ...(exchanges.at(-1)?.measurement ?? UNMEASURED), ...outputLimit }),
    ...(isConversation(testCase) && { steps }),
    retried: exchanges.some(({ retried }) => retried),
    case: testCase,
    prompt_hash: promptHash(testCase),
    checks_hash: checker.hashOf(testCase),
  };
}

/** A request is abandoned at twice its limit. This is the limit that abandons it when its turn reaches twice `limit_ms`. */
function limitLeft(testCase: Case, steps: readonly Step[], turn: number): number | undefined {
  const { limit_ms } = caseOfTurn(testCase, turn);
  const spent = resourcesOf(steps.filter((step) => step.turn === turn)).elapsed_ms ?? 0;
  return limit_ms && Math.max(1, Math.ceil(limit_ms - spent / 2));
}
