import { z } from "zod";
import { filledText } from "../cases/fields.js";
import type { CustomCheck } from "../checks/custom.js";
import { type Thresholds, thresholdsSchema } from "../config/config.js";
import type { Comparison } from "../evals/gate/compare/compare.js";
import { type RunSummary, summarizeRun } from "../evals/gate/summary.js";
import { CACHE_MODES } from "../runner/prompt-cache.js";
import { InputError } from "../support/errors.js";
import type { Control } from "../support/progress.js";
import { sizeText } from "../support/quantities.js";
import type { Source } from "./baselines.js";
import { type CompareChoices, compareSources } from "./compare.js";
import { configOf, type ModelOptions } from "./model.js";
import { checked, modelOptionsSchema } from "./options.js";
import { type PromoteOptions, type Promotion, promoteRecord } from "./promote.js";
import { measureRun, resolveRun } from "./run.js";

export interface RunOptions extends ModelOptions {
  /** Files or folders; by default cases/, else the starter suite. */
  cases?: string[];
  /** Your own checks, by the names that cases use under `checks`. */
  checks?: Record<string, CustomCheck>;
  /** Case ids or jobs. */
  only?: string[];
  repeat?: number;
  /** Whether each case is timed with nothing cached, the default, or with its opening cached. */
  promptCache?: "cold" | "warm";
  /** Cases at once. Their times then decide nothing. */
  concurrency?: number;
  /** Asks critical and hard cases first, and stops once the verdict cannot change. */
  untilDecided?: boolean;
  /** A ceiling on resident memory, such as "20G". */
  maxMemory?: string;
  /** The record to write; by default in runs/. */
  out?: string;
  /** Continues the record at `out`. */
  resume?: boolean;
}

export interface CompareOptions extends Omit<RunOptions, "model" | "only" | "concurrency"> {
  /** Compares, and measures, only these jobs. */
  jobs?: string[];
  /** Measures the named models even if stored runs answer their cases. */
  fresh?: boolean;
  thresholds?: Partial<Thresholds>;
}

const names = z.array(filledText).min(1).optional();
const runOptionsSchema = modelOptionsSchema.extend({
  cases: names,
  checks: z.record(z.string(), z.function()).optional(),
  only: names,
  repeat: z.int().positive().optional(),
  promptCache: z.enum(CACHE_MODES).optional(),
  concurrency: z.int().positive().optional(),
  untilDecided: z.boolean().optional(),
  maxMemory: sizeText.optional(),
  out: filledText.optional(),
  resume: z.boolean().optional(),
});
const compareOptionsSchema = runOptionsSchema.omit({ model: true, only: true, concurrency: true }).extend({
  jobs: names,
  fresh: z.boolean().optional(),
  thresholds: thresholdsSchema.partial().optional(),
});
const promoteOptionsSchema = z
  .strictObject({ jobs: names, force: z.boolean(), onProgress: z.function() })
  .partial();
const sourceSchema = z.union(
  [z.strictObject({ record: filledText }), z.strictObject({ model: filledText })],
  "should be { record } or { model }",
);

/** What `swapgate run --json` gives. The summary's `record` is the path to compare or report from. */
export async function runCases(options: RunOptions): Promise<RunSummary> {
  checked("options", runOptionsSchema, options);
  const [choices, control] = [choicesOf(options), controlOf(options)];
  const run = await resolveRun(choices, configOf(options), control);
  return summarizeRun(await measureRun(run, choices, control));
}

/** What `swapgate compare --json` gives. A model is measured where no stored run answers; act on `cleared`. */
export async function compare(
  baseline: Source | "incumbents",
  candidate: Source,
  options: CompareOptions = {},
): Promise<Comparison> {
  if (baseline !== "incumbents") checked("baseline", sourceSchema, baseline);
  checked("candidate", sourceSchema, candidate);
  checked("options", compareOptionsSchema, options);
  const [choices, control] = [choicesOf(options), controlOf(options)];
  return (await compareSources(baseline, candidate, choices, configOf(options), control)).comparison;
}

/** `compare` for the paths of two records. */
export function compareRuns(
  baseline: string,
  candidate: string,
  options: CompareOptions = {},
): Promise<Comparison> {
  return compare({ record: baseline }, { record: candidate }, options);
}

/** What `swapgate promote --json` gives. It writes swapgate.lock and incumbents/ in the working folder. */
export async function promote(record: string, options: PromoteOptions = {}): Promise<Promotion> {
  checked("record", filledText, record);
  checked("options", promoteOptionsSchema, options);
  return promoteRecord(record, options);
}

function choicesOf({ resume, ...options }: CompareOptions): CompareChoices {
  if (resume && options.out === undefined)
    throw new InputError("options: resume needs a record to continue.", "Name it with out.");
  return { ...options, resume: resume ? options.out : undefined };
}

function controlOf({ signal, onProgress }: Control): Control {
  return { signal, onProgress };
}
