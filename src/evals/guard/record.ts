import { z } from "zod";
import { headerSchema } from "../../records/header.js";
import type { RecordKind, StoredRecord } from "../../records/record.js";
import { CACHE_CLEARINGS } from "../../runner/prompt-cache.js";
import { caseResultSchema } from "../../runner/result.js";

export const GUARDRAILS = [
  "determinism_cold",
  "determinism_warm",
  "format",
  "json",
  "json_constrained",
  "seed",
  "temperature",
  "top_p",
  "stop",
  "max_tokens",
  "overlong_prompt",
] as const;

export type Guardrail = (typeof GUARDRAILS)[number];

const guardHeaderSchema = z.object({
  ...headerSchema.shape,
  guardrails: z.array(z.enum(GUARDRAILS)),
  /** The ids of the determinism prompts, each asked `repeat` times. */
  prompts: z.array(z.string()),
  prompts_hash: z.string(),
  repeat: z.int(),
  prompt_cache: z.enum(CACHE_CLEARINGS),
});

/** The gate's result. Its `job` is the group of probes that it belongs to. */
const guardResultSchema = caseResultSchema.omit({
  max_tokens: true,
  max_tokens_chosen: true,
  retried: true,
  prompt_hash: true,
  checks_hash: true,
});

export type GuardHeader = z.infer<typeof guardHeaderSchema>;
export type GuardResult = z.infer<typeof guardResultSchema>;
export type GuardRecord = StoredRecord<GuardHeader, GuardResult>;

export const GUARD_RECORD: RecordKind<GuardHeader, GuardResult> = {
  command: "guard",
  header: guardHeaderSchema,
  result: guardResultSchema,
  plan: (header) => ({
    guardrails: header.guardrails,
    prompts: header.prompts_hash,
    "number of repeats": header.repeat,
  }),
};
