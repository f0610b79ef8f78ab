import { Option } from "commander";
import { z } from "zod";
import type { ContextChoices } from "../../api/context.js";
import { measureContext } from "../../api/context.js";
import { readConfig } from "../../config/config.js";
import { limitIn } from "../../evals/context/causes.js";
import { CONTEXT_DEFAULTS } from "../../evals/context/plan.js";
import { summarizeContext } from "../../evals/context/summary.js";
import { contextReport } from "../../evals/context/view.js";
import { asTokens } from "../../support/quantities.js";
import { EXIT } from "../exit.js";
import { type MeasureFlags, measuringCommand, showMeasured } from "../measure.js";
import { choicesOf, jobOption, processOptions, settingOptions, suiteOptions } from "../options.js";
import { numberIn } from "../parsers.js";
import { invocationOf, suggestSettling } from "../resume.js";

const LONGEST_MAX = 2 ** 22;

type ContextFlags = MeasureFlags & ContextChoices & { job?: string[] };

export const command = measuringCommand("context")
  .summary("find the longest prompt at which a model still clears each job")
  .description(
    "Lengthens your cases with filler until the model no longer clears a job, and says why: answers, time, memory or window. Exits 1 if a job is blocked even as written.",
  )
  .examples(
    "swapgate context --model llama3.2:3b --cases cases/",
    "swapgate context --model llama3.2:3b --job local_qa --filler notes/ --max 65536",
  )
  .action(context);

command.group("Lengths", [
  new Option(
    "--max <tokens>",
    `the longest prompt to try (default: ${CONTEXT_DEFAULTS.maxTokens})`,
  ).argParser(numberIn(asTokens(z.int().positive().max(LONGEST_MAX)))),
  new Option(
    "--refine <n>",
    `extra lengths to try between the last pass and the first failure (default: ${CONTEXT_DEFAULTS.refine})`,
  ).argParser(numberIn(z.int().min(0).max(10))),
  new Option("--filler <path...>", "lengthen the cases with your own text: files or folders"),
]);
command.group("Cases", [...suiteOptions(), jobOption()]);
command.group(
  "Generation",
  settingOptions().filter(({ long }) => long !== "--context"),
);
command.group("Memory", processOptions());

async function context(flags: ContextFlags): Promise<void> {
  const choices = { ...choicesOf(flags), jobs: flags.job, invocation: invocationOf(command) };
  const config = readConfig(flags.config);
  const record = await showMeasured(flags, contextReport, (control) =>
    measureContext(choices, config, control),
  );
  const verdicts = summarizeContext(record).jobs.map(({ verdict }) => verdict);
  if (verdicts.includes("undecided")) {
    const results = record.results.flatMap((line) =>
      line.kind === "case" && !limitIn(line.result) ? line.result : [],
    );
    suggestSettling(record, results, flags);
    process.exitCode = EXIT.noVerdict;
  }
  if (verdicts.includes("blocked")) process.exitCode = EXIT.notCleared;
}
