import { z } from "zod";
import { settingsSchema } from "../../models/settings.js";
import { headerSchema } from "../../records/header.js";
import { type RecordKind, resultSchema, type StoredRecord } from "../../records/record.js";
import { caseResultSchema } from "../../runner/result.js";

export const CAUSES = ["answers", "time", "memory", "window"] as const;
export type Cause = (typeof CAUSES)[number];

/** Where a case's own text stands in the filler. The middle is first, as it is most often the hardest. */
export const DEPTHS = ["middle", "start", "end"] as const;
export type Depth = (typeof DEPTHS)[number];

/** The length that stands for the cases as they are written. */
export const OWN_LENGTH = 0;

const amount = z.number().nullable();

/** `settings.context` is the window for the cases as written. Each trial has its own. */
const contextHeaderSchema = z.object({
  ...headerSchema.shape,
  chosen_settings: settingsSchema.partial(),
  jobs: z.array(z.object({ job: z.string(), cases: z.int(), min_pass_rate: z.number() })),
  cases_hash: z.string(),
  max_tokens: z.int(),
  /** How many times a bracket is halved. */
  refine: z.int(),
  /** Null is the built-in filler. */
  filler: z.object({ paths: z.array(z.string()), hash: z.string() }).nullable(),
});

const place = {
  ...resultSchema.shape,
  job: z.string(),
  /** The length that was aimed at, in tokens. */
  target: z.int(),
};

/** One case at one length. The filler is not stored, since its seed makes it again. */
const caseLineSchema = z.object({
  ...place,
  kind: z.literal("case"),
  depth: z.enum(DEPTHS),
  filler: z.enum(["built-in", "user"]),
  filler_bytes: z.int(),
  result: caseResultSchema,
});

/** One job at one length. `attempt` 2 is the confirmation of a failure. */
const trialSchema = z.object({
  ...place,
  kind: z.literal("trial"),
  verdict: z.enum(["usable", "blocked", "undecided"]),
  /** False for a first failure, which has still to be confirmed. */
  decisive: z.boolean(),
  cause: z.enum(CAUSES).nullable(),
  reasons: z.array(z.string()),
  /** The context in force, where the server says. */
  window: amount,
  /** If nothing was sent because the window is too small: the longest prompt that leaves room for a reply. */
  room: amount,
  /** The prompts as the server counted them; null where it counted none. */
  shortest_tokens: amount,
  longest_tokens: amount,
  /** A trial ends once the job is blocked, so these may be fewer than its cases. */
  asked: z.int(),
  passed: z.int(),
  median_ttft_ms: amount,
  median_elapsed_ms: amount,
  peak_memory_mb: amount,
});

const contextResultSchema = z.discriminatedUnion("kind", [caseLineSchema, trialSchema]);

export type ContextHeader = z.infer<typeof contextHeaderSchema>;
export type ContextResult = z.infer<typeof contextResultSchema>;
export type ContextRecord = StoredRecord<ContextHeader, ContextResult>;
export type CaseLine = z.infer<typeof caseLineSchema>;
export type Trial = z.infer<typeof trialSchema>;

export const CONTEXT_RECORD: RecordKind<ContextHeader, ContextResult> = {
  command: "context",
  header: contextHeaderSchema,
  result: contextResultSchema,
  plan: (header) => ({
    cases: [
      header.cases_hash,
      header.jobs.map(({ job, cases, min_pass_rate }) => [job, cases, min_pass_rate]),
    ],
    "chosen settings": header.chosen_settings,
    lengths: [header.max_tokens, header.refine],
    filler: header.filler?.hash,
  }),
};
