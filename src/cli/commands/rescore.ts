import { Command, Option } from "commander";
import { z } from "zod";
import { readConfig } from "../../config/config.js";
import { GATE_RECORD } from "../../evals/gate/record.js";
import { rescore } from "../../evals/gate/rescore.js";
import { summarizeRun } from "../../evals/gate/summary.js";
import { gateReport } from "../../evals/gate/view.js";
import { readFinished } from "../../records/read.js";
import { defaultRecordPath, RecordWriter } from "../../records/writer.js";
import { InputError } from "../../support/errors.js";
import { excerpt } from "../../support/text.js";
import { inheritedFrom, inheritedSchema, refuseDroppedConfig } from "../inherited.js";
import {
  addGroup,
  type ConfigOption,
  configOption,
  example,
  type OutputOptions,
  outputOptions,
  suiteOptions,
} from "../options.js";
import { prepareExport, present } from "../present.js";
import { exitCodeOf, loadProject, refuseUnknownJobs, requireOption, type SuiteOptions } from "../suite.js";
import { terminal } from "../terminal.js";

interface RescoreOptions extends ConfigOption, SuiteOptions, OutputOptions {
  out?: string;
  require?: string[];
}

const selectionSchema = z.object({ only: z.array(z.string()) }).partial();

export const command = new Command("rescore")
  .summary("apply edited checks to a record's stored answers, without a model")
  .description(
    "Applies today's checks to a record's stored answers and writes a new record. Without --cases, it reads the files that the run read.",
  )
  .argument("<record>", "a record of swapgate run")
  .addHelpText("after", example("swapgate rescore runs/today.jsonl --out runs/today-rescored.jsonl"))
  .action(run);

addGroup(command, "Cases", [...suiteOptions(), requireOption(), configOption()]);
addGroup(command, "Output", [
  new Option("--out <file>", "the new record (default: in runs/)"),
  ...outputOptions(),
]);

async function run(path: string, options: RescoreOptions): Promise<void> {
  const config = readConfig(options.config);
  const stored = await readFinished(path, GATE_RECORD);
  const { invocation, model } = stored.header;
  const { only } = selectionSchema.parse(invocation?.options ?? {});
  refuseDroppedConfig(stored, options);
  const choices = { ...inheritedFrom(stored), ...options };
  const { suite, checker } = await loadProject(choices, config);
  const cases = suite.cases.filter(({ id, job }) => !only || only.includes(id) || only.includes(job));
  const { header, results, drifted, removed, added } = await rescore(stored, cases, checker, config);
  if (results.length + drifted.length === 0)
    throw new InputError(`None of these cases is in ${path}.`, "Name its case files with --cases.");
  refuseUnknownJobs(options.require, header.jobs);
  prepareExport(options);

  warnOf(drifted, "have another prompt now, so they count as not run");
  warnOf(removed, "are no longer among the cases, and are left out");
  warnOf(added, "are not in the record, so they count as not run");
  const writer = await RecordWriter.open(GATE_RECORD, {
    path: options.out ?? defaultRecordPath(`${model.name}-rescored`),
    invocation: invocation && {
      ...invocation,
      options: { ...invocation.options, ...inheritedSchema.parse(choices) },
    },
  });
  try {
    writer.begin(header);
    for (const result of results) writer.append(result);
    const record = writer.finish(summarizeRun);
    await present(gateReport(record), options);
    process.exitCode = exitCodeOf(record, options.require);
  } finally {
    writer.close();
  }
}

function warnOf(ids: string[], what: string): void {
  if (ids.length > 0) terminal.warn(`These cases ${what}: ${excerpt(ids.join(", "), 400)}`);
}
