import type { Thresholds } from "../../../config/config.js";
import type { CaseResult } from "../../../runner/result.js";
import { bootstrap } from "../../../stats/bootstrap.js";
import type { Estimate } from "../../../stats/interval.js";
import { mcNemar, tango } from "../../../stats/paired.js";
import { highest, rounded } from "../../../stats/percentile.js";
import { rateUpperBound } from "../../../stats/rate.js";
import type { SwapVerdict } from "../../../stats/verdict.js";
import { countOf } from "../../../support/text.js";
import type { JobVerdict } from "../jobs.js";
import {
  type CasePair,
  type Evidence,
  type JobRuns,
  type LatencyPair,
  mediansOf,
  weigh,
} from "./evidence.js";
import { doubtsOf, reasonsToKeep } from "./rules.js";

export interface Standing extends Pick<JobVerdict, "verdict" | "passing"> {
  /** Cases that passed some attempts and failed others. */
  flaky: string[];
  errors: number;
  peak_memory_mb: number | null;
}

interface Ruling {
  verdict: SwapVerdict;
  reasons: string[];
  /** What would settle an undecided job. */
  to_settle: string[];
  /** Both are blocked. The verdict is then keep, and counts only if no other job remains. */
  neither_usable: boolean;
  closer: "baseline" | "candidate" | null;
}

export interface JobComparison extends Ruling {
  job: string;
  cases: number;
  /** Without those that drifted, are missing, had an error, or timed out on different machines. */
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
  /** Medians over the cases that both passed; null if there are none, or the machines differ. */
  latency: { cases: number; baseline_ms: number; candidate_ms: number; ratio: Estimate } | null;
  memory_difference_mb: number | null;
}

export function compareJob(runs: JobRuns, thresholds: Thresholds): JobComparison {
  const evidence = weigh(runs);
  const idsThat = (wanted: CasePair["change"]): string[] =>
    evidence.pairs.filter(({ change }) => change === wanted).map(({ id }) => id);
  const [regressed, fixed] = [idsThat("regressed"), idsThat("fixed")];
  const n = idsThat("passed").length + idsThat("failed").length + regressed.length + fixed.length;
  const counts = { n, broken: regressed.length, fixed: fixed.length };
  const baseline = standingOf("baseline", evidence, runs.baseline);
  const candidate = standingOf("candidate", evidence, runs.candidate);
  const [before, after] = [baseline.peak_memory_mb, candidate.peak_memory_mb];
  const ruling = rule(runs, evidence, thresholds);
  if (ruling.verdict === "swap") {
    ruling.reasons.push(
      `The candidate is usable: of ${countOf(n, "case")}, ${fixed.length} fixed and ${regressed.length} regressed.`,
    );
  }
  return {
    job: runs.planned.job,
    ...ruling,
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
    latency: latencyOf(evidence.timings),
    memory_difference_mb: before === null || after === null ? null : rounded(after - before),
  };
}

function rule(runs: JobRuns, evidence: Evidence, thresholds: Thresholds): Ruling {
  const plain = { to_settle: [], neither_usable: false, closer: null };
  if (evidence.baseline.verdict === "blocked" && evidence.candidate.verdict === "blocked")
    return { ...plain, verdict: "keep", neither_usable: true, ...whichIsCloser(evidence) };
  const reasons = reasonsToKeep(evidence, thresholds);
  if (reasons.length > 0) return { ...plain, verdict: "keep", reasons };
  const doubts = doubtsOf(runs, evidence, thresholds);
  return {
    ...plain,
    verdict: doubts.length > 0 ? "undecided" : "swap",
    reasons: doubts.map(({ reason }) => reason),
    to_settle: [...new Set(doubts.map(({ remedy }) => remedy))],
  };
}

/** Fewer critical failures is closer, and then fewer of the others, among the cases that were compared. */
function whichIsCloser({ pairs }: Evidence): Pick<Ruling, "closer" | "reasons"> {
  const failures = (change: CasePair["change"], critical: boolean): number =>
    pairs.filter((pair) => pair.critical === critical && [change, "failed"].includes(pair.change)).length;
  const gain = (critical: boolean): number => failures("fixed", critical) - failures("regressed", critical);
  const critical = gain(true) !== 0;
  if (gain(critical) === 0)
    return { closer: null, reasons: ["Neither model is usable, and neither is closer."] };
  const closer = gain(critical) > 0 ? "candidate" : "baseline";
  const counts = [failures("fixed", critical), failures("regressed", critical)];
  const fewer = countOf(Math.min(...counts), critical ? "critical case" : "non-critical case");
  return {
    closer,
    reasons: [
      `Neither model is usable. The ${closer} is closer: it fails ${fewer}, against ${Math.max(...counts)}.`,
    ],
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

function latencyOf(timings: LatencyPair[]): JobComparison["latency"] {
  if (timings.length === 0) return null;
  const [before, after] = mediansOf(timings);
  const ratio = bootstrap(timings, (sample) => {
    const [baseline, candidate] = mediansOf(sample);
    return candidate / baseline;
  });
  return { cases: timings.length, baseline_ms: rounded(before), candidate_ms: rounded(after), ratio };
}
