import { readConfig } from "../../config/config.js";
import { openProject } from "../../config/project.js";
import { tryExamples } from "../../evals/gate/examples.js";
import { readIncumbents } from "../../evals/gate/incumbents.js";
import { type Drift, driftAgainst } from "../../evals/gate/incumbents-drift.js";
import { modelLabel } from "../../report/identity.js";
import { groupBy } from "../../support/collections.js";
import { problemList } from "../../support/schema-problems.js";
import { countOf } from "../../support/text.js";
import { CARRIED, carried, commandLine, SOME_MODEL } from "../command-line.js";
import { type ConfigOption, configOption, jsonOption, type SuiteFlags, suiteOptions } from "../options.js";
import { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

export const command = new Subcommand("validate")
  .summary("check cases and configuration without a model")
  .description(
    "Checks cases and configuration without a model, and puts each case's good and bad examples through its own checks. Lists the cases that have changed since the incumbents ran them.",
  )
  .argument("[path...]", "case files or folders, as with --cases")
  .examples("swapgate validate cases/mine.csv")
  .action(run);

command.group("Options", [...suiteOptions(), configOption(), jsonOption()]);

async function run(paths: string[], options: ConfigOption & SuiteFlags): Promise<void> {
  const named = [...paths, ...(options.cases ?? [])];
  const flags = { ...options, cases: named.length > 0 ? named : undefined };
  const config = readConfig(options.config);
  const project = await openProject(flags, config);
  const { cases } = project.suite;
  const examples = await tryExamples(project);
  const warnings = [...project.suite.warnings, ...examples.warnings];
  for (const warning of warnings) terminal.warn(warning);
  if (examples.problems.length > 0) throw problemList(examples.problems);

  const jobs = [...groupBy(cases, ({ job }) => job)].map(([job, members]) => ({
    job,
    cases: members.length,
  }));
  const drift = driftAgainst(await readIncumbents(), project);
  terminal.signal.throwIfAborted();
  terminal.setJson({ cases: cases.length, jobs, examples: examples.tried, warnings, drift });
  terminal.say(
    `${countOf(cases.length, "valid case")}: ${jobs.map(({ job, cases }) => `${job} ${cases}`).join(", ")}.`,
  );
  if (examples.tried > 0)
    terminal.say(`${countOf(examples.tried, "example answer")} tried against the checks.`);
  drift.forEach(showDrift);
  const model = config.model === undefined ? SOME_MODEL : undefined;
  terminal.setNext(commandLine("run", [], { model, ...carried(flags, CARRIED.suite) }));
}

function showDrift({ job, model, tuned, drifted, rescored, added, removed }: Drift): void {
  const changes: [string, string[]][] = [
    ["drifted to another prompt, so not compared", drifted],
    ["new, so not compared", added],
    ["checks changed, so scored again", rescored],
    ["removed", removed],
  ];
  terminal.say(`${job} has changed since its incumbent, ${modelLabel({ model, tuned })}, was run:`);
  for (const [change, ids] of changes) if (ids.length > 0) terminal.say(`  ${change}: ${ids.join(", ")}`);
}
