import { monitorEventLoopDelay } from "node:perf_hooks";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { type Generation, generate } from "../../models/generate.js";
import { type Model, ModelError, type Request } from "../../models/model.js";
import { highest, rounded } from "../../stats/percentile.js";
import type { CellEnd, LoadResult } from "./record.js";

const LAG_RESOLUTION_MS = 5;

export interface Traffic {
  count: number;
  /** The most requests in flight at once. */
  clients: number;
  /** When each request is due. Without them, a client sends again as soon as it has its reply. */
  arrivalsMs?: readonly number[];
  signal: AbortSignal;
}

/** When a request was due in its cell, and how long after that it was sent. */
export type Departure = Pick<LoadResult, "start_ms" | "sent_ms">;

export type RequestTiming = Omit<
  LoadResult,
  "type" | "id" | "attempt" | "cell" | "case_id" | "within_limits"
>;

/** Calls `send` once for each request. Nothing is retried. */
export async function drive(
  { count, clients, arrivalsMs, signal }: Traffic,
  send: (index: number, departure: Departure) => Promise<void>,
): Promise<void> {
  const origin = performance.now();
  const now = (): number => performance.now() - origin;
  let taken = 0;

  async function client(): Promise<void> {
    while (taken < count) {
      const index = taken++;
      const dueMs = arrivalsMs?.[index] ?? now();
      while (now() < dueMs) await sleep(Math.ceil(dueMs - now()), undefined, { signal });
      await send(index, { start_ms: dueMs, sent_ms: now() - dueMs });
    }
  }

  // One client a turn, or the first request's time would include the work of starting all the others.
  let turn = Promise.resolve();
  await Promise.all(
    Array.from({ length: Math.min(clients, count) }, () => {
      turn = turn.then(() => nextTurn());
      return turn.then(client);
    }),
  );
}

/** Sends one request. A refusal or a timeout is a result like any other. */
export async function timeRequest(
  model: Model,
  request: Request,
  timeoutMs: number,
  { start_ms, sent_ms }: Departure,
): Promise<RequestTiming> {
  const sentAt = performance.now();
  const outcome = await generate(model, request, { abandonAfterMs: timeoutMs, stops: "server" }).catch(
    (error: unknown) => {
      if (error instanceof ModelError) return error;
      throw error;
    },
  );
  const reply = outcome instanceof ModelError ? undefined : outcome;
  const sinceDue = (ms: number | undefined): number | null =>
    ms === undefined ? null : rounded(sent_ms + ms);
  const arrivals = reply?.arrivalsMs ?? [];
  const speed = reply?.tokensPerSecond ?? null;
  return {
    ...statusOf(outcome, timeoutMs),
    start_ms: rounded(start_ms),
    sent_ms: rounded(sent_ms),
    ttft_ms: sinceDue(arrivals[0]),
    last_token_ms: sinceDue(arrivals.at(-1)),
    elapsed_ms: rounded(sent_ms + (reply?.elapsedMs ?? performance.now() - sentAt)),
    inter_token_ms: speed === null ? null : rounded(1000 / speed, 2),
    longest_gap_ms: rounded(highest(arrivals.slice(1).map((ms, index) => ms - (arrivals[index] ?? ms)))),
    prompt_tokens: reply?.promptTokens ?? null,
    output_tokens: reply?.outputTokens ?? null,
    tokens_per_second: rounded(speed, 2),
    finish_reason: reply?.finish ?? null,
  };
}

/** Watches whether this process keeps up with `work`. Where it does not, the times are partly its own. */
export async function watchClient(
  work: () => Promise<void>,
): Promise<Pick<CellEnd, "client_lag_ms" | "client_busy">> {
  const delays = monitorEventLoopDelay({ resolution: LAG_RESOLUTION_MS });
  const before = performance.eventLoopUtilization();
  delays.enable();
  await work().finally(() => delays.disable());
  return {
    client_lag_ms: rounded(Math.max(0, delays.percentile(99) / 1e6 - LAG_RESOLUTION_MS)),
    client_busy: rounded(performance.eventLoopUtilization(before).utilization, 2),
  };
}

function statusOf(
  outcome: Generation | ModelError,
  timeoutMs: number,
): Pick<RequestTiming, "status" | "error" | "error_detail"> {
  if (outcome instanceof ModelError)
    return { status: "error", error: outcome.fault, error_detail: outcome.message };
  if (outcome.finish !== "abandoned") return { status: "ok", error: null, error_detail: null };
  return { status: "error", error: "timeout", error_detail: `No whole reply within ${timeoutMs / 1000} s.` };
}
