import { defaultCasePaths, loadSuite, type Suite, type SuiteOptions } from "../cases/suite.js";
import { Checker, SEVERITY_NAMES } from "../checks/checker.js";
import { type CustomChecks, importChecks } from "../checks/custom.js";
import { openFlagTables } from "../machine/flags/tables.js";
import { InputError } from "../support/errors.js";
import { suggest } from "../support/suggest.js";
import type { Config } from "./config.js";

/** What overrides the configuration's word on cases and checks. */
export interface SuiteChoices {
  cases?: string[];
  maxMemory?: string;
  flagTables?: string;
  allowDocuments?: string[];
  checks?: CustomChecks;
}

/** The user's cases, and the means to judge answers to them. */
export interface Project {
  suite: Suite;
  checker: Checker;
}

export async function openChecker(choices: SuiteChoices, config: Config): Promise<Checker> {
  const custom = { ...(await importChecks(config.checks ?? {})), ...choices.checks };
  return new Checker(openFlagTables(choices.flagTables ?? config.flag_tables), custom);
}

export function suiteOptionsOf(choices: SuiteChoices, config: Config): SuiteOptions {
  const customChecks = Object.keys({ ...config.checks, ...choices.checks });
  return {
    customChecks,
    severityNames: [...SEVERITY_NAMES, ...customChecks],
    rules: config,
    allowDocuments: [...(choices.allowDocuments ?? []), ...(config.allow_documents ?? [])],
  };
}

export async function openProject(choices: SuiteChoices, config: Config): Promise<Project> {
  const options = suiteOptionsOf(choices, config);
  refuseUnknownSeverities(config, options.severityNames);
  const suite = loadSuite(choices.cases ?? config.cases ?? defaultCasePaths(), options);
  const { maxMemory: max_memory } = choices;
  const cases = max_memory ? suite.cases.map((testCase) => ({ ...testCase, max_memory })) : suite.cases;
  return { suite: { ...suite, cases }, checker: await openChecker(choices, config) };
}

function refuseUnknownSeverities(config: Config, known: readonly string[]): void {
  const names = [config, ...Object.values(config.jobs ?? {})].flatMap(({ severity = {} }) =>
    Object.keys(severity),
  );
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new InputError(
      `The configuration's severity names "${unknown}", which is no check.`,
      suggest(unknown, known),
    );
  }
}
