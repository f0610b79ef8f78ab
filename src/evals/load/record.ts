import { z } from "zod";
import { memoryReadingSchema } from "../../machine/memory/meter.js";
import { headerSchema } from "../../records/header.js";
import { type RecordKind, resultSchema, type StoredRecord } from "../../records/record.js";
import { groupBy } from "../../support/collections.js";
import { type Cell, cellId, cellSchema } from "./plan.js";

const amount = z.number().nullable();

const loadHeaderSchema = z.object({
  ...headerSchema.shape,
  cells: z.array(cellSchema),
  /** In each cell. */
  requests: z.int(),
  timeout_ms: z.number(),
  /** Of the prompts, without the prefixes that keep a cache cold. */
  prompts_hash: z.string(),
  limits: z.object({ ttft_ms: amount, elapsed_ms: amount }),
});

/** What can be known only of a cell as a whole. */
const cellEndSchema = z.object({
  ...memoryReadingSchema.shape,
  /** How late swapgate itself was to see events, at the 99th percentile. */
  client_lag_ms: z.number(),
  /** The share of the time that swapgate was working, not waiting. */
  client_busy: z.number(),
});

/** One request. Its times count from `start_ms`, the moment in its cell when it was due. */
const loadResultSchema = z.object({
  ...resultSchema.shape,
  cell: z.string(),
  case_id: z.string(),
  status: z.enum(["ok", "error"]),
  /** `timeout`, or the kind of fault. */
  error: z.string().nullable(),
  error_detail: z.string().nullable(),
  start_ms: z.number(),
  /** How long after it was due it was sent. */
  sent_ms: z.number(),
  ttft_ms: amount,
  last_token_ms: amount,
  elapsed_ms: z.number(),
  inter_token_ms: amount,
  longest_gap_ms: amount,
  prompt_tokens: amount,
  output_tokens: amount,
  tokens_per_second: amount,
  finish_reason: z.string().nullable(),
  /** Null when no limit applies. */
  within_limits: z.boolean().nullable(),
  /** On the last line of a cell, which it marks as finished. */
  cell_end: cellEndSchema.optional(),
});

export type LoadHeader = z.infer<typeof loadHeaderSchema>;
export type LoadResult = z.infer<typeof loadResultSchema>;
export type CellEnd = z.infer<typeof cellEndSchema>;
export type LoadRecord = StoredRecord<LoadHeader, LoadResult>;

export const LOAD_RECORD: RecordKind<LoadHeader, LoadResult> = {
  command: "load",
  header: loadHeaderSchema,
  result: loadResultSchema,
  plan: (header) => ({
    cells: header.cells,
    "number of requests": header.requests,
    prompts: header.prompts_hash,
    limits: [header.limits, header.timeout_ms],
  }),
};

export interface FinishedCell {
  cell: Cell;
  /** In the order they were due. */
  results: LoadResult[];
  end: CellEnd;
}

/** An interrupted cell holds only its fastest requests, so it counts for nothing and is run again whole. */
export function finishedCells({ header, results }: LoadRecord): FinishedCell[] {
  const byCell = groupBy(results, ({ cell }) => cell);
  return header.cells.flatMap((cell) => {
    const all = byCell.get(cellId(cell)) ?? [];
    const last = all.find(({ cell_end }) => cell_end);
    if (!last?.cell_end) return [];
    const kept = all.filter(({ attempt }) => attempt === last.attempt);
    return { cell, results: kept.sort((a, b) => a.start_ms - b.start_ms), end: last.cell_end };
  });
}
