import type { Status } from "../../checks/status.js";
import { type CaseOutcome, outcomesOf } from "../../runner/outcome.js";
import { highest, lowest, median, percentile, rounded } from "../../stats/percentile.js";
import { groupBy, sum } from "../../support/collections.js";
import { type JobVerdict, judgeJob, partOf } from "./jobs.js";
import { type GateRecord, settingsInForce, timingOf } from "./record.js";

/** The `--json` object of `run`, and the last line of its record. */
export interface RunSummary {
  model: string;
  record: string;
  finished: boolean;
  /** Some planned attempt has no result, as after `--until-decided`. */
  partial: boolean;
  tuned: boolean;
  /** As the replies showed it; null if unknown. */
  think: GateRecord["header"]["settings"]["think"];
  /** How the times below were taken. */
  timing: ReturnType<typeof timingOf>;
  /** Each case counts once, under its worst status. */
  passed: number;
  warnings: number;
  failed: number;
  errors: number;
  flaky: string[];
  usable_for: string[];
  blocked_for: string[];
  undecided_for: string[];
  jobs: JobVerdict[];
  load_ms: number;
  median_ttft_ms: number | null;
  median_elapsed_ms: number | null;
  p95_elapsed_ms: number | null;
  median_tokens_per_second: number | null;
  peak_memory_mb: number | null;
  gpu_memory_mb: number | null;
  min_free_memory_mb: number | null;
  server_reported_mb: number | null;
  /** By key above: why a figure is null, or what to know about it. */
  notes: Record<string, string>;
}

export function summarizeRun(record: GateRecord): RunSummary {
  const { header, results } = record;
  const outcomes = outcomesOf(results);
  const jobs = judgeJobs(record, outcomes);
  const count = (status: Status): number => outcomes.filter((outcome) => outcome.status === status).length;
  const jobsThatAre = (verdict: JobVerdict["verdict"]): string[] =>
    jobs.filter((job) => job.verdict === verdict).map(({ job }) => job);
  const elapsed = results.map(({ elapsed_ms }) => elapsed_ms);
  const measures = {
    median_ttft_ms: rounded(median(results.map(({ ttft_ms }) => ttft_ms))),
    median_elapsed_ms: rounded(median(elapsed)),
    p95_elapsed_ms: rounded(percentile(elapsed, 0.95)),
    median_tokens_per_second: rounded(median(results.map(({ tokens_per_second }) => tokens_per_second)), 2),
    peak_memory_mb: highest(results.map(({ peak_memory_mb }) => peak_memory_mb)),
    gpu_memory_mb: highest(results.map(({ gpu_memory_mb }) => gpu_memory_mb)),
    min_free_memory_mb: lowest(results.map(({ min_free_memory_mb }) => min_free_memory_mb)),
  };
  return {
    model: header.model.name,
    record: record.path,
    finished: record.finished,
    partial: results.length < header.repeat * sum(jobs.map(({ cases }) => cases)),
    tuned: header.tuning !== null,
    think: settingsInForce(record).think,
    timing: timingOf(header),
    passed: count("pass"),
    warnings: count("warn"),
    failed: count("fail"),
    errors: count("error"),
    flaky: outcomes.filter(({ flaky }) => flaky).map(({ id }) => id),
    usable_for: jobsThatAre("usable"),
    blocked_for: jobsThatAre("blocked"),
    undecided_for: jobsThatAre("undecided"),
    jobs,
    load_ms: header.load_ms,
    ...measures,
    server_reported_mb: header.server_reported_mb,
    notes: notesOn(measures, record),
  };
}

/** Whether a run clears a gate on the `required` jobs. An error or a gap anywhere leaves it undecided. */
export function clearanceOf(record: GateRecord, required: readonly string[] = []): JobVerdict["verdict"] {
  const { jobs } = summarizeRun(record);
  const gated = jobs.filter(({ job }) => required.includes(job));
  if (gated.some(({ verdict }) => verdict === "blocked")) return "blocked";
  const hasError = record.results.some(({ status }) => status === "error");
  const isOpen = hasError || gated.some(partOf) || jobs.some(({ verdict }) => verdict === "undecided");
  return isOpen ? "undecided" : "usable";
}

export function judgeJobs(
  { header, results }: GateRecord,
  outcomes: readonly CaseOutcome[] = outcomesOf(results),
): JobVerdict[] {
  const byJob = groupBy(outcomes, ({ job }) => job);
  const only = header.invocation?.options.only;
  return header.jobs.map((planned) => {
    const verdict = judgeJob(planned, byJob.get(planned.job) ?? [], header.repeat);
    // An older record shows only that cases were chosen by their ids.
    const mayBePart = planned.suite_cases === undefined && Array.isArray(only) && !only.includes(planned.job);
    return mayBePart ? { ...verdict, suite_cases: null } : verdict;
  });
}

function notesOn(measures: Record<string, number | null>, { results }: GateRecord): Record<string, string> {
  const answered = results.filter(({ finish_reason }) => finish_reason !== null);
  if (answered.length === 0)
    return Object.fromEntries(Object.keys(measures).map((key) => [key, "No request was answered."]));

  const notes: Record<string, string> = {};
  const measured = answered.find(({ peak_memory_mb }) => peak_memory_mb !== null) ?? answered[0];
  if (measured?.memory_note) notes.peak_memory_mb = measured.memory_note;
  if (measures.min_free_memory_mb === null)
    notes.min_free_memory_mb = "The model was not found on this machine.";
  if (measures.gpu_memory_mb === null)
    notes.gpu_memory_mb = "nvidia-smi is missing, or does not list the model's process.";
  if (measures.median_ttft_ms === null) notes.median_ttft_ms = "No token arrived.";
  if (measures.median_tokens_per_second === null) {
    notes.median_tokens_per_second = answered.some(({ output_tokens }) => output_tokens !== null)
      ? "No reply was streamed for long enough to time."
      : "The server sent no token counts.";
  }
  if (answered.some(({ finish_reason }) => finish_reason === "abandoned")) {
    notes.p95_elapsed_ms =
      "Abandoned cases count at the time they were cut, so the true figure may be higher.";
  }
  return notes;
}
