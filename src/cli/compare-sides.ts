import type { Command } from "commander";
import type { Config, Thresholds } from "../config/config.js";
import { openChecker } from "../config/project.js";
import {
  type Contender,
  refuseIgnoredName,
  refuseUnfairPair,
  setupOf,
} from "../evals/gate/compare/contender.js";
import { Contest, type Entrant } from "../evals/gate/compare/contest.js";
import { matchRuns } from "../evals/gate/compare/match.js";
import { LOCK_FILE, readIncumbents } from "../evals/gate/incumbents.js";
import { GATE_RECORD, type GateRecord } from "../evals/gate/record.js";
import { readFinished } from "../records/read.js";
import { resumeCommand } from "../records/record.js";
import { InputError } from "../support/errors.js";
import { shellWord } from "../support/text.js";
import { isRecordPath, type ModelOptions, Models } from "./compare-models.js";
import { type Judged, judge } from "./compare-records.js";
import { refuseDroppedConfig, sharedSuiteOf } from "./inherited.js";
import { namesOfOptions, settingOptions, typedAmong } from "./options.js";
import { namedDestination, type RecordOptions } from "./resume.js";
import { type StartOption, withServers } from "./start.js";
import { loadProject, refuseUnknownJobs } from "./suite.js";
import { terminal } from "./terminal.js";

export interface SideOptions extends Omit<ModelOptions, "repeat">, StartOption, RecordOptions {
  job?: string[];
  repeat?: number;
  tuning?: string;
  fresh?: boolean;
}

export interface Request {
  command: Command;
  options: SideOptions;
  config: Config;
  thresholds: Thresholds;
}

/** A record, or a model's name. Only an incumbent has jobs of its own. */
interface Named<Run = GateRecord | string> {
  run: Run;
  jobs?: string[];
}

const MEASURING_OPTIONS = ["tuning", "out", "resume"] as const;

/** Without a baseline, each job's incumbent is it. */
export async function compareSides(
  baseline: string | undefined,
  candidate: string,
  request: Request,
): Promise<Judged> {
  const baselines = baseline === undefined ? await incumbents() : [{ run: await runOf(baseline) }];
  const challenger = await runOf(candidate);
  const measuring = MEASURING_OPTIONS.find((name) => request.options[name] !== undefined);
  if (typeof challenger !== "string" && measuring) {
    throw new InputError(
      `--${measuring} is for measuring the candidate, but ${candidate} is a record.`,
      "Name the candidate's model instead.",
    );
  }
  return typeof challenger !== "string" && baselines.every(isStored)
    ? compareStored(baselines, challenger, request)
    : compareLive(baselines, challenger, request);
}

async function compareStored(
  baselines: Named<GateRecord>[],
  candidate: GateRecord,
  { command, options, config, thresholds }: Request,
): Promise<Judged> {
  const stray = typedAmong(command, ["repeat", "fresh", ...namesOfOptions(settingOptions())]);
  if (stray) throw new InputError(`${stray} is for measuring, but both sides are records.`, "Leave it out.");
  const records = [...baselines.map(({ run }) => run), candidate];
  const usesSuite = (options.cases ?? options.maxMemory ?? options.flagTables) !== undefined;
  if (usesSuite) for (const record of records) refuseDroppedConfig(record, options);
  const project = usesSuite
    ? await loadProject({ ...sharedSuiteOf(records, options), ...options }, config)
    : undefined;
  const suite = project && { cases: project.suite.cases, rules: config };
  const checker = project?.checker ?? (await openChecker(options, config));
  const { sides, notes } = assignJobs(
    baselines,
    suite?.cases ?? records.flatMap(({ header }) => header.jobs),
    options,
  );
  for (const { run } of sides) refuseIgnoredName(run.header, candidate.header);
  const matches = await Promise.all(
    sides.map(({ run, jobs }) => matchRuns(run, candidate, { checker, suite, jobs })),
  );
  return judge(matches, thresholds, notes);
}

