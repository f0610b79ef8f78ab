import type { CaseOutcome } from "../../runner/outcome.js";
import { sha256 } from "../../support/hash.js";
import { caseHash } from "./cases.js";

/** Figures of one model and job can be compared where these numbers are equal. Null compares with none. */
export interface Lines {
  passes: number | null;
  /** Of time and of memory. */
  measures: number | null;
}

interface Last<Setup> {
  passes: number;
  measures: number;
  cases: string;
  prompts: string;
  setup: Setup;
}

/** Numbers the stretches of one model's runs in which a job's figures mean the same. */
export class LineNumbers<Setup> {
  readonly #last = new Map<string, Last<Setup>>();
  readonly #timesAreComparable: (before: Setup, after: Setup) => boolean;

  constructor(timesAreComparable: (before: Setup, after: Setup) => boolean) {
    this.#timesAreComparable = timesAreComparable;
  }

  /** For a run that has answered every case of the job. More attempts give a case more chances to fail. */
  next(job: string, outcomes: readonly CaseOutcome[], repeat: number, setup: Setup): Lines {
    const digest = (partOf: (outcome: CaseOutcome) => string): string =>
      sha256(
        outcomes
          .map((outcome) => `${outcome.id} ${partOf(outcome)}`)
          .sort()
          .join("\n"),
      );
    const cases = `${repeat} ${digest(caseHash)}`;
    const prompts = digest(({ worst }) => worst.prompt_hash);
    const last = this.#last.get(job);
    const isTimedAlike = last?.prompts === prompts && this.#timesAreComparable(last.setup, setup);
    const lines = {
      passes: (last?.passes ?? 0) + Number(last?.cases !== cases),
      measures: (last?.measures ?? 0) + Number(!isTimedAlike),
    };
    this.#last.set(job, { ...lines, cases, prompts, setup });
    return lines;
  }
}
