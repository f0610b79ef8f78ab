import { setTimeout as sleep } from "node:timers/promises";
import type { Control } from "../../support/progress.js";
import { ModelError } from "../model.js";

const MOST_WAITS = 5;
const MOST_SECONDS = 120;
const SHORTEST_WAIT_MS = 250;

/** The header holds seconds or a date. */
export function retryAfterMs(header: string | undefined): number | undefined {
  if (header === undefined) return undefined;
  const ms = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(SHORTEST_WAIT_MS, ms);
}

/** Tries again for as long as a busy server says when to, within a bound. */
export async function waitingAsTold<T>(
  work: () => Promise<T>,
  { signal, onProgress }: Control,
  mostSeconds = MOST_SECONDS,
): Promise<T> {
  let leftMs = Math.min(mostSeconds, MOST_SECONDS) * 1000;
  for (let waits = 0; ; waits += 1) {
    try {
      return await work();
    } catch (error) {
      const waitMs = error instanceof ModelError ? error.retryAfterMs : undefined;
      if (waitMs === undefined || waitMs > leftMs || waits === MOST_WAITS) throw error;
      leftMs -= waitMs;
      onProgress?.({
        type: "warning",
        text: `The server is busy. Waiting ${Math.ceil(waitMs / 1000)} s, as it asks.`,
      });
      await sleep(waitMs, undefined, { signal }).catch(() => signal?.throwIfAborted());
    }
  }
}
