import { z } from "zod";
import type { Case } from "../../cases/case.js";
import { promptHash } from "../../cases/hashes.js";
import { type JobRules, passRateOf } from "../../cases/job-rules.js";
import { applyTuning, tuningSchema } from "../../cases/tuning.js";
import type { Checker } from "../../checks/checker.js";
import { isThinkingLevel, settingsSchema } from "../../models/settings.js";
import { headerSchema, type RecordedSettings } from "../../records/header.js";
import type { RecordKind, StoredRecord } from "../../records/record.js";
import { type CaseOutcome, outcomesOf } from "../../runner/outcome.js";
import { CACHE_CLEARINGS, CACHE_MODES } from "../../runner/prompt-cache.js";
import { type CaseResult, caseResultSchema } from "../../runner/result.js";
import type { RunnerOptions } from "../../runner/runner.js";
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
  /** How times were to be taken. Older records lack it; `timingOf` reads both. */
  timing: z.enum([...CACHE_MODES, "concurrent"]).optional(),
  /** How many cases ran at once, if more than one. */
  concurrency: z.int().optional(),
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
    "way of timing": [header.timing ?? "cold", header.prompt_cache === "warm", header.concurrency ?? 1],
  }),
};

type PlannedTiming = NonNullable<GateHeader["timing"]>;

export function plannedTiming({
  promptCache = "cold",
  concurrency = 1,
}: Pick<RunnerOptions, "promptCache" | "concurrency">): PlannedTiming {
  return concurrency > 1 ? "concurrent" : promptCache;
}

/** How a record's times were really taken. In a `cold_per_pass` run, a case could reuse the opening of the one before. */
export function timingOf({
  timing,
  prompt_cache,
}: GateHeader): PlannedTiming | "cold_per_pass" | "uncleared" {
  if (timing === "warm" || timing === "concurrent") return timing;
  if (prompt_cache === "not_cleared") return "uncleared";
  return timing === undefined && prompt_cache === "reloaded" ? "cold_per_pass" : "cold";
}

/** The header has the thinking mode that the warm-up showed, but many models reason only about harder prompts. */
export function settingsInForce({ header, results }: GateRecord): RecordedSettings {
  const { settings, tuning } = header;
  const telling = results.filter(
    (result) =>
      result.finish_reason !== null &&
      (tuning ? applyTuning(result.case, tuning) : result.case).settings?.think === undefined,
  );
  if (telling.some(({ reasoning }) => reasoning.trim() !== ""))
    return { ...settings, think: isThinkingLevel(settings.think) ? settings.think : "on" };
  return settings;
}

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

export function outcomesById(results: readonly CaseResult[]): Map<string, CaseOutcome> {
  return new Map(outcomesOf(results).map((outcome) => [outcome.id, outcome]));
}

/** Ollama lists `name` as `name:latest`, so records of one model hold either. */
export function untagged(model: string): string {
  return model.replace(/:latest$/, "");
}
