import type { Control } from "../../support/progress.js";
import { ModelError } from "../model.js";
import { pause } from "../wait.js";

const MOST_WAITS = 5;
const MOST_SECONDS = 120;
const SHORTEST_WAIT_MS = 250;

/** The header holds seconds or a date. `Date.parse` alone would also read "-1" as a date, and one without a zone as local. */
export function retryAfterMs(header = ""): number | undefined {
  const date = /\d\d:\d\d:\d\d/.test(header)
    ? Date.parse(header.replace(/(?<= \d{4})$/, " GMT"))
    : Number.NaN;
  const ms = /^[\d.]+$/.test(header) ? Number(header) * 1000 : date - Date.now();
  return Number.isFinite(ms) ? Math.max(SHORTEST_WAIT_MS, ms) : undefined;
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
      await pause(waitMs, signal);
    }
  }
}
