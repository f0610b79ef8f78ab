import { waitingAsTold } from "../models/http/retry-after.js";
import { type Fault, isFault } from "../models/model.js";
import { pause } from "../models/wait.js";

/** The pauses between tries: long enough for a load balancer to drop a dead server, and short enough to report one promptly. */
const PAUSES_MS = [100, 500, 2000];
const TRANSIENT: readonly Fault[] = ["unreachable", "busy", "broken_stream"];

/** Scoring times nothing and changes nothing on the server, so a request is safe to send again. */
export async function withRetries<T>(attempt: () => Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  for (const ms of PAUSES_MS) {
    try {
      return await waitingAsTold(attempt, { signal });
    } catch (error) {
      if (!isFault(error, ...TRANSIENT) || error.retryAfterMs !== undefined) throw error;
    }
    await pause(ms, signal);
  }
  return attempt();
}
