import { z } from "zod";
import { type Header, headerSchema } from "../records/header.js";
import type { GateRun } from "./run.js";

/** The `compare` command that measured a record, which the record keeps so that `--resume` needs nothing else. */
const comparisonSchema = headerSchema.shape.invocation.unwrap().extend({
  side: z.enum(["baseline", "candidate"]),
  /** Where the candidate's record was to go. */
  out: z.string().optional(),
});

export type ComparisonOrigin = z.infer<typeof comparisonSchema>;

export function asPartOf(comparison: ComparisonOrigin, run: GateRun): GateRun {
  const options = { ...run.origin.invocation?.options, comparison };
  return { ...run, origin: { ...run.origin, invocation: { operands: [], options } } };
}

export function comparisonBehind(header: Header | undefined): ComparisonOrigin | undefined {
  return comparisonSchema.safeParse(header?.invocation?.options.comparison).data;
}
