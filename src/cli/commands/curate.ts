import { existsSync } from "node:fs";
import { readRunsAmong } from "../../api/list-runs.js";
import { CASES_FOLDER } from "../../cases/suite.js";
import { readConfig } from "../../config/config.js";
import { Curation } from "../../curate/curation.js";
import { serveCuration } from "../../curate/server.js";
import type { GateRecord } from "../../evals/gate/record.js";
import { InputError } from "../../support/errors.js";
import { countOf, excerpt } from "../../support/text.js";
import { CARRIED, carried, commandLine } from "../command-line.js";
import { hostPage, portOption } from "../local-page.js";
import { type ConfigOption, configOption, jsonOption, type SuiteFlags, suiteOptions } from "../options.js";
import { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

interface CurateFlags extends ConfigOption, SuiteFlags {
  port?: number;
}

export const command = new Subcommand("curate")
  .summary("keep or drop cases and give them checks, in a browser")
  .description(
    "Serves a page on this machine on which you keep or drop each case, give it checks, and call answers right or wrong. Each decision is saved in the case's file at once.",
  )
  .argument("[record...]", "records of swapgate run, whose answers are shown too")
  .examples("swapgate curate", "swapgate curate runs/llama.jsonl runs/qwen.jsonl")
  .action(run);

command.group("Options", [
  ...suiteOptions()
    .filter(({ long }) => long !== "--max-memory")
    .map((option) =>
      Object.assign(option, { description: option.description.replace(", else the starter suite", "") }),
    ),
  configOption(),
  portOption(),
  jsonOption(),
]);

async function run(paths: string[], options: CurateFlags): Promise<void> {
  const config = readConfig(options.config);
  const caseFile = paths.find((path) => /\.(ya?ml|[ct]sv)$/i.test(path));
  if (caseFile) throw new InputError(`${caseFile} is not a record.`, "Name case files after --cases.");
  const records = await readRunsAmong([...new Set(paths)], terminal.control);
  if (!(options.cases ?? config.cases) && !existsSync(CASES_FOLDER)) {
    throw new InputError(
      `There is no folder ${CASES_FOLDER}/ here.`,
      "Name the cases with --cases, or make some with swapgate import or swapgate init.",
    );
  }
  const curation = await Curation.open(options, config, records);
  for (const record of records) warnOfUnusedAnswers(curation, record);
  terminal.note(`${countOf(curation.cases.length, "case")} to curate.`);

  const page = await serveCuration(curation, options.port ?? 0);
  terminal.setResume(commandLine("curate", paths, options));
  terminal.setNext(
    commandLine("pick", [], carried(options, CARRIED.suite)),
    "Find the smallest of the server's models that does each job.",
  );
  try {
    await hostPage(page, "decision");
  } finally {
    await summarize(curation);
  }
}

function warnOfUnusedAnswers(curation: Curation, record: GateRecord): void {
  const unused = record.results.length - curation.answersIn(record);
  if (unused === 0) return;
  const cause = "to cases that are not among these, or whose prompt has changed";
  terminal.warn(`${record.path}: not shown: ${countOf(unused, "answer")} ${cause}.`);
}

async function summarize(curation: Curation): Promise<void> {
  const rows = await curation.rows();
  const kept = rows.filter((row) => row.kept).length;
  const [{ decisions }, undecided] = [curation, rows.length - kept];
  terminal.setJson({ decisions, kept, undecided });
  terminal.say(
    `${countOf(decisions, "decision")} saved. ${countOf(kept, "case")} kept, ${undecided} undecided.`,
  );
  const contradicted = rows.filter((row) => row.contradictions > 0).map(({ filed }) => filed.testCase.id);
  if (contradicted.length > 0)
    terminal.warn(
      `Checks and samples disagree, which validate refuses, in: ${excerpt(contradicted.join(", "), 400)}`,
    );
}
