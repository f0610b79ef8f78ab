import { isPassing } from "../../checks/status.js";
import { type CaseOutcome, outcomesOf } from "../../runner/outcome.js";
import { highest, median, rounded } from "../../stats/percentile.js";
import { groupBy, sum } from "../../support/collections.js";
import { CaseTrail, type Lapse } from "./cases.js";
import { LineNumbers, type Lines } from "./lines.js";
import type { Change, JudgedJob, PastRun, SetupRules } from "./run.js";

/** The `--json` object of `history`. */
export interface HistorySummary {
  /** Oldest first. */
  runs: HistoryRun[];
  failing: (Lapse & Pick<HistoryRun, "model" | "tuned">)[];
  /** Over every model, even those that are not shown. An error counts for neither. */
  never_passed: string[];
  never_failed: string[];
  skipped: { record: string; reason: string }[];
}

export interface HistoryRun {
  record: string;
  started_at: string;
  rescored_at: string | null;
  model: string;
  tuned: boolean;
  finished: boolean;
  jobs: HistoryJob[];
  /** Since that model's run before; none for its first. */
  changes: Change[];
  regressed: string[];
  fixed: string[];
}

export interface HistoryJob extends JudgedJob {
  /** Every case of the job was run, without an error. */
  whole: boolean;
  median_elapsed_ms: number | null;
  peak_memory_mb: number | null;
  lines: Lines;
}

/** All that is kept of one model's earlier runs. */
interface Past<Setup> {
  last?: Pick<PastRun<Setup>, "id" | "header" | "setup" | "jobs">;
  /** By job, how many cases it had when it was last run. */
  planned: Map<string, number>;
  trail: CaseTrail;
  lines: LineNumbers<Setup>;
}

const NO_LINES: Lines = { passes: null, measures: null };

/** Takes runs one at a time, oldest first, and keeps none of their answers. */
export class History<Setup> {
  readonly #rules: SetupRules<Setup>;
  readonly #runs: HistoryRun[] = [];
  /** A tuned model has a past of its own. */
  readonly #pasts = new Map<string, Past<Setup> & Pick<HistoryRun, "model" | "tuned">>();
  readonly #passed = new Set<string>();
  readonly #failed = new Set<string>();

  constructor(rules: SetupRules<Setup>) {
    this.#rules = rules;
  }

  add(run: PastRun<Setup>): void {
    const { record, id, header, tuned, finished, setup } = run;
    const { started_at, rescored_at = null } = header;
    const past = this.#pastOf(header.model.name, tuned);
    const outcomes = outcomesOf(run.results);
    // Judged again, perhaps months later, a run is still no new point in time.
    const isRepeat = past.last?.id === id;
    const byJob = groupBy(outcomes, ({ job }) => job);
    const jobs = run.jobs.map((job) =>
      jobOf(job, byJob.get(job.job) ?? [], run, isRepeat ? null : past.lines),
    );
    const changes = this.#changesOf(run, past, outcomes);
    const flips = past.trail.flips(outcomes);
    this.#runs.push({
      record,
      started_at,
      rescored_at,
      model: past.model,
      tuned,
      finished,
      jobs,
      changes,
      ...flips,
    });

    for (const { id: caseId, status } of run.results) {
      if (isPassing(status)) this.#passed.add(caseId);
      if (status === "fail") this.#failed.add(caseId);
    }
    if (isRepeat) return;
    past.trail.add(
      { record, started_at },
      outcomes,
      new Set(jobs.filter(({ whole }) => whole).map(({ job }) => job)),
    );
    past.last = { id, header, setup, jobs };
    for (const { job, cases } of jobs) past.planned.set(job, cases);
  }

  summary(): Omit<HistorySummary, "skipped"> {
    return {
      runs: this.#runs,
      failing: [...this.#pasts.values()].flatMap(({ model, tuned, trail }) =>
        trail.lapses().map((lapse) => ({ model, tuned, ...lapse })),
      ),
      never_passed: [...this.#failed].filter((id) => !this.#passed.has(id)),
      never_failed: [...this.#passed].filter((id) => !this.#failed.has(id)),
    };
  }

  #pastOf(model: string, tuned: boolean): Past<Setup> & { model: string } {
    const key = `${tuned} ${model}`;
    const past = this.#pasts.get(key) ?? {
      model,
      tuned,
      planned: new Map(),
      trail: new CaseTrail(),
      lines: new LineNumbers(this.#rules.timesAreComparable),
    };
    this.#pasts.set(key, past);
    return past;
  }

  #changesOf({ header, setup, jobs }: PastRun<Setup>, past: Past<Setup>, outcomes: CaseOutcome[]): Change[] {
    const { last, planned, trail } = past;
    if (!last) return [];
    const before = String(sum(jobs.map(({ job }) => planned.get(job) ?? 0)));
    const after = trail.describe(outcomes, sum(jobs.map(({ cases }) => cases)));
    // A run of other jobs has another hash, although no case need have changed.
    const hasSameJobs = String(jobs.map(({ job }) => job)) === String(last.jobs.map(({ job }) => job));
    const others = [
      last.header.cases_hash !== header.cases_hash &&
        (hasSameJobs || before !== after) && { what: "cases", before, after },
      last.header.repeat !== header.repeat && {
        what: "attempts",
        before: `${last.header.repeat}`,
        after: `${header.repeat}`,
      },
      last.header.swapgate !== header.swapgate && {
        what: "swapgate",
        before: last.header.swapgate,
        after: header.swapgate,
      },
    ];
    return [...this.#rules.changes(last.setup, setup), ...others.filter((change) => change !== false)];
  }
}

function jobOf<Setup>(
  { job, verdict, passing, errors, cases, suite_cases }: JudgedJob,
  outcomes: readonly CaseOutcome[],
  { header, setup }: PastRun<Setup>,
  lines: LineNumbers<Setup> | null,
): HistoryJob {
  const results = outcomes.flatMap(({ attempts }) => attempts);
  const whole =
    cases === suite_cases &&
    results.length >= cases * header.repeat &&
    results.every(({ status }) => status !== "error");
  return {
    ...{ job, verdict, passing, errors, cases, suite_cases, whole },
    median_elapsed_ms: rounded(median(results.map(({ elapsed_ms }) => elapsed_ms))),
    peak_memory_mb: highest(results.map(({ peak_memory_mb }) => peak_memory_mb)),
    lines: whole && lines ? lines.next(job, outcomes, header.repeat, setup) : NO_LINES,
  };
}
