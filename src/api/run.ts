import { selectCases } from "../cases/suite.js";
import { readTuning } from "../cases/tuning.js";
import type { Config } from "../config/config.js";
import type { Project, SuiteChoices } from "../config/project.js";
import type { Choices } from "../config/subject.js";
import { blockedJobs, type EarlyStop, everyJob } from "../evals/gate/early-stop.js";
import { assertKnownJobs } from "../evals/gate/jobs.js";
import { GATE_RECORD, type GateHeader, type GateRecord } from "../evals/gate/record.js";
import { type GatePlan, runGate } from "../evals/gate/run.js";
import type { Target } from "../models/connect.js";
import type { Header, Invocation, Origin } from "../records/header.js";
import { readRecord } from "../records/read.js";
import type { CaseResult } from "../runner/result.js";
import { defined } from "../support/collections.js";
import type { Control } from "../support/progress.js";
import { storedDifficulty } from "./list-runs.js";
import { type MeasureControl, measure, type RecordChoices } from "./measure.js";
import { loadProject } from "./project.js";
import { headerToResume, resolveModel, specOf } from "./resolve.js";

/** Small enough to try at once on any machine, and published by its makers under an open licence. */
export const DEFAULT_MODEL = "hf:HuggingFaceTB/SmolLM2-360M-Instruct";

export interface RunChoices
  extends Choices,
    SuiteChoices,
    RecordChoices,
    Pick<GatePlan, "promptCache" | "concurrency"> {
  /** The path of the configuration, if one was named. */
  config?: string;
  /** Case ids or jobs. */
  only?: string[];
  /** Jobs alone, even where a case of another job has such a name for its id. */
  jobs?: string[];
  repeat?: number;
  /** The path of a tuning. */
  tuning?: string;
  /** Jobs that the caller will ask about. */
  require?: string[];
  /** Asks the likeliest failures first, and stops once the verdict cannot change. */
  untilDecided?: boolean;
}

/** A run of cases with nothing left to look up. */
export interface GateRun {
  target: Target;
  plan: GatePlan;
  origin: Origin;
}

export type GateControl = MeasureControl<GateHeader, CaseResult>;

export async function resolveRun(given: RunChoices, config: Config, control: Control): Promise<GateRun> {
  const resumed = await headerToResume(given.resume, GATE_RECORD.command);
  const { cases, only, repeat, max_memory: maxMemory, flag_tables: flagTables } = resumed?.spec ?? {};
  const { prompt_cache: promptCache, concurrency } = resumed?.spec ?? {};
  const choices = { cases, only, repeat, promptCache, concurrency, maxMemory, flagTables, ...defined(given) };
  const namesNothing = (given.model ?? given.host ?? given.resume ?? config.model) === undefined;
  const project = await loadProject(choices, config, control);
  const model = namesNothing ? DEFAULT_MODEL : given.model;
  const run = planRun({ ...choices, model }, config, project, resumed);
  assertKnownJobs(given.require, run.plan.cases);
  // A comparison can repeat an incumbent's tuning, for which there is no file to name.
  if (resumed && given.resume !== undefined)
    run.plan.tuning ??= (await readRecord(given.resume, GATE_RECORD)).header.tuning ?? undefined;
  if (given.untilDecided) run.plan.stop = await stopOnceBlocked(run.plan, given.require);
  return run;
}

/** A blocked job needs no more answers, and a required one decides the whole run. */
async function stopOnceBlocked({ cases }: GatePlan, required: readonly string[] = []): Promise<EarlyStop> {
  return {
    order: (await storedDifficulty()).sorted(cases),
    settledJobs: (record) => {
      const blocked = blockedJobs(record);
      return blocked.some((job) => required.includes(job)) ? everyJob(record) : blocked;
    },
  };
}

/** Like `resolveRun`, for a project that is open already. */
export function planRun(choices: RunChoices, config: Config, project: Project, resumed?: Header): GateRun {
  const { suite, checker } = project;
  const { jobs, only = jobs, repeat = 1, promptCache, concurrency } = choices;
  assertKnownJobs(jobs, suite.cases);
  const cases = (only ? selectCases(suite.cases, only) : suite.cases).filter(
    ({ job }) => jobs?.includes(job) ?? true,
  );
  const tuning = choices.tuning === undefined ? undefined : readTuning(choices.tuning, suite.cases);
  const subject = resolveModel(choices, config, resumed);
  const spec = defined({
    ...specOf(subject),
    cases: choices.cases ?? config.cases,
    only,
    repeat,
    prompt_cache: promptCache,
    concurrency,
    max_memory: choices.maxMemory,
    flag_tables: choices.flagTables ?? config.flag_tables,
  });
  const selection = { cases, suite: suite.cases, checker, rules: config };
  return {
    target: subject.target,
    plan: { ...subject, ...selection, repeat, tuning, promptCache, concurrency },
    origin: { spec, invocation: invocationOf({ ...choices, only }, spec.host) },
  };
}

export function measureRun(
  run: GateRun,
  { out, resume }: RecordChoices,
  control: GateControl,
): Promise<GateRecord> {
  return measure(GATE_RECORD, { ...run, out, resume }, control, (model, writer) =>
    runGate(model, run.plan, writer, control),
  );
}

/** The options with which `swapgate run` makes the same record. `rescore` and `compare` inherit from them. */
function invocationOf(choices: RunChoices, host: string | undefined): Invocation {
  const { model, backend, apiKeyEnv, threads, container, stallSeconds: stallTimeout, config } = choices;
  const { cases, only, repeat, maxMemory, flagTables, tuning, require, promptCache, concurrency } = choices;
  const settings = Object.entries(choices.settings ?? {}).map(([name, value]) => [
    name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
    value,
  ]);
  const where = { model, host, backend, apiKeyEnv, threads, container, stallTimeout, config };
  const what = { cases, only, repeat, maxMemory, flagTables, tuning, require, promptCache, concurrency };
  return { operands: [], options: defined({ ...where, ...Object.fromEntries(settings), ...what }) };
}
