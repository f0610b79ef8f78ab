import { z } from "zod";
import type { Case } from "../../cases/case.js";
import { promptHash } from "../../cases/hashes.js";
import { type JobRules, passRateOf } from "../../cases/job-rules.js";
import { tuningSchema } from "../../cases/tuning.js";
import type { Checker } from "../../checks/checker.js";
import { settingsSchema } from "../../models/settings.js";
import { headerSchema } from "../../records/header.js";
import type { RecordKind, StoredRecord } from "../../records/record.js";
import { type CaseResult, caseResultSchema } from "../../runner/result.js";
import { CACHE_CLEARINGS } from "../../runner/runner.js";
import { groupBy } from "../../support/collections.js";
import { sha256OfJson } from "../../support/hash.js";

const plannedJobSchema = z.object({
  job: z.string(),
  cases: z.int(),
  /** How many cases the whole job has: more than `cases` if `--only` chose some of them. */
  suite_cases: z.int().optional(),
  min_pass_rate: z.number(),
  /** The user chose that rate. */
  min_pass_rate_set: z.boolean().optional(),
});

const gateHeaderSchema = z.object({
  ...headerSchema.shape,
  /** What the user set; `settings` is what was in force. */
  chosen_settings: settingsSchema.partial(),
  /** What a second pass changed; null for a cold run. */
  tuning: tuningSchema.nullable(),
  repeat: z.int().positive(),
  /** What was planned, so that an unfinished record shows what it lacks. */
  jobs: z.array(plannedJobSchema),
  /** Of every case's id, prompt and checks. */
  cases_hash: z.string(),
  load_ms: z.number(),
  prompt_cache: z.enum(CACHE_CLEARINGS),
  gpu_share: z.number().nullable(),
  /** The server's own figure for the model, which is not resident memory. */
  server_reported_mb: z.number().nullable(),
  /** The record whose answers were judged again to make this one. */
  rescored_from: z.string().optional(),
  rescored_at: z.string().optional(),
});

export type PlannedJob = z.infer<typeof plannedJobSchema>;
export type GateHeader = z.infer<typeof gateHeaderSchema>;
export type GateRecord = StoredRecord<GateHeader, CaseResult>;

export const GATE_RECORD: RecordKind<GateHeader, CaseResult> = {
  command: "run",
  header: gateHeaderSchema,
  result: caseResultSchema,
  plan: (header) => ({
    cases: [
      header.cases_hash,
      header.jobs.map(({ job, cases, min_pass_rate }) => [job, cases, min_pass_rate]).sort(),
    ],
    "chosen settings": header.chosen_settings,
    tuning: header.tuning,
    "number of passes": header.repeat,
  }),
};

/** The cases to run, and how they are judged. */
export interface Selection {
  cases: readonly Case[];
  /** The cases that they were chosen from. */
  suite: readonly Case[];
  checker: Checker;
  rules: JobRules;
}

export function describeCases({
  cases,
  suite,
  checker,
  rules,
}: Selection): Pick<GateHeader, "jobs" | "cases_hash"> {
  const whole = groupBy(suite, ({ job }) => job);
  return {
    jobs: [...groupBy(cases, ({ job }) => job)].map(([job, members]) => ({
      job,
      cases: members.length,
      suite_cases: whole.get(job)?.length,
      ...passRateOf(job, rules),
    })),
    cases_hash: sha256OfJson(
      cases.map((each) => `${each.id} ${promptHash(each)} ${checker.hashOf(each)}`).sort(),
    ),
  };
}
