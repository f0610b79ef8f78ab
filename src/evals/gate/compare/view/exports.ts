import { sheet } from "../../../../report/blocks.js";
import type { Sheet, Test } from "../../../../report/document.js";
import { VERDICT_OUTCOMES } from "../../../../report/document.js";
import { formOnlyCaution } from "../../../../report/form-only.js";
import type { Comparison } from "../compare.js";
import type { JobComparison } from "../job.js";

/** A row for each job. */
export function comparisonSheet({ jobs, baselines, candidate }: Comparison): Sheet {
  const baselineOf = ({ job }: JobComparison): Comparison["baselines"][number] | undefined =>
    baselines.find((baseline) => baseline.jobs.includes(job));
  return sheet("verdicts", jobs, {
    job: (job) => job.job,
    verdict: (job) => job.verdict,
    neither_usable: (job) => job.neither_usable,
    baseline: (job) => baselineOf(job)?.model,
    baseline_tuned: (job) => baselineOf(job)?.tuned,
    candidate: () => candidate.model,
    candidate_tuned: () => candidate.tuned,
    cases: (job) => job.cases,
    compared: (job) => job.compared,
    baseline_passing: (job) => job.baseline.passing,
    candidate_passing: (job) => job.candidate.passing,
    fixed: (job) => job.fixed.join("; "),
    regressed: (job) => job.regressed.join("; "),
    drifted: (job) => job.drifted.join("; "),
    delta: (job) => job.delta?.value,
    delta_low: (job) => job.delta?.low,
    delta_high: (job) => job.delta?.high,
    p_value: (job) => job.p_value,
    regression_bound: (job) => job.regression_bound,
    latency_ratio: (job) => job.latency?.ratio.value,
    memory_difference_mb: (job) => job.memory_difference_mb,
    reasons: (job) => job.reasons.join(" "),
    form_only: (job) => job.form_only,
  });
}

/** A test for each job, so that a CI server fails on what the verdict fails on, and not on a tolerated loss. */
export function comparisonTests({ jobs, left_out, candidate }: Comparison): Test[] {
  return jobs.map(({ job, verdict, reasons, to_settle, regressed, fixed, drifted, form_only }) => ({
    suite: candidate.tuned ? `${candidate.model} (tuned)` : candidate.model,
    name: job,
    outcome: left_out.includes(job) ? "skipped" : VERDICT_OUTCOMES[verdict],
    message: [...reasons, ...to_settle].join("\n"),
    output: Object.entries({ regressed, fixed, drifted })
      .filter(([, ids]) => ids.length > 0)
      .map(([change, ids]) => `${change}: ${ids.join(", ")}`)
      .concat(formOnlyCaution([{ job, form_only }]))
      .join("\n"),
  }));
}
