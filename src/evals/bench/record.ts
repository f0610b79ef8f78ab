import { z } from "zod";
import { headerSchema } from "../../records/header.js";
import { type RecordKind, resultSchema, type StoredRecord } from "../../records/record.js";
import { METHODS } from "../../scoring/scorer.js";
import { styleSchema } from "../../tasks/prompts.js";
import { itemResultSchema } from "../../tasks/result.js";

const plannedTaskSchema = z.object({
  task: z.string(),
  scoring: z.enum(METHODS),
  metrics: z.array(z.string()),
  /** How many items were selected. */
  items: z.int(),
  style: styleSchema.required({ shots: true }),
  /** Of the selected subjects. */
  categories: z.record(z.string(), z.string()),
  /** `hash` covers the selected items, their examples and the task's definition. */
  data: z.object({ origin: z.string(), revision: z.string().nullable(), hash: z.string() }),
});

const benchHeaderSchema = headerSchema.extend({
  scoring: z.object({ method: z.enum(METHODS), source: z.string(), reason: z.string() }),
  tasks: z.array(plannedTaskSchema),
  /** Set when the run was to stop once it knew how it compares with a baseline. */
  until_decided: z.object({ margin: z.number() }).nullable(),
});

const benchResultSchema = resultSchema.extend(itemResultSchema.shape);

export type PlannedTask = z.infer<typeof plannedTaskSchema>;
export type BenchHeader = z.infer<typeof benchHeaderSchema>;
export type BenchResult = z.infer<typeof benchResultSchema>;
export type BenchRecord = StoredRecord<BenchHeader, BenchResult>;

export const BENCH_RECORD: RecordKind<BenchHeader, BenchResult> = {
  command: "bench",
  header: benchHeaderSchema,
  result: benchResultSchema,
  plan: ({ scoring, tasks, until_decided }) => ({
    "scoring method": [scoring.method, scoring.source],
    items: tasks.map(({ task, data }) => [task, data.hash]),
    prompts: tasks.map(({ style }) => style),
    "stopping rule": until_decided,
  }),
};

/** One task's results in the order of its data, whichever order they were scored in. */
export function resultsOf({ results }: BenchRecord, task: string): BenchResult[] {
  const { compare } = new Intl.Collator("en", { numeric: true });
  return results.filter((result) => result.task === task).sort((a, b) => compare(a.id, b.id));
}
