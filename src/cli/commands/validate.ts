import { Command } from "commander";
import { readConfig } from "../../config/config.js";
import { openProject } from "../../config/project.js";
import { tryExamples } from "../../gate/examples.js";
import { groupBy } from "../../support/collections.js";
import { problemList } from "../../support/schema-problems.js";
import { countOf } from "../../support/text.js";
import { addGroup, type ConfigOption, configOption, example, jsonOption, suiteOptions } from "../options.js";
import type { SuiteOptions } from "../suite.js";
import { terminal } from "../terminal.js";

interface ValidateOptions extends ConfigOption, SuiteOptions {
  json?: boolean;
}

export const command = new Command("validate")
  .summary("check cases and configuration without a model")
  .description(
    "Checks cases and configuration without a model, and puts each case's good and bad examples through its own checks.",
  )
  .argument("[path...]", "case files or folders, as with --cases")
  .addHelpText("after", example("swapgate validate cases/mine.csv"))
  .action(run);

addGroup(command, "Options", [...suiteOptions(), configOption(), jsonOption()]);

async function run(paths: string[], options: ValidateOptions): Promise<void> {
  const named = [...paths, ...(options.cases ?? [])];
  const project = await openProject(
    { ...options, cases: named.length > 0 ? named : undefined },
    readConfig(options.config),
  );
  const { cases } = project.suite;
  const examples = await tryExamples(project);
  const warnings = [...project.suite.warnings, ...examples.warnings];
  for (const warning of warnings) terminal.warn(warning);
  if (examples.problems.length > 0) throw problemList(examples.problems);

  const jobs = [...groupBy(cases, ({ job }) => job)].map(([job, members]) => ({
    job,
    cases: members.length,
  }));
  if (options.json)
    return terminal.printJson({ cases: cases.length, jobs, examples: examples.tried, warnings });
  terminal.say(
    `${countOf(cases.length, "valid case")}: ${jobs.map(({ job, cases }) => `${job} ${cases}`).join(", ")}.`,
  );
  if (examples.tried > 0)
    terminal.say(`${countOf(examples.tried, "example answer")} tried against the checks.`);
}
