import type { Thresholds } from "../../../config/config.js";
import { mean } from "../../../stats/bootstrap.js";
import { median } from "../../../stats/percentile.js";
import { seededNormals } from "../../../stats/random.js";
import { sum } from "../../../support/collections.js";
import { countOf } from "../../../support/text.js";

/** Every time that one case took on each side, in milliseconds. Neither list is empty. */
export interface CaseTimes {
  id: string;
  baseline: number[];
  candidate: number[];
}

export type LatencyPair = readonly [baseline: number, candidate: number];

export interface LatencyRuling {
  /** What the times as they stand say against the candidate. */
  slowdown: string | null;
  /** Why other times might well say otherwise. */
  doubt: string | null;
}

const FEWEST_TIMINGS = 3;
/** With this many for each case, or for the job, the times stand however near the threshold they are. */
const MOST_TIMINGS = { ofCase: 9, ofJob: 27 };
/** How many timings each case has after each round of measuring again. */
export const TIMING_ROUNDS = [FEWEST_TIMINGS, 6, MOST_TIMINGS.ofCase];
/** The standard deviation of a time's logarithm on a busy machine. A wider scatter is put down to the models. */
const HIGHEST_NOISE = 0.3;
/** Noise straddles the threshold unless the candidate is too slow in few enough, or enough, imagined repeats. */
const SLOW_SHARE = { toSwap: 0.3, toKeep: 0.88 };
const IMAGINED_REPEATS = 200;
const SEED = 42;

const AVERAGES = { median: (times: number[]): number => median(times) ?? 0, mean };
const SIDES = ["baseline", "candidate"] as const;

export function judgeLatency(cases: readonly CaseTimes[], thresholds: Thresholds): LatencyRuling {
  return judgeUnder(noiseOfRepeats(cases) ?? noiseOfRatios(cases), cases, thresholds);
}

/** Where the models are at hand, noise that no repeated timing has shown is taken at its highest. */
export function needsMoreTimings(cases: readonly CaseTimes[], thresholds: Thresholds): boolean {
  const cautious = judgeUnder(noiseOfRepeats(cases) ?? HIGHEST_NOISE, cases, thresholds);
  return (cautious.doubt ?? judgeLatency(cases, thresholds).doubt) !== null;
}

function judgeUnder(noise: number, cases: readonly CaseTimes[], thresholds: Thresholds): LatencyRuling {
  if (cases.length === 0) return { slowdown: null, doubt: null };
  const slowdown = slowdownOf(cases.map(typicalTimes), thresholds);
  const timings = Math.min(...SIDES.map((side) => cases.flatMap((each) => each[side]).length));
  if (slowdown && timings < FEWEST_TIMINGS)
    return { slowdown, doubt: `That rests on ${countOf(timings, "timing")} a side, and a keep needs three.` };
  const outlier = slowdown && outlierOf(cases, thresholds);
  if (outlier)
    return { slowdown, doubt: `That rests on ${outlier.id} alone, which was timed too few times.` };
  if (timings >= MOST_TIMINGS.ofJob || cases.every((each) => timingsOf(each) >= MOST_TIMINGS.ofCase))
    return { slowdown, doubt: null };
  const slowShare = shareTooSlow(cases, Math.min(noise, HIGHEST_NOISE), thresholds);
  const straddles = slowdown ? slowShare < SLOW_SHARE.toKeep : slowShare > SLOW_SHARE.toSwap;
  return { slowdown, doubt: straddles ? "Noise in the times straddles the threshold for latency." : null };
}

export function typicalTimes({ baseline, candidate }: CaseTimes): LatencyPair {
  return [AVERAGES.median(baseline), AVERAGES.median(candidate)];
}

export function averagesOf(pairs: readonly LatencyPair[], average: keyof typeof AVERAGES): LatencyPair {
  const of = AVERAGES[average];
  return [of(pairs.map(([time]) => time)), of(pairs.map(([, time]) => time))];
}

/** The median misses a slowdown in fewer than half of the cases, and the mean one in the quick cases. */
function slowAverage(
  pairs: readonly LatencyPair[],
  { latency_ratio, latency_ms }: Thresholds,
): keyof typeof AVERAGES | undefined {
  return (["median", "mean"] as const).find((average) => {
    const [before, after] = averagesOf(pairs, average);
    return after > before * latency_ratio && after - before >= latency_ms;
  });
}

function slowdownOf(pairs: readonly LatencyPair[], thresholds: Thresholds): string | null {
  const average = slowAverage(pairs, thresholds);
  if (!average) return null;
  const [before, after] = averagesOf(pairs, average);
  const times = [after, before].map((ms) => countOf(Math.round(ms), "ms", "ms")).join(" against ");
  return `The candidate takes ${(after / before).toFixed(2)} times as long: a ${average} of ${times}, over ${countOf(pairs.length, "case")} that the baseline passed.`;
}

/** The case without which there is no slowdown, if its time could be a single stall. */
function outlierOf(cases: readonly CaseTimes[], thresholds: Thresholds): CaseTimes | undefined {
  const delayOf = (each: CaseTimes): number => typicalTimes(each).reduce((before, after) => after - before);
  const [slowest, ...rest] = cases.toSorted((a, b) => delayOf(b) - delayOf(a));
  if (!slowest || slowest.candidate.length >= FEWEST_TIMINGS) return undefined;
  return slowAverage(rest.map(typicalTimes), thresholds) ? undefined : slowest;
}

function timingsOf({ baseline, candidate }: CaseTimes): number {
  return Math.min(baseline.length, candidate.length);
}

function noiseOfRepeats(cases: readonly CaseTimes[]): number | undefined {
  return pooledDeviation(cases.flatMap((each) => SIDES.map((side) => each[side].map(Math.log))));
}

/** Estimates the noise of one time from the ratios, each of which holds the noise of two. */
function noiseOfRatios(cases: readonly CaseTimes[]): number {
  const logRatios = cases.map(typicalTimes).map(([before, after]) => Math.log(after / before));
  return (pooledDeviation([logRatios]) ?? 0) / Math.SQRT2;
}

/** The standard deviation within groups, widened since few values tend to understate it. */
function pooledDeviation(groups: number[][]): number | undefined {
  const freedom = sum(groups.map(({ length }) => length - 1));
  if (freedom <= 0) return undefined;
  const squares = groups.flatMap((values) => {
    const middle = mean(values);
    return values.map((value) => (value - middle) ** 2);
  });
  return Math.sqrt(sum(squares) / freedom) * (1 + 4 / freedom);
}

/** How often the candidate would be too slow if all were timed as often again, with this much noise. */
function shareTooSlow(cases: readonly CaseTimes[], noise: number, thresholds: Thresholds): number {
  const normal = seededNormals(SEED);
  const again = (typical: number, { length }: number[]): number =>
    typical * Math.exp((noise * normal()) / Math.sqrt(length));
  const measured = cases.map((each) => ({ ...each, typical: typicalTimes(each) }));
  const repeats = Array.from({ length: IMAGINED_REPEATS }, () =>
    measured.map(
      ({ typical: [before, after], baseline, candidate }): LatencyPair => [
        again(before, baseline),
        again(after, candidate),
      ],
    ),
  );
  return repeats.filter((pairs) => slowAverage(pairs, thresholds)).length / IMAGINED_REPEATS;
}
