import type { Thresholds } from "../../../../config/config.js";
import { conclusion, textsIn } from "../../../../report/blocks.js";
import { type Block, VERDICT_TONES } from "../../../../report/document.js";
import { formOnlyCaution } from "../../../../report/form-only.js";
import type { SwapVerdict } from "../../../../stats/verdict.js";
import { sum } from "../../../../support/collections.js";
import { countOf } from "../../../../support/text.js";
import type { Comparison } from "../compare.js";
import type { JobComparison } from "../job.js";
import { isNoLoss } from "../ruling.js";

export interface Names {
  candidate: string;
  /** In the order of the matches. */
  baselines: string[];
}

/** A time or a peak of memory counts as saved below this share of the baseline's. */
const SAVING = 0.9;

/** The first lines of a comparison, which many readers take for all of it. */
export function verdictOf(comparison: Comparison, names: Names): Block {
  const { verdict, cleared, jobs, left_out } = comparison;
  const counted = jobs.filter(({ job }) => !left_out.includes(job));
  const listed = (wanted: SwapVerdict): string => jobNames(counted.filter((job) => job.verdict === wanted));
  const deciding = counted.filter((job) => job.verdict === verdict && !isNoLoss(job));
  const reasons = [
    ...deciding.slice(0, 1).map(({ job, reasons }) => verdict !== "swap" && `${job}: ${reasons[0]}`),
    verdict === "swap" && totalOf(counted),
    verdict === "keep" && listed("undecided") !== "" && `Undecided for ${listed("undecided")}.`,
    verdict !== "swap" && listed("swap") !== "" && `${names.candidate} can take ${listed("swap")}.`,
    left_out.length > 0 && `Left out, since neither model is usable: ${left_out.join(", ")}.`,
    ...formOnlyCaution(jobs),
  ];
  const withheld = verdict === "swap" && !cleared;
  const faulty = jobs.filter(({ baseline, candidate }) => baseline.errors + candidate.errors > 0);
  const text = textsIn([
    adviceOf(comparison, deciding, names),
    withheld && `But ${jobNames(faulty)} had errors, so the gate is not cleared.`,
    ...jobs.filter(isNoLoss).map(progressOf),
  ]).join(" ");
  return conclusion(withheld ? "unknown" : VERDICT_TONES[verdict], text, reasons);
}

function adviceOf(
  { verdict, jobs, baselines, thresholds }: Comparison,
  deciding: JobComparison[],
  names: Names,
): string {
  if (verdict === "undecided") return `Undecided for ${jobNames(deciding)}.`;
  if (verdict === "swap")
    return `Swap to ${names.candidate} for ${jobNames(deciding)}${gainOf(deciding, thresholds)}.`;
  const kept = baselines.length === 1 ? names.baselines.join() : "the incumbents";
  return deciding.length > 0
    ? `Keep ${kept} for ${jobNames(deciding)}.`
    : `Keep ${kept}: neither model is usable for ${jobNames(jobs)}.`;
}

/** What a swap gains besides passes. Empty where the candidate passes more cases, which needs no remark. */
function gainOf(jobs: JobComparison[], { latency_ratio, latency_ms }: Thresholds): string {
  const passesMore = ({ fixed, regressed, baseline }: JobComparison): boolean =>
    fixed.length > regressed.length || baseline.verdict === "blocked";
  if (jobs.some(passesMore)) return "";
  const isFaster = ({ latency }: JobComparison): boolean =>
    latency !== null && latency.ratio.high < 1 && latency.mean_ratio < SAVING;
  const isSmaller = ({ baseline, candidate }: JobComparison): boolean =>
    baseline.peak_memory_mb !== null &&
    candidate.peak_memory_mb !== null &&
    candidate.peak_memory_mb < SAVING * baseline.peak_memory_mb;
  // Among many jobs some are a little faster by chance, so one alone has to save what would count as a slowdown.
  const faster = jobs.filter(
    ({ latency }) =>
      latency !== null &&
      latency.mean_ratio < SAVING &&
      latency.baseline_ms > latency.candidate_ms * latency_ratio &&
      latency.baseline_ms - latency.candidate_ms >= latency_ms,
  );
  const gains = [
    jobs.every(isFaster) ? "less time" : faster.length > 0 && `less time for ${jobNames(faster)}`,
    jobs.every(isSmaller) && "less memory",
  ].filter(Boolean);
  return gains.length > 0
    ? `: it passes no more cases there, but took ${gains.join(" and ")}`
    : " if you wish, but it gains nothing there";
}

function progressOf({ job, cases, compared, baseline, candidate }: JobComparison): string | null {
  if (compared < cases || candidate.passing <= baseline.passing) return null;
  return `${job} went from ${baseline.passing}/${cases} to ${candidate.passing}/${cases} and is still blocked.`;
}

function jobNames(jobs: JobComparison[]): string {
  return jobs.map(({ job }) => job).join(", ");
}

function totalOf(jobs: JobComparison[]): string {
  const compared = sum(jobs.map((job) => job.compared));
  const [fixed, regressed] = [jobs.flatMap((job) => job.fixed), jobs.flatMap((job) => job.regressed)];
  return `Of ${countOf(compared, "case")}, ${fixed.length} fixed and ${regressed.length} regressed.`;
}
