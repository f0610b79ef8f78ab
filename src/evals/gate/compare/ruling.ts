import type { Thresholds } from "../../../config/config.js";
import type { SwapVerdict } from "../../../stats/verdict.js";
import { countOf } from "../../../support/text.js";
import { type Doubt, doubtsOf, doubtsOfNoLoss } from "./doubts.js";
import { type CasePair, type Evidence, evidenceOf, type JobRuns } from "./evidence.js";
import { atBest, lossIn, netLossIn } from "./loss.js";
import { isNeitherUsable, objectionsTo } from "./rules.js";

export interface Ruling {
  verdict: SwapVerdict;
  reasons: string[];
  /** What would settle an undecided job. */
  to_settle: string[];
  /** Both are blocked. The verdict is then never swap. */
  neither_usable: boolean;
  /** The verdict is keep because the candidate does worse, and not merely because both are blocked. */
  worse: boolean;
  closer: "baseline" | "candidate" | null;
}

export interface JudgedJob {
  runs: JobRuns;
  evidence: Evidence;
  ruling: Ruling;
}

/** Rules on each job, and then on what they lose together. */
export function judgeJobs(jobs: readonly JobRuns[], thresholds: Thresholds): JudgedJob[] {
  const examined = jobs.map((runs) => {
    const evidence = evidenceOf(runs);
    return { runs, evidence, objections: objectionsTo(runs, evidence, thresholds) };
  });
  // A job that is kept already would pass its own loss on to jobs that lose next to nothing.
  const pooled = examined.filter(({ objections }) => objections.length === 0).map(({ evidence }) => evidence);
  const winsAJob = examined.some(
    ({ evidence }) => evidence.baseline.verdict === "blocked" && !isNeitherUsable(evidence),
  );
  // Gains in a job that stays blocked are of no use, so they offset no loss in the others.
  const inUse = pooled.filter(({ baseline }) => baseline.verdict !== "blocked");
  const joint = jointLossIn(pooled, thresholds) ?? (winsAJob ? null : jointLossIn(inUse, thresholds));
  const hasUsable = !examined.every(({ evidence }) => isNeitherUsable(evidence));
  return examined.map(({ runs, evidence, objections }) => {
    const reasons = joint?.losers.includes(evidence) ? [joint.reason] : objections;
    const findDoubts = isNeitherUsable(evidence) ? doubtsOfNoLoss : doubtsOf;
    const doubts = reasons.length === 0 && hasUsable ? findDoubts(runs, evidence, thresholds) : [];
    return { runs, evidence, ruling: rulingOn(evidence, reasons, doubts) };
  });
}

/** Both are blocked and nothing is lost, so the job has no say while another has a usable model. */
export function isNoLoss({ verdict, neither_usable, worse }: Ruling): boolean {
  return neither_usable && verdict === "keep" && !worse;
}

function jointLossIn(
  jobs: readonly Evidence[],
  thresholds: Thresholds,
): { reason: string; losers: Evidence[] } | null {
  // Unanswered cases count as possible fixes only in a job that they leave undecided.
  const bestOf = (job: Evidence): CasePair[] =>
    isNeitherUsable(job) && netLossIn(job.pairs) <= 0 ? job.pairs : atBest(job.pairs);
  const loss = lossIn(
    jobs.flatMap(({ pairs }) => pairs),
    thresholds,
    jobs.flatMap(bestOf),
  );
  if (loss === null) return null;
  return {
    reason: `Over ${countOf(jobs.length, "job")} together, the candidate ${loss}.`,
    losers: jobs.filter((job) => netLossIn(bestOf(job)) > 0),
  };
}

function rulingOn(evidence: Evidence, objections: string[], doubts: Doubt[]): Ruling {
  const neither = isNeitherUsable(evidence) ? whichIsCloser(evidence) : undefined;
  const worse = objections.length > 0;
  const settled = worse || neither ? "keep" : "swap";
  return {
    verdict: doubts.length > 0 ? "undecided" : settled,
    reasons: [...objections, ...doubts.map(({ reason }) => reason), ...(neither?.reasons ?? [])],
    to_settle: [...new Set(doubts.map(({ remedy }) => remedy))],
    neither_usable: neither !== undefined,
    worse,
    closer: neither?.closer ?? null,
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
