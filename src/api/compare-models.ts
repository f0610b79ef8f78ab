import { machineOf } from "../evals/gate/compare/differences.js";
import { assertTwoModels, isSameSetup } from "../evals/gate/compare/setup.js";
import type { GateRecord } from "../evals/gate/record.js";
import { describeHardware } from "../machine/hardware.js";
import { capabilitiesOf } from "../models/capabilities.js";
import { SwapgateError } from "../support/errors.js";
import { assignJobs, type Baseline, type RunOrModel } from "./baselines.js";
import type { CompareRequest, Matched } from "./compare.js";
import { asPartOf, type ComparisonOrigin } from "./compare-origin.js";
import { assertKeepsConfig, assertSharesCases, sharedSuiteOf } from "./inherited.js";
import { namedDestination } from "./measure.js";
import { measureComparison, type OpenSource } from "./measure-comparison.js";
import {
  assertComparable,
  canTakeTurns,
  type OpenModel,
  type OpenModels,
  setupOf,
  withOpenModels,
} from "./open-models.js";
import { loadProject } from "./project.js";
import { resolveModel } from "./resolve.js";
import { type GateRun, planRun } from "./run.js";

/** Plans a run of a model on these jobs. `side` is given for a model that the user named. */
type Planner = (model: string, jobs: string[], side?: ComparisonOrigin["side"]) => GateRun;

/** A comparison in which at least one side is a model. */
export async function matchMeasured(
  baselines: Baseline[],
  candidate: RunOrModel,
  { choices: given, config, thresholds, control }: CompareRequest,
): Promise<Matched> {
  const runs = [...baselines.map(({ run }) => run), candidate];
  const records = runs.filter((run) => typeof run !== "string");
  for (const record of records) assertKeepsConfig(record, given);
  const repeat = Math.max(1, ...records.map(({ header }) => header.repeat));
  const promptCache = records.some(({ header }) => header.timing === "warm") ? ("warm" as const) : undefined;
  const choices = { repeat, promptCache, ...sharedSuiteOf(records, given), ...given };
  const project = await loadProject(choices, config, control);
  const { cases } = project.suite;
  const { sides, notes: unassigned } = assignJobs(baselines, cases, choices.jobs);
  for (const run of [...sides.map((side) => side.run), candidate])
    if (typeof run !== "string") assertSharesCases(run, cases);

  const allJobs = [...new Set(cases.map(({ job }) => job))];
  const planner: Planner = (model, wanted, side) => {
    const { invocation, out } = choices;
    const jobs = allJobs.every((job) => wanted.includes(job)) ? undefined : wanted;
    const tuning = side === "candidate" ? choices.tuning : undefined;
    const run = planRun({ ...choices, model, jobs, tuning }, config, project);
    return side && invocation ? asPartOf({ ...invocation, side, out }, run) : run;
  };
  const [notes, reuses]: [string[], string[]] = [[], []];
  const plan = {
    checker: project.checker,
    suite: { cases, rules: config },
    thresholds,
    fresh: choices.fresh,
    untilDecided: choices.untilDecided,
    destination: namedDestination(choices),
    baselineDestination: namedDestination({ resume: choices.resumeBaseline }),
    onNote: (text: string) => {
      notes.push(text);
      control.onProgress?.({ type: "status", text });
    },
    onReuse: (text: string) => reuses.push(text),
  };
  const names = runs.filter((run) => typeof run === "string");
  const targets = names.map((model) => resolveModel({ ...choices, model }, config).target);

  const matches = await withOpenModels(targets, control, async (models) => {
    // A candidate runs the jobs that have no incumbent too, so that it can be promoted for them.
    const candidateSource =
      typeof candidate === "string"
        ? { open: await models.open(planner(candidate, choices.jobs ?? allJobs, "candidate")) }
        : { record: candidate };
    const sources: OpenSource[] = [];
    for (const side of sides) sources.push(await openBaseline(side, candidateSource, models, planner));
    return measureComparison(sources, candidateSource, { ...plan, models });
  });
  return { matches, notes: [...notes, ...unassigned], reuses };
}

async function openBaseline(
  { run, jobs, holds }: Baseline & { jobs: string[] },
  candidateSource: OpenSource,
  models: OpenModels,
  planner: Planner,
): Promise<OpenSource> {
  const candidate = "open" in candidateSource ? candidateSource.open : undefined;
  const against = "open" in candidateSource ? setupOf(candidateSource.open) : candidateSource.record.header;
  if (typeof run === "string") {
    const open = await models.open(planner(run, jobs, "baseline"));
    if (candidate) assertComparable(open, candidate);
    else assertTwoModels(setupOf(open), against);
    return { open, jobs };
  }
  assertTwoModels(run.header, against);
  if (!holds) return { record: run, jobs };
  const reopen = (): Promise<OpenModel | null> =>
    reopenIncumbent(run, () => planner(run.header.model.name, jobs), models, candidate);
  // A server may hold the incumbent in memory this minute, and has to be told to drop it. Any other
  // incumbent is opened only if it is needed, as that may mean a download.
  const mayBeLoaded = run.header.server.host !== null && capabilitiesOf(run.header).canUnload;
  if (!mayBeLoaded) return { record: run, jobs, reopen };
  const open = await reopen();
  return { record: run, jobs, reopen: async () => open };
}

/** An incumbent's model, if it can be measured as it was then. Ignores the host in the record, which may be someone else's. */
async function reopenIncumbent(
  { header }: GateRecord,
  planToday: () => GateRun,
  models: OpenModels,
  candidate: OpenModel | undefined,
): Promise<OpenModel | null> {
  // Measuring one model twice would hide the very slowdown that a nightly check is for.
  if (candidate && isSameSetup(header, setupOf(candidate))) return null;
  let open: OpenModel;
  try {
    open = await models.open(askedAsIn(header, planToday()));
  } catch (error) {
    if (error instanceof SwapgateError) return null;
    throw error;
  }
  const now = { ...setupOf(open), hardware: await describeHardware() };
  const isAsThen = isSameSetup(header, now) && machineOf(header) === machineOf(now);
  if (isAsThen && (!candidate || canTakeTurns(open, candidate))) return open;
  await models.close(open);
  return null;
}

function askedAsIn({ chosen_settings: settings, tuning }: GateRecord["header"], run: GateRun): GateRun {
  return {
    ...run,
    plan: { ...run.plan, settings, tuning: tuning ?? undefined },
    origin: { ...run.origin, spec: { ...run.origin.spec, settings } },
  };
}
