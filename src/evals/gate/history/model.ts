import { runId } from "../../../records/votes.js";
import type { CaseOutcome } from "../../../runner/outcome.js";
import { highest, median, rounded } from "../../../stats/percentile.js";
import { groupBy, sum } from "../../../support/collections.js";
import { sha256OfJson } from "../../../support/hash.js";
import { differencesOf, whyTimesDiffer } from "../compare/differences.js";
import type { JobVerdict } from "../jobs.js";
import type { GateHeader, GateRecord } from "../record.js";
import { CaseHistory, caseHash } from "./cases.js";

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

/** Something that differs from the run before. Null is unknown. */
export interface Change {
  what: string;
  before: string | null;
  after: string | null;
}

export interface HistoryJob
  extends Pick<JobVerdict, "job" | "verdict" | "passing" | "errors" | "cases" | "suite_cases"> {
  /** Every case of the job was run, without an error. */
  whole: boolean;
  median_elapsed_ms: number | null;
  peak_memory_mb: number | null;
  lines: Lines;
}

/** Figures of one model and job can be compared where these numbers are equal. Null compares with none. */
export interface Lines {
  passes: number | null;
  /** Of time and of memory. */
  measures: number | null;
}

/** A job as it was when all of its cases were last answered. */
interface LastWhole {
  lines: Record<keyof Lines, number>;
  cases: string;
  prompts: string;
  header: GateHeader;
}

/** What is kept of one model's runs, to say how the next one differs. */
export class ModelHistory {
  readonly model: string;
  readonly tuned: boolean;
  readonly cases = new CaseHistory();
  /** By job, how many cases it had when it was last run. */
  readonly #planned = new Map<string, number>();
  readonly #lastWhole = new Map<string, LastWhole>();
  #last: { run: GateRecord; jobs: HistoryJob[] } | undefined;

  constructor(model: string, tuned: boolean) {
    this.model = model;
    this.tuned = tuned;
  }

  /** `run` is kept, so it comes without its results. */
  add(run: GateRecord, verdicts: readonly JobVerdict[], outcomes: CaseOutcome[]): HistoryRun {
    const { path: record, header, finished } = run;
    const { started_at, rescored_at = null } = header;
    // A rescored run is no new point in time, even if it was judged months later.
    const isRescoring = this.#last !== undefined && runId(this.#last.run.header) === runId(header);
    const byJob = groupBy(outcomes, ({ job }) => job);
    const jobs = verdicts.map((verdict) => {
      const own = byJob.get(verdict.job) ?? [];
      const job = jobOf(verdict, own, header.repeat);
      return job.whole && !isRescoring ? { ...job, lines: this.#nextLines(job.job, own, header) } : job;
    });
    const changes = this.#changesOf(run, jobs, outcomes);
    const flips = this.cases.flips(outcomes);
    if (!isRescoring) {
      const wholeJobs = new Set(jobs.filter(({ whole }) => whole).map(({ job }) => job));
      this.cases.add({ record, started_at }, outcomes, wholeJobs);
      this.#last = { run, jobs };
      for (const { job, cases } of jobs) this.#planned.set(job, cases);
    }
    const { model, tuned } = this;
    return { record, started_at, rescored_at, model, tuned, finished, jobs, changes, ...flips };
  }

  /** A new line of passes begins with other cases or attempts, and one of measures with other prompts or timing. */
  #nextLines(job: string, outcomes: readonly CaseOutcome[], header: GateHeader): Lines {
    const digest = (partOf: (outcome: CaseOutcome) => string): string =>
      sha256OfJson(outcomes.map((outcome) => `${outcome.id} ${partOf(outcome)}`).sort());
    const cases = `${header.repeat} ${digest(caseHash)}`;
    const prompts = digest(({ worst }) => worst.prompt_hash);
    const last = this.#lastWhole.get(job);
    const isTimedAlike = last?.prompts === prompts && whyTimesDiffer(last.header, header) === null;
    const lines = {
      passes: (last?.lines.passes ?? 0) + Number(last?.cases !== cases),
      measures: (last?.lines.measures ?? 0) + Number(!isTimedAlike),
    };
    this.#lastWhole.set(job, { lines, cases, prompts, header });
    return lines;
  }

  #changesOf(run: GateRecord, jobs: HistoryJob[], outcomes: CaseOutcome[]): Change[] {
    const last = this.#last;
    if (!last) return [];
    const [was, is] = [last.run.header, run.header];
    const before = String(sum(jobs.map(({ job }) => this.#planned.get(job) ?? 0)));
    const after = this.cases.describe(outcomes, sum(jobs.map(({ cases }) => cases)));
    // A run of other jobs has another hash, although no case need have changed.
    const hasSameJobs = String(jobs.map(({ job }) => job)) === String(last.jobs.map(({ job }) => job));
    const hasOtherCases = was.cases_hash !== is.cases_hash && (hasSameJobs || before !== after);
    const tuningOf = ({ tuning }: GateHeader): string => sha256OfJson([tuning]).slice(0, 12);
    return [
      ...differencesOf(last.run, run).map(({ what, baseline, candidate }) => ({
        what,
        before: baseline,
        after: candidate,
      })),
      ...is.jobs.flatMap(({ job, min_pass_rate: rate }) =>
        changed(
          `min_pass_rate of ${job}`,
          was.jobs.find((each) => each.job === job)?.min_pass_rate ?? rate,
          rate,
        ),
      ),
      ...changed("tuning file", tuningOf(was), tuningOf(is)),
      ...(hasOtherCases ? [{ what: "cases", before, after }] : []),
      ...changed("attempts", was.repeat, is.repeat),
      ...changed("swapgate", was.swapgate, is.swapgate),
    ];
  }
}

function changed(what: string, before: string | number, after: string | number): Change[] {
  return before === after ? [] : [{ what, before: String(before), after: String(after) }];
}

function jobOf(judged: JobVerdict, outcomes: readonly CaseOutcome[], repeat: number): HistoryJob {
  const { job, verdict, passing, errors, cases, suite_cases } = judged;
  const results = outcomes.flatMap(({ attempts }) => attempts);
  const whole =
    cases === suite_cases &&
    results.length >= cases * repeat &&
    results.every(({ status }) => status !== "error");
  return {
    ...{ job, verdict, passing, errors, cases, suite_cases, whole },
    median_elapsed_ms: rounded(median(results.map(({ elapsed_ms }) => elapsed_ms))),
    peak_memory_mb: highest(results.map(({ peak_memory_mb }) => peak_memory_mb)),
    lines: { passes: null, measures: null },
  };
}
