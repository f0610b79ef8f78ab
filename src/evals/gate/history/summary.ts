import { isPassing } from "../../../checks/status.js";
import { outcomesOf } from "../../../runner/outcome.js";
import { type GateRecord, settingsInForce, untagged } from "../record.js";
import { judgeJobs } from "../summary.js";
import type { Regression } from "./cases.js";
import { type HistoryRun, ModelHistory } from "./model.js";

/** The `--json` object of `history`. */
export interface HistorySummary {
  /** Oldest first. */
  runs: HistoryRun[];
  failing: (Regression & Pick<HistoryRun, "model" | "tuned">)[];
  /** Over every model, even those that are not shown. An error counts for neither. */
  never_passed: string[];
  never_failed: string[];
  skipped: { record: string; reason: string }[];
}

/** Takes runs one at a time, oldest first, and keeps none of their answers. */
export class History {
  readonly #jobs: readonly string[] | undefined;
  readonly #runs: HistoryRun[] = [];
  /** A tuned model has a history of its own. */
  readonly #models = new Map<string, ModelHistory>();
  readonly #passed = new Set<string>();
  readonly #failed = new Set<string>();

  /** Leaves out every job but `jobs`, if those are given. */
  constructor(jobs: readonly string[] | undefined) {
    this.#jobs = jobs;
  }

  add(whole: GateRecord): void {
    const isWanted = ({ job }: { job: string }): boolean => this.#jobs?.includes(job) ?? true;
    const header = { ...whole.header, settings: settingsInForce(whole) };
    const [verdicts, results] = [judgeJobs(whole).filter(isWanted), whole.results.filter(isWanted)];
    if (verdicts.length === 0) return;
    const tuned = header.tuning !== null;
    const key = `${tuned} ${untagged(header.model.name)}`;
    const model = this.#models.get(key) ?? new ModelHistory(header.model.name, tuned);
    this.#models.set(key, model);
    this.#runs.push(model.add({ ...whole, header, results: [] }, verdicts, outcomesOf(results)));
    for (const { id, status } of results) {
      if (isPassing(status)) this.#passed.add(id);
      if (status === "fail") this.#failed.add(id);
    }
  }

  summary(): Omit<HistorySummary, "skipped"> {
    return {
      runs: this.#runs,
      failing: [...this.#models.values()].flatMap(({ model, tuned, cases }) =>
        cases.regressions().map((regression) => ({ model, tuned, ...regression })),
      ),
      never_passed: [...this.#failed].filter((id) => !this.#passed.has(id)),
      never_failed: [...this.#passed].filter((id) => !this.#failed.has(id)),
    };
  }
}
