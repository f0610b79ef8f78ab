import { Option } from "commander";
import type { Case } from "../cases/case.js";
import type { Config } from "../config/config.js";
import { openProject, type Project, type SuiteChoices } from "../config/project.js";
import type { GateRecord } from "../evals/gate/record.js";
import { summarizeRun } from "../evals/gate/summary.js";
import { InputError } from "../support/errors.js";
import { suggest } from "../support/suggest.js";
import { EXIT } from "./exit.js";
import { names } from "./parsers.js";
import { terminal } from "./terminal.js";

export type SuiteOptions = Omit<SuiteChoices, "checks">;

const WARNINGS_SHOWN = 5;

export async function loadProject(options: SuiteOptions, config: Config): Promise<Project> {
  const project = await openProject(options, config);
  const { warnings } = project.suite;
  for (const warning of warnings.slice(0, WARNINGS_SHOWN)) terminal.warn(warning);
  if (warnings.length > WARNINGS_SHOWN)
    terminal.warn(`${warnings.length - WARNINGS_SHOWN} more; swapgate validate lists them.`);
  return project;
}

export function requireOption(): Option {
  return new Option("--require <job...>", "exit 1 if one of these jobs is blocked").argParser(names);
}

/** A gate on a job that has no cases would always be cleared. */
export function refuseUnknownJobs(
  required: readonly string[] | undefined,
  cases: readonly Pick<Case, "job">[],
): void {
  const jobs = [...new Set(cases.map(({ job }) => job))];
  const unknown = required?.find((job) => !jobs.includes(job));
  if (unknown !== undefined)
    throw new InputError(`None of these cases has the job "${unknown}".`, suggest(unknown, jobs));
}

export function exitCodeOf(record: GateRecord, required: readonly string[] = []): number {
  const { blocked_for, undecided_for } = summarizeRun(record);
  if (required.some((job) => blocked_for.includes(job))) return EXIT.notCleared;
  const hasError = record.results.some(({ status }) => status === "error");
  return hasError || undecided_for.length > 0 ? EXIT.noVerdict : EXIT.done;
}
