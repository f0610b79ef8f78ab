import type { Header } from "../../records/header.js";
import type { CaseResult } from "../../runner/result.js";

/** Something that differs from the run before. Null is unknown. */
export interface Change {
  what: string;
  before: string | null;
  after: string | null;
}

export interface JudgedJob {
  job: string;
  verdict: "usable" | "blocked" | "undecided";
  passing: number;
  errors: number;
  cases: number;
  /** How many cases the whole job has; null if unknown. */
  suite_cases: number | null;
}

/** What a history needs of one record. `Setup` is how the model was served and asked. */
export interface PastRun<Setup> {
  record: string;
  /** The same for a record and those that were rescored from it. */
  id: string;
  header: Header & { repeat: number; cases_hash: string; rescored_at?: string };
  tuned: boolean;
  finished: boolean;
  jobs: JudgedJob[];
  results: CaseResult[];
  setup: Setup;
}

/** The gate's rules for what sets two runs apart. */
export interface SetupRules<Setup> {
  changes(before: Setup, after: Setup): Change[];
  timesAreComparable(before: Setup, after: Setup): boolean;
}
