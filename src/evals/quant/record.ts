import { z } from "zod";
import { STATUSES } from "../../checks/status.js";
import { headerSchema } from "../../records/header.js";
import { servingOf } from "../../records/identity.js";
import { type RecordKind, resultSchema, type StoredRecord } from "../../records/record.js";

export const SCORINGS = ["exact", "bounded"] as const;
export type Scoring = (typeof SCORINGS)[number];

const amount = z.number().nullable();

const comparedSchema = z.object({
  ...headerSchema.pick({ model: true, server: true, threads: true }).shape,
  size_mb: amount,
  scoring: z.enum(SCORINGS),
  /** Why it is not exact. */
  scoring_reason: z.string().nullable(),
});

/** `model`, `server` and `settings` are the reference's. */
const quantHeaderSchema = z.object({
  ...headerSchema.shape,
  size_mb: amount,
  models: z.array(comparedSchema),
  /** Null when the reference's answers are scored. */
  text: z
    .object({ path: z.string(), hash: z.string(), context: z.int(), chunks: z.int().nullable() })
    .nullable(),
  /** Of every case's id, prompt and checks; null when no cases are run. */
  cases_hash: z.string().nullable(),
});

/** Models are numbered as on the command line: the reference is 0. */
const modelNumber = z.int().min(0);

/** How one model did at generating. */
const runLineSchema = z.object({
  ...resultSchema.shape,
  kind: z.literal("run"),
  model: modelNumber,
  /** The record of its run of the cases. */
  record: z.string().nullable(),
  cases: z.array(z.object({ id: z.string(), status: z.enum(STATUSES), reason: z.string().nullable() })),
  tokens_per_second: amount,
  peak_memory_mb: amount,
});

const answerSchema = z.object({ id: z.string(), prompt: z.string(), answer: z.string() });

/** What is scored with cases. It is stored, because a second sitting might get other answers. */
const answersLineSchema = z.object({
  ...resultSchema.shape,
  kind: z.literal("answers"),
  answers: z.array(answerSchema),
  left_out: z.array(z.object({ id: z.string(), reason: z.string() })),
  /** False when the server does not show its chat template, and the prompts are the bare messages. */
  templated: z.boolean(),
});

/** One model against the reference, on one answer or one chunk of the text. */
const scoreLineSchema = z.object({
  ...resultSchema.shape,
  kind: z.literal("score"),
  model: modelNumber,
  passage: z.string(),
  /** At each position, in nats. */
  kl: z.array(z.number()),
  /** At how many positions both found the same token likeliest. */
  same_top: z.int(),
});

const quantResultSchema = z.discriminatedUnion("kind", [runLineSchema, answersLineSchema, scoreLineSchema]);

export type QuantHeader = z.infer<typeof quantHeaderSchema>;
export type QuantResult = z.infer<typeof quantResultSchema>;
export type QuantRecord = StoredRecord<QuantHeader, QuantResult>;
export type RunLine = z.infer<typeof runLineSchema>;
export type AnswersLine = z.infer<typeof answersLineSchema>;
export type ScoreLine = z.infer<typeof scoreLineSchema>;
export type Answer = z.infer<typeof answerSchema>;

export const QUANT_RECORD: RecordKind<QuantHeader, QuantResult> = {
  command: "quant",
  header: quantHeaderSchema,
  result: quantResultSchema,
  plan: ({ models, text, cases_hash }) => ({
    "models to compare": models.map((each) => [each.model.served, each.model.digest, servingOf(each)]),
    "scoring method": models.map(({ scoring }) => scoring),
    text: text && [text.hash, text.context, text.chunks],
    cases: cases_hash,
  }),
};
