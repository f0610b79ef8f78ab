import { isPassing } from "../../../checks/status.js";
import type { CaseOutcome } from "../../../runner/outcome.js";

/** The run in which a case began to fail, or last passed. */
interface RunReference {
  record: string;
  started_at: string;
}

interface CaseState {
  job: string;
  hash: string;
  /** With the case's hash at that time. */
  lastPass?: { run: RunReference; hash: string };
  firstFailure?: { run: RunReference; edited: boolean };
}

export interface Regression {
  id: string;
  job: string;
  /** The run since which it has failed every time. */
  since: RunReference;
  last_passed: RunReference;
  /** Its prompt or checks changed between those two runs, so the model may not be the cause. */
  edited: boolean;
}

export function caseHash({ worst }: CaseOutcome): string {
  return `${worst.prompt_hash} ${worst.checks_hash}`;
}

/** How each case has fared with one model. An error, or a run without the case, leaves it as it was. */
export class CaseHistory {
  readonly #states = new Map<string, CaseState>();

  /** Such as "25 (1 new, 2 edited)", against all that this model has run. */
  describe(outcomes: readonly CaseOutcome[], planned: number): string {
    const fresh = outcomes.filter(({ id }) => !this.#states.has(id)).length;
    const edited = outcomes.filter(
      (each) => (this.#states.get(each.id)?.hash ?? caseHash(each)) !== caseHash(each),
    ).length;
    const parts = [fresh > 0 && `${fresh} new`, edited > 0 && `${edited} edited`].filter(Boolean);
    return planned + (parts.length > 0 ? ` (${parts.join(", ")})` : "");
  }

  /** The cases whose result is the opposite of their last. */
  flips(outcomes: readonly CaseOutcome[]): { regressed: string[]; fixed: string[] } {
    const regressed = outcomes.filter(({ id, status }) => {
      const { lastPass, firstFailure } = this.#states.get(id) ?? {};
      return status === "fail" && lastPass && !firstFailure;
    });
    const fixed = outcomes.filter(
      ({ id, status }) => isPassing(status) && this.#states.get(id)?.firstFailure,
    );
    return { regressed: regressed.map(({ id }) => id), fixed: fixed.map(({ id }) => id) };
  }

  /** A case that is missing from one of the `wholeJobs` has been deleted. */
  add(run: RunReference, outcomes: readonly CaseOutcome[], wholeJobs: ReadonlySet<string>): void {
    const present = new Set(outcomes.map(({ id }) => id));
    for (const [id, { job }] of this.#states)
      if (wholeJobs.has(job) && !present.has(id)) this.#states.delete(id);
    for (const outcome of outcomes) {
      const hash = caseHash(outcome);
      const state = { ...this.#states.get(outcome.id), job: outcome.job, hash };
      if (isPassing(outcome.status))
        Object.assign(state, { lastPass: { run, hash }, firstFailure: undefined });
      if (outcome.status === "fail") state.firstFailure ??= { run, edited: state.lastPass?.hash !== hash };
      this.#states.set(outcome.id, state);
    }
  }

  /** The cases that passed once, and have failed ever since. */
  regressions(): Regression[] {
    return [...this.#states].flatMap(([id, { job, lastPass, firstFailure }]) =>
      lastPass && firstFailure
        ? { id, job, since: firstFailure.run, last_passed: lastPass.run, edited: firstFailure.edited }
        : [],
    );
  }
}
