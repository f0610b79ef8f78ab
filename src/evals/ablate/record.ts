import { z } from "zod";
import { tuningSchema } from "../../cases/tuning.js";
import { STATUSES } from "../../checks/status.js";
import { headerSchema } from "../../records/header.js";
import { type RecordKind, resultSchema, type StoredRecord } from "../../records/record.js";
import { METHODS } from "../../scoring/scorer.js";
import { styleSchema } from "../../tasks/prompts.js";

export const BASELINE = "baseline";
export const INTERVALS = ["wilson", "bootstrap"] as const;

const itemsSchema = z.object({ items: z.int(), items_hash: z.string() });

/** The baseline is the first variant. `hash` covers all that a variant sends to the model. */
const designSchema = z.discriminatedUnion("on", [
  itemsSchema.extend({
    on: z.literal("task"),
    task: z.string(),
    metric: z.string(),
    scoring: z.object({ method: z.enum(METHODS), source: z.string() }),
    data: z.object({ origin: z.string(), revision: z.string().nullable() }),
    variants: z.array(z.object({ name: z.string(), changes: styleSchema, hash: z.string() })),
  }),
  itemsSchema.extend({
    on: z.literal("cases"),
    variants: z.array(z.object({ name: z.string(), changes: tuningSchema, hash: z.string() })),
  }),
]);

const ablateHeaderSchema = headerSchema.extend({
  design: designSchema,
  interval: z.enum(INTERVALS),
  /** Set when each variant was to stop once it was known how it compares with the baseline. */
  until_decided: z.object({ margin: z.number() }).nullable(),
});

/** What one variant made of one item, be it a benchmark's question or a case. */
const answerSchema = z.object({
  item: z.string(),
  /** A benchmark's subject, or a case's job. */
  subject: z.string().nullable(),
  status: z.enum([...STATUSES, "undecided"]),
  question: z.string(),
  expected: z.string().nullable(),
  prediction: z.string().nullable(),
  logprobs: z.array(z.number()).optional(),
  output: z.string().optional(),
  /** The checks that a case failed. */
  failures: z.array(z.string()).optional(),
  error: z.string().optional(),
  /** The findings of a case that had an error, which tell whether a retry can help. */
  error_codes: z.array(z.string()).optional(),
  /** The input lost its beginning to fit the context. */
  truncated: z.boolean(),
  prompt_tokens: z.int().nullable(),
  /** Null when the cache answered, or the request failed. */
  cost: z.object({ requests: z.int(), ms: z.number() }).nullable(),
});

const ablateResultSchema = resultSchema.extend({ variant: z.string(), ...answerSchema.shape });

export type Design = z.infer<typeof designSchema>;
export type Answer = z.infer<typeof answerSchema>;
export type AblateHeader = z.infer<typeof ablateHeaderSchema>;
export type AblateResult = z.infer<typeof ablateResultSchema>;
export type AblateRecord = StoredRecord<AblateHeader, AblateResult>;

export const ABLATE_RECORD: RecordKind<AblateHeader, AblateResult> = {
  command: "ablate",
  header: ablateHeaderSchema,
  result: ablateResultSchema,
  plan: ({ design, interval, until_decided }) => ({
    items: design.items_hash,
    variants: design.variants.map(({ name, hash }) => [name, hash]),
    "scoring method": design.on === "task" ? design.scoring : null,
    "kind of interval": interval,
    "stopping rule": until_decided,
  }),
};

/** A variant's name holds no colon. */
export function resultId(variant: string, item: string): string {
  return `${variant}:${item}`;
}

/** Null for a failed request, and for an item that bounded scoring cannot decide. */
export function isRight(answer: Answer | undefined): boolean | null {
  if (!answer || answer.status === "error" || answer.status === "undecided") return null;
  return answer.status !== "fail";
}
