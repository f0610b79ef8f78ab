import type { CaseResult } from "../../../runner/result.js";
import { bootstrap } from "../../../stats/bootstrap.js";
import type { Estimate } from "../../../stats/interval.js";
import { mcNemar, tango } from "../../../stats/paired.js";
import { highest, rounded } from "../../../stats/percentile.js";
import { rateUpperBound } from "../../../stats/rate.js";
import { countOf } from "../../../support/text.js";
import type { JobVerdict } from "../jobs.js";
import type { CasePair, Evidence } from "./evidence.js";
import { averagesOf, type LatencyPair, typicalTimes } from "./latency.js";
import type { JudgedJob, Ruling } from "./ruling.js";

export interface Standing extends Pick<JobVerdict, "verdict" | "passing"> {
  /** Cases that passed some attempts and failed others. */
  flaky: string[];
  errors: number;
  peak_memory_mb: number | null;
}

export interface JobComparison extends Ruling {
  job: string;
  /** Its cases check only the form of an answer. */
  form_only: boolean;
  cases: number;
  /** Without those that drifted, are missing, had an error, or timed out where times cannot be compared. */
  compared: number;
  attempts: number;
  regressed: string[];
  fixed: string[];
  drifted: string[];
  missing: string[];
  baseline: Standing;
  candidate: Standing;
  /** The candidate's pass rate less the baseline's. This and the next two are null if no case was compared. */
  delta: Estimate | null;
  p_value: number | null;
  /** With 95% confidence, the share of such cases that regress is below this. */
  regression_bound: number | null;
  /** Medians over the cases that both passed; null if there are none, or the times cannot be compared. */
  latency: {
    cases: number;
    baseline_ms: number;
    candidate_ms: number;
    ratio: Estimate;
    mean_ratio: number;
  } | null;
  memory_difference_mb: number | null;
}

export function compareJob({ runs, evidence, ruling }: JudgedJob): JobComparison {
  const idsThat = (wanted: CasePair["change"]): string[] =>
    evidence.pairs.filter(({ change }) => change === wanted).map(({ id }) => id);
  const [regressed, fixed] = [idsThat("regressed"), idsThat("fixed")];
  const n = idsThat("passed").length + idsThat("failed").length + regressed.length + fixed.length;
  const counts = { n, broken: regressed.length, fixed: fixed.length };
  const baseline = standingOf("baseline", evidence, runs.baseline);
  const candidate = standingOf("candidate", evidence, runs.candidate);
  const [before, after] = [baseline.peak_memory_mb, candidate.peak_memory_mb];
  const worth = `The candidate is usable: of ${countOf(n, "case")}, ${fixed.length} fixed and ${regressed.length} regressed.`;
  return {
    job: runs.planned.job,
    ...ruling,
    reasons: ruling.verdict === "swap" ? [worth] : ruling.reasons,
    form_only: evidence.candidate.form_only || evidence.baseline.form_only,
    cases: runs.planned.cases,
    compared: n,
    attempts: runs.repeat,
    regressed,
    fixed,
    drifted: idsThat("drifted"),
    missing: idsThat("missing"),
    baseline,
    candidate,
    delta: n > 0 ? tango(counts) : null,
    p_value: n > 0 ? mcNemar(counts) : null,
    regression_bound: n > 0 ? rateUpperBound(counts.broken, n) : null,
    latency: latencyOf(evidence),
    memory_difference_mb: before === null || after === null ? null : rounded(after - before),
  };
}

function standingOf(side: "baseline" | "candidate", evidence: Evidence, results: CaseResult[]): Standing {
  const { verdict, passing } = evidence[side];
  return {
    verdict,
    passing,
    flaky: evidence.pairs.filter((pair) => pair[side]?.flaky).map(({ id }) => id),
    errors: new Set(results.filter(({ status }) => status === "error").map(({ id }) => id)).size,
    peak_memory_mb: highest(results.map(({ peak_memory_mb }) => peak_memory_mb)),
  };
}

function latencyOf({ pairs, times }: Evidence): JobComparison["latency"] {
  const passed = new Set(pairs.filter(({ change }) => change === "passed").map(({ id }) => id));
  const timings = times.filter(({ id }) => passed.has(id)).map(typicalTimes);
  if (timings.length === 0) return null;
  const ratioOf = ([before, after]: LatencyPair): number => after / before;
  const [before, after] = averagesOf(timings, "median");
  return {
    cases: timings.length,
    baseline_ms: rounded(before),
    candidate_ms: rounded(after),
    ratio: bootstrap(timings, (sample) => ratioOf(averagesOf(sample, "median"))),
    mean_ratio: ratioOf(averagesOf(timings, "mean")),
  };
}