async function compareLive(
  baselines: Named[],
  candidate: GateRecord | string,
  request: Request,
): Promise<Judged> {
  const { command, config, thresholds } = request;
  const runs = [...baselines.map(({ run }) => run), candidate];
  const records = runs.filter((run) => typeof run !== "string");
  for (const record of records) refuseDroppedConfig(record, request.options);
  const repeat = Math.max(1, ...records.map(({ header }) => header.repeat));
  const options = { repeat, ...sharedSuiteOf(records, request.options), ...request.options };
  const project = await loadProject(options, config);
  const { suite, checker } = project;

  const { sides, notes } = assignJobs(baselines, suite.cases, options);
  for (const run of [...sides.map((side) => side.run), candidate])
    if (typeof run !== "string") refuseStranger(run, suite.cases);
  const models = new Models(command, options, config, project);
  const contest = new Contest({
    ...terminal.control,
    checker,
    suite: { cases: suite.cases, rules: config },
    thresholds,
    fresh: options.fresh ?? false,
    contenders: models.contenders,
    destination: namedDestination(options),
  });
  const targets = runs.flatMap((run) => (typeof run === "string" ? [models.subjectOf(run).target] : []));

  const matches = await withServers(targets, options, async () => {
    try {
      // A candidate runs the jobs that have no incumbent too, so that it can be promoted for them.
      const jobs = options.job ?? suite.cases.map(({ job }) => job);
      const challenger =
        typeof candidate === "string"
          ? { contender: await models.open(candidate, [...new Set(jobs)], options.tuning) }
          : { record: candidate };
      const entrants: Entrant[] = [];
      for (const side of sides) entrants.push(await enter(side, challenger, models));
      return await contest.hold(entrants, challenger);
    } finally {
      if (contest.unfinished) terminal.resumeHint = howToContinue(contest.unfinished, options);
      await models.close();
    }
  });
  return judge(matches, thresholds, [...contest.notes, ...notes]);
}

function howToContinue(unfinished: string, { out, resume }: RecordOptions): string {
  const step =
    unfinished === (out ?? resume)
      ? `Repeat this command with --resume ${shellWord(unfinished)}`
      : `Finish the run with ${resumeCommand("run", unfinished)}, and repeat this command.`;
  return `Nothing finished is lost. ${step}`;
}

async function enter(side: Assigned, challenger: Entrant, models: Models): Promise<Entrant> {
  const { run, jobs } = side;
  const rival = "contender" in challenger ? challenger.contender : undefined;
  const against = "contender" in challenger ? setupOf(challenger.contender) : challenger.record.header;
  if (typeof run === "string") {
    const contender = await models.open(run, jobs);
    if (rival) refuseUnfairPair(contender, rival);
    else refuseIgnoredName(setupOf(contender), against);
    return { contender, jobs };
  }
  refuseIgnoredName(run.header, against);
  if (!side.isIncumbent) return { record: run, jobs };
  const reach = (): Promise<Contender | null> => models.reach(run, jobs, rival);
  // Ollama may hold the incumbent in memory this minute. Any other is opened only if needed, as it may mean a download.
  if (run.header.server.kind !== "ollama") return { record: run, jobs, reach };
  const contender = await reach();
  return { record: run, jobs, reach: async () => contender };
}

interface Assigned<Run = GateRecord | string> extends Required<Named<Run>> {
  isIncumbent: boolean;
}

/** Gives each baseline the jobs that it is compared on, and drops one that has none. */
function assignJobs<Run>(
  baselines: Named<Run>[],
  planned: readonly { job: string }[],
  options: SideOptions,
): { sides: Assigned<Run>[]; notes: string[] } {
  refuseUnknownJobs(options.job, planned);
  const wanted = [...new Set(options.job ?? planned.map(({ job }) => job))];
  const sides = baselines
    .map(({ run, jobs }) => ({
      run,
      jobs: wanted.filter((job) => jobs?.includes(job) ?? true),
      isIncumbent: jobs !== undefined,
    }))
    .filter(({ jobs }) => jobs.length > 0);
  const vacant = wanted.filter((job) => !sides.some(({ jobs }) => jobs.includes(job)));
  if (vacant.length === 0) return { sides, notes: [] };
  const cause = `There is no incumbent for ${vacant.join(", ")}`;
  if (options.job || sides.length === 0)
    throw new InputError(`${cause}.`, "Promote one with swapgate promote RECORD, or name a baseline.");
  return { sides, notes: [`${cause}, so nothing is compared there.`] };
}

async function incumbents(): Promise<Named[]> {
  const found = await readIncumbents();
  if (found.length > 0) return found.map(({ record, jobs }) => ({ run: record, jobs }));
  throw new InputError(
    `There is no incumbent to compare with, since ${LOCK_FILE} is missing or empty.`,
    "Name a baseline before the candidate, or promote one with swapgate promote RECORD.",
  );
}

async function runOf(operand: string): Promise<GateRecord | string> {
  return isRecordPath(operand) ? readFinished(operand, GATE_RECORD) : operand;
}

function isStored(side: Named): side is Named<GateRecord> {
  return typeof side.run !== "string";
}

/** Measuring would be wasted: no case could be compared. */
function refuseStranger({ path, results }: GateRecord, cases: readonly { id: string }[]): void {
  const ids = new Set(results.map(({ id }) => id));
  if (!cases.some(({ id }) => ids.has(id)))
    throw new InputError(`None of these cases is in ${path}.`, "Name its case files with --cases.");
}
