import { sheet } from "../../../../report/blocks.js";
import { type Sheet, TEST_OUTCOMES, type Test, VERDICT_TONES } from "../../../../report/document.js";
import { formOnlyCaution } from "../../../../report/form-only.js";
import { modelLabel } from "../../../../report/identity.js";
import type { Comparison } from "../compare.js";

/** A row for each job. */
export function comparisonSheet({ jobs, baselines, candidate }: Comparison): Sheet {
  const rows = jobs.map((job) => {
    const baseline = baselines.find((each) => each.jobs.includes(job.job));
    return {
      job: job.job,
      verdict: job.verdict,
      neither_usable: job.neither_usable,
      baseline: baseline?.model,
      baseline_tuned: baseline?.tuned,
      candidate: candidate.model,
      candidate_tuned: candidate.tuned,
      cases: job.cases,
      compared: job.compared,
      baseline_passing: job.baseline.passing,
      candidate_passing: job.candidate.passing,
      fixed: job.fixed,
      regressed: job.regressed,
      drifted: job.drifted,
      delta: job.delta?.value,
      delta_low: job.delta?.low,
      delta_high: job.delta?.high,
      p_value: job.p_value,
      regression_bound: job.regression_bound,
      latency_ratio: job.latency?.ratio.value,
      memory_difference_mb: job.memory_difference_mb,
      reasons: job.reasons.join(" "),
      form_only: job.form_only,
    };
  });
  return sheet("verdicts", rows);
}

/** A test for each job, so that a CI server fails on what the verdict fails on, and not on a tolerated loss. */
export function comparisonTests({ jobs, left_out, candidate }: Comparison): Test[] {
  return jobs.map(({ job, verdict, reasons, to_settle, regressed, fixed, drifted, form_only }) => ({
    suite: modelLabel(candidate),
    name: job,
    outcome: left_out.includes(job) ? "skipped" : TEST_OUTCOMES[VERDICT_TONES[verdict]],
    message: [...reasons, ...to_settle].join("\n"),
    output: Object.entries({ regressed, fixed, drifted })
      .filter(([, ids]) => ids.length > 0)
      .map(([change, ids]) => `${change}: ${ids.join(", ")}`)
      .concat(formOnlyCaution([{ job, form_only }]))
      .join("\n"),
  }));
}
