import { lowest, median } from "../../stats/percentile.js";
import type { LoadResult } from "./record.js";

type Span = [from: number, to: number];

/** Each reply is trimmed at both ends, since two that a queue serves in turn may seem to overlap slightly. */
const TRIMMED_SHARE = 0.1;
const TRIMMED_MS = 3;

export interface Overlap {
  /** The most requests that had been sent and not yet answered, at one time. */
  most_in_flight: number;
  /** The most that it was really writing at one time. */
  most_streaming: number;
  /** Even parallel slots take turns at reading prompts, so replies that are over sooner than that need not meet. */
  replies_could_meet: boolean;
}

/**
 * Tells a queue from parallel slots by whether replies stream at the same time. Throughput cannot tell:
 * on a CPU, parallel slots add little. A reply that came in one piece shows nothing, and is left out.
 */
export function overlapOf(results: readonly LoadResult[]): Overlap {
  const streams = results.flatMap(({ start_ms, sent_ms, ttft_ms, last_token_ms }) => {
    if (ttft_ms === null || last_token_ms === null) return [];
    const trim = Math.max(TRIMMED_MS, (last_token_ms - ttft_ms) * TRIMMED_SHARE);
    const [from, to] = [start_ms + ttft_ms + trim, start_ms + last_token_ms - trim];
    return from < to ? { sent: start_ms + sent_ms, from, to } : [];
  });
  const readingMs = lowest(streams.map(({ sent, from }) => from - sent)) ?? 0;
  return {
    replies_could_meet: (median(streams.map(({ from, to }) => to - from)) ?? 0) > readingMs,
    most_in_flight: mostAtOnce(streams.map(({ sent, to }) => [sent, to])),
    most_streaming: mostAtOnce(streams.map(({ from, to }) => [from, to])),
  };
}

function mostAtOnce(spans: readonly Span[]): number {
  const edges = spans
    .flatMap(([from, to]) => [
      { ms: from, step: 1 },
      { ms: to, step: -1 },
    ])
    .sort((a, b) => a.ms - b.ms || a.step - b.step);
  let depth = 0;
  let most = 0;
  for (const { step } of edges) {
    depth += step;
    most = Math.max(most, depth);
  }
  return most;
}
