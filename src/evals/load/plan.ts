import { z } from "zod";
import { seededIndices } from "../../stats/random.js";

export const PROMPT_LENGTHS = ["short", "long"] as const;
export const CACHE_STATES = ["cold", "warm"] as const;

export const LOAD_DEFAULTS = {
  concurrency: [1, 2, 4],
  fewestRequests: 8,
  requestsAtARate: 50,
  maxTokens: 64,
  longWords: 500,
  timeoutSeconds: 300,
  maxSeconds: 3600,
};

export const LOAD_LIMITS = { inFlight: 1024, requests: 100_000, longWords: 200_000 } as const;

/** One combination of the axes. Under a `rate`, `concurrency` only caps the requests in flight. */
export const cellSchema = z.object({
  concurrency: z.int().nullable(),
  /** Mean arrivals a second. */
  rate: z.number().nullable(),
  prompt: z.enum([...PROMPT_LENGTHS, "cases"]),
  stop: z.boolean(),
  cache: z.enum(CACHE_STATES),
});

export type Cell = z.infer<typeof cellSchema>;

export type Axes = { [Axis in keyof Cell]: readonly Cell[Axis][] };

export function cellsOf(axes: Axes): Cell[] {
  const levels = axes.concurrency.flatMap((concurrency) => axes.rate.map((rate) => ({ concurrency, rate })));
  const scenarios = axes.prompt.flatMap((prompt) =>
    axes.stop.flatMap((stop) => axes.cache.map((cache) => ({ prompt, stop, cache }))),
  );
  return scenarios.flatMap((scenario) => levels.map((level) => ({ ...level, ...scenario })));
}

/** A cell's load: its rate if it has one, else its concurrency. */
export function levelOf({ rate, concurrency }: Cell): number {
  return rate ?? concurrency ?? 1;
}

/** Everything about a cell but its level. */
export function scenarioOf({ prompt, stop, cache }: Cell): string {
  return [prompt, stop ? "stop" : "no stop", cache].join(", ");
}

export function cellId(cell: Cell): string {
  const level = cell.rate === null ? `c${cell.concurrency}` : `r${cell.rate}`;
  return [level, cell.prompt, cell.stop ? "stop" : "nostop", cell.cache].join("-");
}

/** When each request of a Poisson process is due, in milliseconds from the first. */
export function poissonArrivals(perSecond: number, count: number, seed: number): number[] {
  const steps = 2 ** 30;
  const below = seededIndices(seed);
  let dueMs = 0;
  return Array.from({ length: count }, (_, index) => {
    if (index > 0) dueMs -= (Math.log((below(steps) + 1) / steps) * 1000) / perSecond;
    return dueMs;
  });
}
