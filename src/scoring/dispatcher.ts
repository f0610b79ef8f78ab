import type { Job } from "../models/likelihood/source.js";
import { isFault, ModelError } from "../models/model.js";
import type { Settings } from "../models/settings.js";
import { SetupError } from "../support/errors.js";
import { inPool } from "../support/pool.js";
import type { Cache } from "./cache.js";
import { withRetries } from "./retry.js";
import { NO_USAGE, type Outcome, type Usage } from "./scorer.js";

/** What is computed and cached as one. It can answer several of the caller's requests. */
export interface Unit<T> {
  /** Undefined for what must not be cached. */
  key: unknown;
  requests: number;
  compute(job: Job): Promise<T>;
  deliver(outcome: Outcome<T>): void;
}

export interface Dispatch {
  concurrency: number;
  signal: AbortSignal | undefined;
  /** Runs once, and only if something is not cached. */
  prepare(job: Job): Promise<unknown>;
}

const CACHE_READERS = 16;
/** A server that fails this many in a row will not do better on the next ten thousand. */
const MOST_FAILURES_IN_A_ROW = 10;

/** Runs units of work through the cache, in order and a few at a time, and counts what they cost. */
export class Dispatcher {
  readonly usage: Usage = { ...NO_USAGE };
  readonly #cache: Cache;
  readonly #settings: Settings;
  #failuresInARow = 0;

  constructor(cache: Cache, settings: Settings) {
    this.#cache = cache;
    this.#settings = settings;
  }

  async run<T>(units: readonly Unit<T>[], { concurrency, signal, prepare }: Dispatch): Promise<void> {
    const missing = new Set(units);
    await inPool(units, CACHE_READERS, async (unit) => {
      signal?.throwIfAborted();
      const value = unit.key === undefined ? undefined : await this.#cache.get<T>(unit.key);
      if (value === undefined) return;
      missing.delete(unit);
      this.usage.hits += unit.requests;
      unit.deliver({ value, cached: true });
    });
    if (missing.size === 0) return;

    const job: Job = {
      settings: this.#settings,
      signal,
      spend: (promptTokens) => {
        this.usage.requests += 1;
        this.usage.promptTokens += promptTokens;
      },
    };
    await withRetries(() => prepare(job), signal);
    let counted = performance.now();
    await inPool([...missing], concurrency, async (unit) => {
      signal?.throwIfAborted();
      const outcome = await this.#compute(unit, job);
      // Counted before delivery, so that a caller can read each outcome's cost from the totals.
      const now = performance.now();
      this.usage.computeMs += now - counted;
      counted = now;
      unit.deliver(outcome);
    });
  }

  async #compute<T>(unit: Unit<T>, job: Job): Promise<Outcome<T>> {
    this.usage.misses += unit.requests;
    try {
      const value = await withRetries(() => unit.compute(job), job.signal);
      this.#failuresInARow = 0;
      if (unit.key !== undefined) await this.#cache.put(unit.key, value);
      return { value, cached: false };
    } catch (error) {
      job.signal?.throwIfAborted();
      if (!(error instanceof ModelError) || error.fault === "unreachable") throw error;
      if (isFault(error, "busy", "broken_stream") && ++this.#failuresInARow >= MOST_FAILURES_IN_A_ROW) {
        throw new SetupError(
          `${this.#failuresInARow} requests in a row failed. ${error.message}`,
          error.remedy,
        );
      }
      return { error: [error.message, error.remedy].filter(Boolean).join(" ") };
    }
  }
}
