import { existsSync } from "node:fs";
import { join } from "node:path";
import { Option } from "commander";
import { z } from "zod";
import { type ImportSummary, importCases } from "../../capture/import.js";
import { DEFAULT_PER_JOB, DEFAULT_SEED } from "../../capture/select.js";
import type { Count } from "../../capture/tally.js";
import { CASES_FOLDER } from "../../cases/suite.js";
import { readConfig } from "../../config/config.js";
import { InputError } from "../../support/errors.js";
import { countOf } from "../../support/text.js";
import { commandLine } from "../command-line.js";
import { type ConfigOption, configOption, jsonOption } from "../options.js";
import { numberIn, positiveInteger } from "../parsers.js";
import { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

interface ImportFlags extends ConfigOption {
  out?: string;
  perJob?: number;
  all?: boolean;
  seed?: number;
  keepPersonal?: boolean;
  json?: boolean;
}

const DEFAULT_OUT = join(CASES_FOLDER, "imported.yaml");

export const command = new Subcommand("import")
  .summary("make cases from chat exports, logs, traces or a promptfoo file")
  .description(
    "Makes cases from Open WebUI and LM Studio chats, OpenAI-style logs, fine-tuning and batch files, LiteLLM, Ollama and llm logs, ShareGPT, Langfuse, OpenTelemetry, HAR, promptfoo, or the file of swapgate record. Importing again adds only what is new, and keeps your edits.",
  )
  .argument("<file...>", "files, or folders of them; the content tells the format")
  .option("--out <file>", "the YAML file to write or add to (default: cases/imported.yaml)")
  .option(
    "--per-job <n>",
    `how many requests to sample for each job (default: ${DEFAULT_PER_JOB})`,
    positiveInteger,
  )
  .addOption(new Option("--all", "every request, not a sample").conflicts("perJob"))
  .option("--seed <n>", `draws another sample (default: ${DEFAULT_SEED})`, numberIn(z.int().min(0)))
  .option(
    "--keep-personal",
    "keep e-mail addresses and phone, card and account numbers; keys are still replaced",
  )
  .addOption(configOption())
  .addOption(jsonOption())
  .examples("swapgate import chat-export.json", "swapgate import ~/.lmstudio/conversations --per-job 25")
  .action(run);

async function run(paths: string[], { out = DEFAULT_OUT, ...flags }: ImportFlags): Promise<void> {
  const config = readConfig(flags.config);
  const summary = await importCases(paths, {
    ...flags,
    ...terminal.control,
    out,
    suite: config.cases ?? [CASES_FOLDER],
    perJob: flags.all ? Number.POSITIVE_INFINITY : flags.perJob,
    settings: config.settings,
  });
  for (const warning of summary.warnings) terminal.warn(warning);
  terminal.setJson(summary);
  show(summary, out);
  if (summary.requests === 0) {
    const [first] = [...summary.skipped, ...summary.dropped];
    throw new InputError(`Nothing here can become a case${first ? `: ${first.reason}` : ""}.`);
  }
  const isFoundUnnamed = out === DEFAULT_OUT && config.cases === undefined;
  const cases = summary.files.length > 0 ? summary.files : [out].filter((path) => existsSync(path));
  terminal.setNext(
    commandLine("curate", [], { cases: isFoundUnnamed ? undefined : cases, config: flags.config }),
    "Keep or drop each case, and give it checks.",
  );
}

function show(
  { source, requests, cases, jobs, files, skipped, dropped, redactions }: ImportSummary,
  out: string,
): void {
  const list = (heading: string, counts: Count[]): void => {
    if (counts.length > 0) terminal.say(`\n${heading}`);
    for (const { reason, count } of counts) terminal.say(`${String(count).padStart(7)}  ${reason}`);
  };
  terminal.say(`Found ${countOf(requests, "different request")} (${source}).`);
  if (cases === 0 && requests > 0) terminal.say(`Nothing was added to ${out}.`);
  list(
    `Wrote ${countOf(cases, "case")} to ${files.join(", ")}:`,
    jobs.map(({ job, cases }) => ({ reason: job, count: cases })),
  );
  list("Skipped:", skipped);
  list("Dropped:", dropped);
  list(
    "Replaced by stand-ins:",
    Object.entries(redactions).map(([reason, count]) => ({ reason, count })),
  );
  if (cases > 0)
    terminal.say("\nNames and street addresses are not replaced: read the cases before you share them.");
}
