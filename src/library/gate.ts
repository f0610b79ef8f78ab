import { selectCases } from "../cases/suite.js";
import type { CustomCheck } from "../checks/custom.js";
import type { Thresholds } from "../config/config.js";
import { openChecker, openProject } from "../config/project.js";
import { type Comparison, compareMatches } from "../gate/compare/compare.js";
import { matchRuns } from "../gate/compare/match.js";
import { GATE_RECORD } from "../gate/record.js";
import { runGate } from "../gate/run.js";
import { type RunSummary, summarizeRun } from "../gate/summary.js";
import { withModel } from "../models/connect.js";
import { readFinished } from "../records/read.js";
import { defaultRecordPath, RecordWriter } from "../records/writer.js";
import { InputError } from "../support/errors.js";
import { configOf, type ModelOptions, subjectOf } from "./model.js";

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

/** What `swapgate run --json` gives. The summary's `record` is the path to compare or report from. */
export async function runCases(options: RunOptions): Promise<RunSummary> {
  const { repeat = 1, only, resume, signal, onProgress } = options;
  if (!Number.isInteger(repeat) || repeat < 1)
    throw new InputError(`repeat is ${repeat}.`, "Give a whole number from 1 up.");
  const config = configOf(options);
  const subject = subjectOf(options, config);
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
  });
  try {
    return summarizeRun(
      await withModel(subject.target, control, (model) => runGate(model, plan, writer, control)),
    );
  } finally {
    writer.close();
  }
}

/** What `swapgate compare --json` gives for two records. */
export async function compareRuns(
  baseline: string,
  candidate: string,
  options: CompareOptions = {},
): Promise<Comparison> {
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
