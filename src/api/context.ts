import type { Config } from "../config/config.js";
import type { SuiteChoices } from "../config/project.js";
import type { Choices } from "../config/subject.js";
import { readFiller } from "../evals/context/filler.js";
import { CONTEXT_DEFAULTS, type ContextPlan } from "../evals/context/plan.js";
import {
  CONTEXT_RECORD,
  type ContextHeader,
  type ContextRecord,
  type ContextResult,
} from "../evals/context/record.js";
import { runContext } from "../evals/context/run.js";
import { judgeJob } from "../evals/gate/jobs.js";
import { describeCases } from "../evals/gate/record.js";
import type { Invocation } from "../records/header.js";
import { type MeasureControl, measure, type RecordChoices } from "./measure.js";
import { loadProject } from "./project.js";
import { headerToResume } from "./resolve.js";
import { planRun } from "./run.js";

export interface ContextChoices extends Choices, SuiteChoices, RecordChoices {
  jobs?: string[];
  /** The longest prompt to try, in tokens. */
  max?: number;
  refine?: number;
  /** Files and folders. */
  filler?: string[];
  invocation?: Invocation;
}

/** Finds the longest prompt at which a model clears each job, by the gate's own rule. */
export async function measureContext(
  given: ContextChoices,
  config: Config,
  control: MeasureControl<ContextHeader, ContextResult>,
): Promise<ContextRecord> {
  const resumed = await headerToResume(given.resume, CONTEXT_RECORD.command);
  const choices = { ...given, cases: given.cases ?? resumed?.spec?.cases };
  const project = await loadProject(choices, config, control);
  const { target, plan: gate, origin } = planRun(choices, config, project, resumed);
  const { jobs, cases_hash } = describeCases(gate);
  const plan: ContextPlan = {
    settings: gate.settings,
    process: gate.process,
    checker: gate.checker,
    jobs: jobs.map((planned) => ({
      ...planned,
      cases: gate.cases.filter(({ job }) => job === planned.job),
      judge: (outcomes) => judgeJob(planned, outcomes, 1),
    })),
    casesHash: cases_hash,
    maxTokens: given.max ?? CONTEXT_DEFAULTS.maxTokens,
    refine: given.refine ?? CONTEXT_DEFAULTS.refine,
    filler: given.filler && readFiller(given.filler),
  };
  const { out, resume, invocation } = given;
  const measurement = { target, origin: { spec: origin.spec, invocation }, out, resume };
  return measure(CONTEXT_RECORD, measurement, control, (model, writer) =>
    runContext(model, plan, writer, control),
  );
}
