import type { Case } from "../../cases/case.js";
import type { MemoryMeter } from "../../machine/memory/meter.js";
import type { Model } from "../../models/model.js";
import type { Settings } from "../../models/settings.js";
import { groupBy } from "../../support/collections.js";
import { SetupError } from "../../support/errors.js";
import { type Cell, cellId, LOAD_LIMITS, poissonArrivals } from "./plan.js";
import { requestIn } from "./prompts.js";
import type { LoadHeader, LoadResult } from "./record.js";
import { type Departure, drive, type RequestTiming, timeRequest, watchClient } from "./traffic.js";

/** The requests that fill a cache write this many tokens, so that they overlap and each gets a slot of its own. */
const PRIMING_TOKENS = 4;
/** Under a rate, the number of slots that will be used is not known beforehand. */
const SLOTS_PRIMED = 8;
const AT_ONCE: Departure = { start_ms: 0, sent_ms: 0 };

export interface Workload {
  /** In each cell. */
  requests: number;
  timeoutMs: number;
  limits: LoadHeader["limits"];
  settings: Settings;
  cases: Record<Cell["prompt"], readonly Case[]>;
}

type CellResult = Omit<LoadResult, "type" | "attempt">;

/** Sends the requests of one cell at a time to a loaded model. */
export class CellRunner {
  readonly #model: Model;
  readonly #workload: Workload;
  readonly #meter: MemoryMeter;
  readonly #signal: AbortSignal;
  #sawError = false;

  constructor(model: Model, workload: Workload, meter: MemoryMeter, signal: AbortSignal) {
    this.#model = model;
    this.#workload = workload;
    this.#meter = meter;
    this.#signal = signal;
  }

  /** The time for these cells on a server that queues, from one trial of each prompt. Null if a trial fails. */
  async estimateMs(cells: readonly Cell[]): Promise<number | null> {
    const { requests } = this.#workload;
    let totalMs = 0;
    for (const [prompt, group] of groupBy(cells, (cell) => cell.prompt)) {
      const alone: Cell = { concurrency: 1, rate: null, prompt, stop: false, cache: "cold" };
      const { status, elapsed_ms, ttft_ms } = await this.#send(alone, 0, AT_ONCE);
      if (status === "error") return null;
      for (const { cache, rate } of group) {
        const eachMs = elapsed_ms - (cache === "warm" ? (ttft_ms ?? 0) : 0);
        totalMs += requests * Math.max(eachMs, rate === null ? 0 : 1000 / rate);
      }
    }
    return totalMs;
  }

  /** Reports each request as it ends. The last one also carries what was seen of the whole cell. */
  async run(cell: Cell, onResult: (result: CellResult) => void): Promise<void> {
    if (this.#sawError) await this.#awaitRecovery(cell);
    if (cell.cache === "warm") await this.#prime(cell);
    const { requests: count, settings } = this.#workload;
    const arrivalsMs = cell.rate === null ? undefined : poissonArrivals(cell.rate, count, settings.seed);
    const traffic = {
      count,
      clients: cell.concurrency ?? LOAD_LIMITS.inFlight,
      arrivalsMs,
      signal: this.#signal,
    };
    let left = count;
    let last: CellResult | undefined;

    const { value: client, memory } = await this.#meter.during(() =>
      watchClient(() =>
        drive(traffic, async (index, departure) => {
          const result = this.#resultOf(cell, index, await this.#send(cell, index, departure));
          left -= 1;
          if (left > 0) onResult(result);
          else last = result;
        }),
      ),
    );
    if (last) onResult({ ...last, cell_end: { ...memory, ...client } });
  }

  #prime(cell: Cell): Promise<void> {
    const { requests, cases } = this.#workload;
    const clients = cell.concurrency ?? SLOTS_PRIMED;
    const count = Math.min(requests, Math.max(clients, cases[cell.prompt].length));
    return drive({ count, clients, signal: this.#signal }, async (index) => {
      await this.#send(cell, index, AT_ONCE, PRIMING_TOKENS);
    });
  }

  /** Queues behind abandoned requests, so that they do not slow the next cell, and notices a dead server. */
  async #awaitRecovery(cell: Cell): Promise<void> {
    const { error, error_detail } = await this.#send({ ...cell, prompt: "short" }, 0, AT_ONCE, 1);
    this.#sawError = false;
    if (error === "unreachable")
      throw new SetupError(`The server went away. ${error_detail}`, "Look at its log, and start it again.");
  }

  async #send(cell: Cell, index: number, departure: Departure, maxTokens?: number): Promise<RequestTiming> {
    const { settings, timeoutMs } = this.#workload;
    const request = { ...requestIn(cell, this.#caseAt(cell, index), settings), signal: this.#signal };
    request.settings.max_tokens = maxTokens ?? request.settings.max_tokens;
    const timing = await timeRequest(this.#model, request, timeoutMs, departure);
    this.#sawError ||= timing.status === "error";
    return timing;
  }

  #resultOf(cell: Cell, index: number, timing: RequestTiming): CellResult {
    const { id, limit_ms } = this.#caseAt(cell, index);
    const { limits } = this.#workload;
    return {
      id: `${cellId(cell)}/${index + 1}`,
      cell: cellId(cell),
      case_id: id,
      ...timing,
      within_limits: isWithin({ ...limits, elapsed_ms: limits.elapsed_ms ?? limit_ms ?? null }, timing),
    };
  }

  #caseAt({ prompt }: Cell, index: number): Case {
    const cases = this.#workload.cases[prompt];
    const testCase = cases[index % cases.length];
    if (!testCase) throw new Error("A cell of cases needs at least one case.");
    return testCase;
  }
}

function isWithin(
  limits: Workload["limits"],
  { status, ttft_ms, elapsed_ms }: RequestTiming,
): boolean | null {
  if (limits.ttft_ms === null && limits.elapsed_ms === null) return null;
  const meets = (ms: number | null, limit: number | null): boolean =>
    limit === null || (ms !== null && ms <= limit);
  return status === "ok" && meets(ttft_ms, limits.ttft_ms) && meets(elapsed_ms, limits.elapsed_ms);
}
