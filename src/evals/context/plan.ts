import type { Case } from "../../cases/case.js";
import type { Checker } from "../../checks/checker.js";
import type { Subject } from "../../config/subject.js";
import type { CaseOutcome } from "../../runner/outcome.js";
import type { UserFiller } from "./filler.js";
import type { Trial } from "./record.js";
import type { Bounds } from "./search.js";

export const CONTEXT_DEFAULTS: Bounds = { maxTokens: 32_768, refine: 2 };

export interface JobPlan {
  job: string;
  cases: readonly Case[];
  min_pass_rate: number;
  /** The gate's rule. It may be given only some of the cases, and then blocks only if the rest cannot matter. */
  judge(outcomes: readonly CaseOutcome[]): Pick<Trial, "verdict" | "reasons">;
}

export interface ContextPlan extends Pick<Subject, "settings" | "process">, Bounds {
  jobs: JobPlan[];
  casesHash: string;
  checker: Checker;
  filler?: UserFiller;
}
