import { z } from "zod";
import { settingsSchema } from "../../models/settings.js";
import { headerSchema } from "../../records/header.js";
import { type RecordKind, resultSchema, type StoredRecord } from "../../records/record.js";

export const CRITERIA = ["size", "speed"] as const;

/** The shared `model` names all the candidates, and `server` is the first one's. Each has a record of its own. */
const pickHeaderSchema = z.object({
  ...headerSchema.shape,
  by: z.enum(CRITERIA),
  /** In the order of their turns. */
  candidates: z.array(z.object({ model: z.string(), size_bytes: z.number().nullable() })),
  jobs: z.array(
    z.object({ job: z.string(), cases: z.int(), form_only: z.boolean(), incumbent: z.string().nullable() }),
  ),
  cases_hash: z.string(),
  chosen_settings: settingsSchema.partial(),
  repeat: z.int().positive(),
});

const standingSchema = z.object({
  job: z.string(),
  verdict: z.enum(["usable", "blocked", "undecided", "skipped"]),
  /** Why it is not usable. */
  reason: z.string().nullable(),
  cases_run: z.int(),
  /** How many more cases could have failed. */
  margin: z.int().nullable(),
  /** Only of a usable job: one that was stopped has answered its hardest cases alone. */
  outcomes: z.array(z.object({ id: z.string(), passed: z.boolean(), ms: z.number().nullable() })),
});

/** One candidate's turn. `id` is its name as it was given. */
const turnSchema = z.object({
  ...resultSchema.shape,
  digest: z.string().nullable(),
  /** Its record of `run`; null if it was not run. */
  record: z.string().nullable(),
  /** Where it ran, since times from two machines cannot be compared. */
  machine: z.string().nullable(),
  estimate_mb: z.number().nullable(),
  peak_memory_mb: z.number().nullable(),
  jobs: z.array(standingSchema),
});

export type PickHeader = z.infer<typeof pickHeaderSchema>;
export type Standing = z.infer<typeof standingSchema>;
export type Turn = z.infer<typeof turnSchema>;
export type PickRecord = StoredRecord<PickHeader, Turn>;

export const PICK_RECORD: RecordKind<PickHeader, Turn> = {
  command: "pick",
  header: pickHeaderSchema,
  result: turnSchema,
  plan: (header) => ({
    criterion: header.by,
    candidates: header.candidates.map(({ model }) => model),
    cases: header.cases_hash,
    "chosen settings": header.chosen_settings,
    "number of passes": header.repeat,
  }),
};

export function notRun(job: string, verdict: "skipped" | "undecided", reason: string): Standing {
  return { job, verdict, reason, cases_run: 0, margin: null, outcomes: [] };
}
