import { setTimeout as sleep } from "node:timers/promises";
import type { Case } from "../cases/case.js";
import type { Tuning } from "../cases/tuning.js";
import type { Checker } from "../checks/checker.js";
import type { ProcessChoice } from "../machine/memory/locate.js";
import { generate } from "../models/generate.js";
import { type Fault, type Model, ModelError, type Request } from "../models/model.js";
import { assertSameWeights } from "../models/replaced-weights.js";
import { DEFAULT_SETTINGS, type Settings } from "../models/settings.js";
import type { Control } from "../support/progress.js";
import { attemptCase, type Exchange } from "./attempt.js";
import { faultFinding, type Measurement, measurementOf, UNMEASURED } from "./measurement.js";
import type { CaseResult } from "./result.js";
import { loadAndWarm, type WarmModel } from "./warm.js";

const RETRY_AFTER_MS = 1000;
const FAULTS_IN_A_ROW = 5;
/** A server that reports this much more than usual for loading had dropped the model, for another client's perhaps. */
const RELOAD_MS = 750;

/** Cases that are quicker than this share one check that the weights are still the same. */
const WEIGHTS_CHECK_MS = 100;

const WORTH_A_RETRY: Fault[] = ["unreachable", "busy"];
/** These say something about the server, not about one request. */
export const SERVER_FAULTS: Fault[] = [...WORTH_A_RETRY, "broken_stream"];

/** How the prompt cache was emptied, or that it could not be. */
export const CACHE_CLEARINGS = ["reloaded", "switched_off", "not_cleared"] as const;
export type CacheClearing = (typeof CACHE_CLEARINGS)[number];

export interface RunnerOptions extends Control {
  /** Only what the user set. */
  settings: Partial<Settings>;
  process: ProcessChoice;
  checker: Checker;
}

export interface AttemptOptions {
  tuning?: Tuning;
  /** Lets a server with a cache switch reuse earlier prompts. */
  warm?: boolean;
}

type Outcome = Measurement | ModelError;

/** Turns cases into results, one request at a time. */
export class Runner {
  readonly #model: Model;
  readonly #options: RunnerOptions;
  readonly #settings: Settings;
  /** Dropped after a fault, when the server may have restarted. */
  #warm: WarmModel | undefined;
  #faultsInARow = 0;
  #weightsCheckedAt = 0;

  constructor(model: Model, options: RunnerOptions) {
    this.#model = model;
    this.#options = options;
    this.#settings = { ...DEFAULT_SETTINGS, ...options.settings };
  }

  /** Gets the model loaded and warm, with nothing of earlier prompts in its cache. Call it before each pass. */
  async startPass(): Promise<WarmModel & { cache: CacheClearing }> {
    const { coldCache, identity } = this.#model;
    let cache: CacheClearing = coldCache === "switch" ? "switched_off" : "not_cleared";
    if (coldCache === "reload") {
      this.#warm = undefined;
      if (await this.#model.unload()) cache = "reloaded";
    }
    if (!this.#warm) this.#options.onProgress?.({ type: "status", text: `Loading ${identity.name}` });
    return { ...(await this.#ready()), cache };
  }

  /** A fault becomes an `error` result. Only a server that is gone, or that fails again and again, throws. */
  attempt(
    testCase: Case,
    attempt: number,
    { tuning, warm = false }: AttemptOptions = {},
  ): Promise<CaseResult> {
    const { settings, checker, signal } = this.#options;
    return attemptCase(testCase, attempt, {
      settings,
      checker,
      tuning,
      send: (request, limitMs) => this.#send(testCase.id, { ...request, cold: !warm, signal }, limitMs),
    });
  }

  async #send(id: string, request: Request, limitMs: number | undefined): Promise<Exchange> {
    const { onProgress, signal } = this.#options;
    const first = await this.#measure(request, limitMs);
    const retried = isFault(first, WORTH_A_RETRY);
    if (retried) {
      onProgress?.({ type: "warning", text: `${id}: ${first.message} Retrying once.` });
      await sleep(RETRY_AFTER_MS, undefined, { signal });
    }
    const outcome = retried ? await this.#measure(request, limitMs) : first;
    this.#faultsInARow = isFault(outcome, SERVER_FAULTS) ? this.#faultsInARow + 1 : 0;
    if (isFault(outcome, ["unreachable"]) || this.#faultsInARow > FAULTS_IN_A_ROW) throw outcome;
    await this.#checkWeights();
    if (!(outcome instanceof ModelError)) return { measurement: outcome, retried };
    const finding = faultFinding(outcome, this.#model.server.kind, this.#warm?.loaded.context ?? null);
    return { measurement: UNMEASURED, finding, retried };
  }

  async #measure(request: Request, limitMs: number | undefined): Promise<Outcome> {
    try {
      const { meter, placement, idleLoadMs } = await this.#ready();
      const abandonAfterMs = limitMs && 2 * limitMs;
      const { value, memory } = await meter.during(() => generate(this.#model, request, abandonAfterMs));
      const processEnded = meter.unmeasurable === null && memory.peak_memory_mb === null;
      if (processEnded || value.loadMs > 3 * idleLoadMs + RELOAD_MS) {
        throw new ModelError(
          "busy",
          "The server had to load the model again.",
          "Keep other clients off it during a run.",
        );
      }
      // Some backends cannot stop at once. Warming again keeps the next case out of their queue.
      if (value.finish === "abandoned") this.#warm = undefined;
      return measurementOf(value, memory, placement);
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      if (SERVER_FAULTS.includes(error.fault)) this.#warm = undefined;
      return error;
    }
  }

  async #checkWeights(): Promise<void> {
    if (performance.now() - this.#weightsCheckedAt < WEIGHTS_CHECK_MS) return;
    await assertSameWeights(this.#model);
    this.#weightsCheckedAt = performance.now();
  }

  async #ready(): Promise<WarmModel> {
    this.#warm ??= await loadAndWarm(this.#model, this.#settings, this.#options.process, this.#options);
    return this.#warm;
  }
}

function isFault<F extends Fault>(
  outcome: Outcome,
  faults: readonly F[],
): outcome is ModelError & { fault: F } {
  return outcome instanceof ModelError && faults.some((fault) => fault === outcome.fault);
}
