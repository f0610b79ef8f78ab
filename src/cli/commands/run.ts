import { Option } from "commander";
import { selectCases } from "../../cases/suite.js";
import { readTuning } from "../../cases/tuning.js";
import { readConfig } from "../../config/config.js";
import { GATE_RECORD } from "../../evals/gate/record.js";
import { runGate } from "../../evals/gate/run.js";
import { gateReport } from "../../evals/gate/view.js";
import { SERVER_FAULTS } from "../../runner/runner.js";
import { type MeasureOptions, measure, measuringCommand } from "../measure.js";
import { addGroup, example, processOptions, settingOptions, subjectOf, suiteOptions } from "../options.js";
import { names, positiveInteger } from "../parsers.js";
import { hintAtRetrying } from "../resume.js";
import { exitCodeOf, loadProject, refuseUnknownJobs, requireOption, type SuiteOptions } from "../suite.js";
import { terminal } from "../terminal.js";

/** Small enough to try at once on any machine, and published by its makers under an open licence. */
const DEFAULT_MODEL = "hf:HuggingFaceTB/SmolLM2-360M-Instruct";

interface RunOptions extends MeasureOptions, SuiteOptions {
  only?: string[];
  repeat: number;
  require?: string[];
  tuning?: string;
}

export const command = measuringCommand("run")
  .summary("put a model through your cases, and say which jobs it is usable for")
  .description(
    `Puts a model through the cases and says which jobs it is usable for. With no model named, runs ${DEFAULT_MODEL} in the embedded engine.`,
  )
  .addHelpText(
    "after",
    example("swapgate run --model llama3.2:3b --cases cases/mine.jsonl --require extraction"),
  )
  .action(run);

addGroup(command, "Cases", [
  ...suiteOptions(),
  new Option("--only <name...>", "run only these case ids or jobs").argParser(names),
  new Option("--repeat <n>", "passes over the suite; a case gets its worst status")
    .argParser(positiveInteger)
    .default(1),
  requireOption(),
  new Option("--tuning <file>", "a second pass with another system prompt, wording or settings"),
]);
addGroup(command, "Generation", settingOptions());
addGroup(command, "Memory", processOptions());

async function run(options: RunOptions): Promise<void> {
  const config = readConfig(options.config);
  const { suite, checker } = await loadProject(options, config);
  const cases = options.only ? selectCases(suite.cases, options.only) : suite.cases;
  refuseUnknownJobs(options.require, cases);
  const tuning = options.tuning === undefined ? undefined : readTuning(options.tuning, suite.cases);
  const namesNothing = (options.model ?? options.host ?? options.resume ?? config.model) === undefined;
  const subject = subjectOf(namesNothing ? { ...options, model: DEFAULT_MODEL } : options, config);

  const plan = { ...subject, cases, checker, rules: config, repeat: options.repeat, tuning };
  const record = await measure(command, subject, { kind: GATE_RECORD, report: gateReport }, (model, writer) =>
    runGate(model, plan, writer, terminal.control),
  );
  // Other errors need another setting, and with it a new record.
  if (
    record.results.some(({ findings }) =>
      findings.some(({ code }) => SERVER_FAULTS.some((fault) => fault === code)),
    )
  )
    hintAtRetrying(record);
  process.exitCode = exitCodeOf(record, options.require);
}
