import { z } from "zod";
import { filledText, size } from "../cases/fields.js";
import { selectCases } from "../cases/suite.js";
import type { CustomCheck } from "../checks/custom.js";
import { type Thresholds, thresholdsSchema } from "../config/config.js";
import { openChecker, openProject } from "../config/project.js";
import { resolveSubject, type Subject } from "../config/subject.js";
import { type Comparison, compareMatches } from "../evals/gate/compare/compare.js";
import { matchRuns } from "../evals/gate/compare/match.js";
import { GATE_RECORD } from "../evals/gate/record.js";
import { runGate } from "../evals/gate/run.js";
import { type RunSummary, summarizeRun } from "../evals/gate/summary.js";
import { isEmbedded, withModel } from "../models/connect.js";
import { parseAddress } from "../models/http/address.js";
import type { Invocation } from "../records/header.js";
import { readFinished } from "../records/read.js";
import { defaultRecordPath, RecordWriter } from "../records/writer.js";
import { defined } from "../support/collections.js";
import { configOf, type ModelOptions } from "./model.js";
import { checked, modelOptionsSchema } from "./options.js";

export interface RunOptions extends ModelOptions {
  /** Files or folders; by default cases/, else the starter suite. */
  cases?: string[];
  /** Your own checks, by the names that cases use under `checks`. */
  checks?: Record<string, CustomCheck>;
  /** Case ids or jobs. */
  only?: string[];
  repeat?: number;
  /** A ceiling on resident memory, such as "20G". */
  maxMemory?: string;
  /** The record to write; by default in runs/. */
  out?: string;
  /** Continues the record at `out`. */
  resume?: boolean;
}

export interface CompareOptions extends Pick<RunOptions, "checks" | "config"> {
  thresholds?: Partial<Thresholds>;
}

const checks = z.record(z.string(), z.function()).optional();
const runOptionsSchema = modelOptionsSchema.extend({
  cases: z.array(filledText).min(1).optional(),
  checks,
  only: z.array(filledText).min(1).optional(),
  repeat: z.int().positive().optional(),
  maxMemory: size.optional(),
  out: filledText.optional(),
  resume: z.boolean().optional(),
});
const compareOptionsSchema = z
  .strictObject({ checks, config: filledText, thresholds: thresholdsSchema.partial() })
  .partial();

/** What `swapgate run --json` gives. The summary's `record` is the path to compare or report from. */
export async function runCases(options: RunOptions): Promise<RunSummary> {
  checked("options", runOptionsSchema, options);
  const { repeat = 1, only, resume, signal, onProgress } = options;
  const config = configOf(options);
  const subject = resolveSubject(options, config);
  const { suite, checker } = await openProject(options, config);
  for (const text of suite.warnings) onProgress?.({ type: "warning", text });
  const plan = {
    ...subject,
    cases: only ? selectCases(suite.cases, only) : suite.cases,
    checker,
    rules: config,
    repeat,
  };

  const control = { signal, onProgress };
  const writer = await RecordWriter.open(GATE_RECORD, {
    path: options.out ?? defaultRecordPath(options.model),
    resume,
    invocation: invocationOf(options, subject),
  });
  try {
    return summarizeRun(
      await withModel(subject.target, control, (model) => runGate(model, plan, writer, control)),
    );
  } finally {
    writer.close();
  }
}

/** The options with which `swapgate run` would make the same record, for `rescore`, `compare` and `--resume`. */
function invocationOf(options: RunOptions, { target }: Subject): Invocation {
  const { model, backend, apiKeyEnv, threads, config, cases, only, repeat, maxMemory } = options;
  const host = isEmbedded(target) ? undefined : target.host && parseAddress(target.host).base;
  const {
    top_p: topP,
    top_k: topK,
    repeat_penalty: repeatPenalty,
    max_tokens: maxTokens,
    ...alike
  } = options.settings ?? {};
  const where = { model, host, backend, apiKeyEnv, threads, config };
  const settings = { ...alike, topP, topK, repeatPenalty, maxTokens };
  return { operands: [], options: defined({ ...where, ...settings, cases, only, repeat, maxMemory }) };
}

/** What `swapgate compare --json` gives for two records. */
export async function compareRuns(
  baseline: string,
  candidate: string,
  options: CompareOptions = {},
): Promise<Comparison> {
  checked("options", compareOptionsSchema, options);
  const config = configOf(options);
  const match = await matchRuns(
    await readFinished(baseline, GATE_RECORD),
    await readFinished(candidate, GATE_RECORD),
    {
      checker: await openChecker(options, config),
    },
  );
  return compareMatches([match], { ...config.compare, ...options.thresholds });
}
