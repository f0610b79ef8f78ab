import { randomUUID } from "node:crypto";
import type { Case } from "../cases/case.js";
import type { Tuning } from "../cases/tuning.js";
import type { Checker } from "../checks/checker.js";
import { CHECK_THE_LOG } from "../models/http/faults.js";
import { waitingAsTold } from "../models/http/retry-after.js";
import { type Fault, isFault, type Model, ModelError, orFault, type Request } from "../models/model.js";
import { assertSameWeights } from "../models/replaced-weights.js";
import { DEFAULT_SETTINGS, type Settings } from "../models/settings.js";
import { pause } from "../models/wait.js";
import { attemptCase, type Exchange } from "./attempt.js";
import { faultFinding, UNMEASURED } from "./measurement.js";
import type { CacheClearing } from "./prompt-cache.js";
import type { CaseResult } from "./result.js";
import { RequestTimer, type Timed, type TimerOptions, type Timing } from "./timer.js";
import type { WarmModel } from "./warm.js";

const RETRY_AFTER_MS = 1000;
const FAULTS_IN_A_ROW = 5;

/** Cases that are quicker than this share one check that the weights are still the same. */
const WEIGHTS_CHECK_MS = 100;

const WORTH_A_RETRY: Fault[] = ["unreachable", "busy"];
/** These say something about the server, not about one request. */
export const SERVER_FAULTS: Fault[] = [...WORTH_A_RETRY, "broken_stream"];

export interface RunnerOptions extends TimerOptions {
  /** Only what the user set. */
  settings: Partial<Settings>;
  checker: Checker;
}

export interface AttemptOptions {
  tuning?: Tuning;
  /** Leaves the prompt cache as the request before left it. */
  warm?: boolean;
}

type Outcome = Timed | ModelError;

/** Turns cases into results, and decides which faults are worth another try. */
export class Runner {
  readonly #model: Model;
  readonly #options: RunnerOptions;
  readonly #timer: RequestTimer;
  #context: number | null = null;
  #faultsInARow = 0;
  /** The server has left even a greeting unanswered, so no further case waits for it. */
  #silence: ModelError | undefined;
  #weightsCheckedAt = 0;

  constructor(model: Model, options: RunnerOptions) {
    this.#model = model;
    this.#options = options;
    this.#timer = new RequestTimer(model, { ...DEFAULT_SETTINGS, ...options.settings }, options);
  }

  /** Gets the model loaded and warm, with nothing of earlier prompts in its cache. Call it before each pass. */
  async startPass(): Promise<WarmModel & { cache: CacheClearing }> {
    const cache = await this.#timer.startPass();
    if (!this.#timer.isWarm)
      this.#options.onProgress?.({ type: "status", text: `Loading ${this.#model.identity.name}` });
    const warm = await waitingAsTold(() => this.#timer.ready(), this.#options);
    this.#context = warm.loaded.context;
    return { ...warm, cache };
  }

  /** A fault becomes an `error` result. Only a server that is gone, or that fails again and again, throws. */
  attempt(
    testCase: Case,
    attempt: number,
    { tuning, warm = false }: AttemptOptions = {},
  ): Promise<CaseResult> {
    const { settings, checker, signal, promptCache, testsServer } = this.#options;
    const conversation = warm || promptCache === "warm" ? undefined : randomUUID();
    let sent = 0;
    const send = (request: Request, limitMs: number | undefined): Promise<Exchange> => {
      const isFirst = sent++ === 0 && !warm;
      const cache = { cold: isFirst && conversation !== undefined, conversation };
      const settings = testsServer ? request.settings : seededFor(attempt, request.settings);
      return this.#send(testCase.id, { ...request, ...cache, settings, signal }, { limitMs, isFirst });
    };
    return attemptCase(testCase, attempt, { settings, checker, tuning, send });
  }

  async #send(id: string, request: Request, timing: Timing): Promise<Exchange> {
    if (this.#silence) throw this.#silence;
    const { onProgress, signal } = this.#options;
    let tries = 0;
    const measure = (): Promise<Timed> => {
      tries += 1;
      return this.#timer.measure(request, timing).catch((error: unknown) => {
        if (isFault(error, ...SERVER_FAULTS)) this.#timer.requireWarmUp();
        throw error;
      });
    };
    let outcome = await orFault(waitingAsTold(measure, this.#options));
    if (isFault(outcome, ...WORTH_A_RETRY) && outcome.retryAfterMs === undefined) {
      onProgress?.({ type: "warning", text: `${id}: ${outcome.message} Retrying once.` });
      await pause(RETRY_AFTER_MS, signal);
      outcome = await orFault(waitingAsTold(measure, this.#options));
    }
    if (isFault(outcome, "unreachable")) throw outcome;
    if (broughtNothing(outcome)) outcome = (await this.#silenceOfServer()) ?? outcome;
    this.#faultsInARow = isFault(outcome, ...SERVER_FAULTS) ? this.#faultsInARow + 1 : 0;
    if (this.#faultsInARow > FAULTS_IN_A_ROW) throw outcome;
    await this.#checkWeights();
    const retried = tries > 1;
    if (!(outcome instanceof ModelError)) return { ...outcome, retried };
    return {
      measurement: UNMEASURED,
      finding: faultFinding(outcome, this.#model, this.#context, request.settings.context),
      retried,
    };
  }

  /** A timeout without one token is the model's only if the server still answers a tiny prompt. */
  async #silenceOfServer(): Promise<ModelError | undefined> {
    const warm = await orFault(waitingAsTold(() => this.#timer.ready(), this.#options));
    if (!(warm instanceof ModelError) && warm.reasons !== null) return undefined;
    const cause = "Nothing came within the time limit, and a tiny prompt then went unanswered too.";
    if (!(warm instanceof ModelError)) return new ModelError("broken_stream", cause, CHECK_THE_LOG);
    const error = new ModelError(warm.fault, `${cause} ${warm.message}`, warm.remedy);
    if (warm.fault === "unreachable") this.#silence = error;
    return error;
  }

  async #checkWeights(): Promise<void> {
    if (performance.now() - this.#weightsCheckedAt < WEIGHTS_CHECK_MS) return;
    await assertSameWeights(this.#model);
    this.#weightsCheckedAt = performance.now();
  }
}

/** With one seed, every attempt would draw the same sample, and no case could show itself flaky. */
function seededFor(attempt: number, settings: Settings): Settings {
  return settings.temperature > 0 ? { ...settings, seed: settings.seed + attempt - 1 } : settings;
}

function broughtNothing(outcome: Outcome): boolean {
  if (outcome instanceof ModelError) return false;
  return outcome.measurement.finish_reason === "abandoned" && outcome.measurement.ttft_ms === null;
}
