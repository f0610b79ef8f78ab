import type { Config, Thresholds } from "../config/config.js";
import { openChecker } from "../config/project.js";
import { type Comparison, compareMatches } from "../evals/gate/compare/compare.js";
import { type Match, matchRuns } from "../evals/gate/compare/match.js";
import { DEFAULT_THRESHOLDS } from "../evals/gate/compare/rules.js";
import { assertTwoModels } from "../evals/gate/compare/setup.js";
import type { GateRecord } from "../evals/gate/record.js";
import type { Invocation } from "../records/header.js";
import { defined } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { assignJobs, type Baseline, readBaselines, readSource, type Source } from "./baselines.js";
import { assertKeepsConfig, sharedSuiteOf } from "./inherited.js";
import { loadProject } from "./project.js";
import type { GateControl, RunChoices } from "./run.js";

export interface CompareChoices extends Omit<RunChoices, "model" | "only" | "require" | "concurrency"> {
  fresh?: boolean;
  thresholds?: Partial<Thresholds>;
  /** What was typed, if this is the command. */
  invocation?: Invocation;
  /** A record of the baseline to continue. `resume` is the candidate's. */
  resumeBaseline?: string;
}

export interface CompareRequest {
  choices: CompareChoices;
  config: Config;
  thresholds: Thresholds;
  control: GateControl;
}

export interface Matched {
  matches: Match[];
  /** What was measured again or not compared. */
  notes: string[];
  /** Which stored runs were used. */
  reuses: string[];
}

/** The notes of its `comparison` begin with its `reuses`. */
export interface Compared extends Omit<Matched, "notes"> {
  comparison: Comparison;
}

/** The one way in which two sides are compared: the command, `report` and the library all come here. */
export async function compareSources(
  baseline: Source | "incumbents",
  candidate: Source,
  choices: CompareChoices,
  config: Config,
  control: GateControl,
): Promise<Compared> {
  const thresholds = { ...DEFAULT_THRESHOLDS, ...config.compare, ...defined(choices.thresholds ?? {}) };
  const request = { choices: defined(choices), config, thresholds, control };
  const baselines = await readBaselines(baseline);
  const run = await readSource(candidate);
  if (typeof run !== "string") assertNothingToMeasure(run, choices);
  const { matches, notes, reuses } =
    typeof run !== "string" && baselines.every(isStored)
      ? await matchStored(baselines, run, request)
      : await (await import("./compare-models.js")).matchMeasured(baselines, run, request);
  const comparison = compareMatches(matches, thresholds);
  comparison.notes.unshift(...reuses, ...notes);
  return { comparison, matches, reuses };
}

async function matchStored(
  baselines: Baseline<GateRecord>[],
  candidate: GateRecord,
  { choices, config, control }: CompareRequest,
): Promise<Matched> {
  const { repeat, fresh, settings, promptCache } = choices;
  const stray = firstFlagOf({ repeat, fresh: fresh || undefined, prompt_cache: promptCache, ...settings });
  if (stray) throw new InputError(`${stray} is for measuring, but both sides are records.`, "Leave it out.");
  const records = [...baselines.map(({ run }) => run), candidate];
  const usesSuite = (choices.cases ?? choices.maxMemory ?? choices.flagTables) !== undefined;
  if (usesSuite) for (const record of records) assertKeepsConfig(record, choices);
  const project = usesSuite
    ? await loadProject({ ...sharedSuiteOf(records, choices), ...choices }, config, control)
    : undefined;
  const suite = project && { cases: project.suite.cases, rules: config };
  const checker = project?.checker ?? (await openChecker(choices, config));
  const planned = suite?.cases ?? records.flatMap(({ header }) => header.jobs);
  const { sides, notes } = assignJobs(baselines, planned, choices.jobs);
  for (const { run } of sides) assertTwoModels(run.header, candidate.header);
  const matches = sides.map(({ run, jobs }) => matchRuns(run, candidate, { checker, suite, jobs }));
  return { matches: await Promise.all(matches), notes, reuses: [] };
}

function isStored(baseline: Baseline): baseline is Baseline<GateRecord> {
  return typeof baseline.run !== "string";
}

function assertNothingToMeasure(
  { path }: GateRecord,
  { tuning, out, resume, untilDecided }: CompareChoices,
): void {
  const stray = firstFlagOf({ tuning, out, resume, until_decided: untilDecided || undefined });
  if (stray === undefined) return;
  throw new InputError(
    `${stray} is for measuring the candidate, but ${path} is a record.`,
    out === undefined
      ? "Name the candidate's model instead."
      : "For the comparison in files, use --export FOLDER.",
  );
}

/** The first option that was given, as its flag. */
function firstFlagOf(options: object): string | undefined {
  const [name] = Object.keys(defined(options));
  return name && `--${name.replaceAll("_", "-")}`;
}
