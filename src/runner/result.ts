import { z } from "zod";
import { type Case, caseSchema } from "../cases/case.js";
import { turnCount } from "../cases/turns.js";
import { observationSchema } from "../checks/check.js";
import { type Checker, type Judgement, judgementSchema } from "../checks/checker.js";
import { fault } from "../checks/finding.js";
import { resultSchema } from "../records/record.js";
import { groupBy } from "../support/collections.js";
import { Conversation } from "./conversation.js";
import { timingSchema } from "./measurement.js";
import { addUp, type Reply, stepSchema } from "./steps.js";

/**
 * One attempt at one case. When a request itself failed, `finish_reason` and every measure are null.
 * For a conversation, the fields of a reply are those of all its steps together.
 */
export const caseResultSchema = z.object({
  ...resultSchema.shape,
  job: z.string(),
  ...judgementSchema.shape,
  ...observationSchema.shape,
  ...timingSchema.shape,
  /** Each reply by itself, for a case with tool results or follow-ups. */
  steps: z.array(stepSchema).optional(),
  /** Whether the request was sent a second time after a fault. */
  retried: z.boolean(),
  /** Further times of the same request, which a comparison took to tell a slowdown from noise. */
  extra_elapsed_ms: z.array(z.number()).optional(),
  /** The record in which it was measured, if that is another one. */
  reused_from: z.string().optional(),
  /** As written: a tuning, which the header holds, changes neither it nor its hashes. */
  case: caseSchema,
  prompt_hash: z.string(),
  checks_hash: z.string(),
});

export type CaseResult = z.infer<typeof caseResultSchema>;

/** A stored answer under the checks of `testCase`, which must have the same prompt. */
export async function rejudge(result: CaseResult, testCase: Case, checker: Checker): Promise<CaseResult> {
  const judgement = result.finish_reason === null ? {} : await replay(result, testCase, checker);
  return {
    ...result,
    flag_tables: undefined,
    ...judgement,
    job: testCase.job,
    case: testCase,
    checks_hash: checker.hashOf(testCase),
  };
}

/** Whether a check or a limit ended the attempt early, so that other checks could need replies that are not stored. */
export function wasCutShort({ finish_reason, failures, steps, case: testCase }: CaseResult): boolean {
  if (finish_reason === "abandoned" || failures.includes("too_many_steps")) return true;
  return steps !== undefined && (steps.at(-1)?.turn ?? 0) < turnCount(testCase);
}

function replay(result: CaseResult, testCase: Case, checker: Checker): Promise<Judgement> {
  const stored = result.steps ?? [{ ...result, turn: 1 }];
  return new Conversation(testCase, checker).play(async ({ length }, turn) => {
    const step = stored[length];
    if (step?.turn === turn) return step;
    return fault("cut_short", "The conversation was stopped under earlier checks. Run the case again.");
  });
}

/** For each turn that was reached, its last reply with the calls of all its steps. */
export function repliesByTurn(result: CaseResult): Reply[] {
  if (!result.steps) return [result];
  return [...groupBy(result.steps, ({ turn }) => turn).values()].flatMap((steps) => addUp(steps) ?? []);
}
