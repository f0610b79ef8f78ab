import { isPassing } from "../../checks/status.js";
import { timingsIn } from "../../evals/gate/compare/evidence.js";
import { failuresToSpare } from "../../evals/gate/jobs.js";
import type { GateRecord } from "../../evals/gate/record.js";
import { judgeJobs } from "../../evals/gate/summary.js";
import type { Standing } from "../../evals/pick/record.js";
import { outcomesOf } from "../../runner/outcome.js";
import { median } from "../../stats/percentile.js";
import { groupBy } from "../../support/collections.js";

/** How a run stands in each job. `whyLeft` says why a job was not run to its end, if that was on purpose. */
export function standingsIn(record: GateRecord, whyLeft: (job: string) => string | undefined): Standing[] {
  const all = outcomesOf(record.results);
  const byJob = groupBy(all, ({ job }) => job);
  return judgeJobs(record, all).map(({ job, verdict, reasons }, index) => {
    const outcomes = byJob.get(job) ?? [];
    const planned = record.header.jobs[index];
    const standing = { job, verdict, cases_run: outcomes.length, margin: null, outcomes: [] };
    const left = verdict === "undecided" ? whyLeft(job) : undefined;
    if (left !== undefined) return { ...standing, verdict: "skipped", reason: left };
    if (verdict !== "usable" || !planned) {
      const cause =
        verdict === "undecided" ? outcomes.find(({ worst }) => worst.error !== null)?.worst.error : undefined;
      return { ...standing, reason: reasons.join("; ") + (cause ? `. ${cause}` : "") };
    }
    return {
      ...standing,
      reason: null,
      margin: failuresToSpare(planned, outcomes),
      outcomes: outcomes.map(({ id, status, attempts }) => ({
        id,
        passed: isPassing(status),
        ms: median(timingsIn(attempts)),
      })),
    };
  });
}
