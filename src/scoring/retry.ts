import { setTimeout as sleep } from "node:timers/promises";
import { waitingAsTold } from "../models/http/retry-after.js";
import { type Fault, ModelError } from "../models/model.js";

/** Long enough for a load balancer to drop a dead server, and short enough to report one promptly. */
const PAUSES_MS = [100, 500, 2000];
const PASSING: readonly Fault[] = ["unreachable", "busy", "broken_stream"];

/** Scoring times nothing and changes nothing on the server, so a request is safe to send again. */
export async function withRetries<T>(attempt: () => Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  for (const pause of PAUSES_MS) {
    try {
      return await waitingAsTold(attempt, { signal });
    } catch (error) {
      if (!(error instanceof ModelError && PASSING.includes(error.fault))) throw error;
      if (error.retryAfterMs !== undefined) throw error;
    }
    await sleep(pause, undefined, { signal }).catch(() => signal?.throwIfAborted());
  }
  return attempt();
}
