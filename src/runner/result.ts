import { z } from "zod";
import { type Case, caseSchema } from "../cases/case.js";
import { observationSchema } from "../checks/check.js";
import { type Checker, judgementSchema } from "../checks/checker.js";
import { resultSchema } from "../records/record.js";
import { timingSchema } from "./measurement.js";

/** One attempt at one case. When the request itself failed, `finish_reason` and every measure are null. */
export const caseResultSchema = z.object({
  ...resultSchema.shape,
  job: z.string(),
  ...judgementSchema.shape,
  ...observationSchema.shape,
  ...timingSchema.shape,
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
  const judgement = result.finish_reason === null ? {} : await checker.judge(testCase, result);
  return {
    ...result,
    flag_tables: undefined,
    ...judgement,
    job: testCase.job,
    case: testCase,
    checks_hash: checker.hashOf(testCase),
  };
}
