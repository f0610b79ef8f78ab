import { InvalidArgumentError, Option } from "commander";
import { z } from "zod";
import { loadProject } from "../../api/project.js";
import type { Case } from "../../cases/case.js";
import { type Config, readConfig } from "../../config/config.js";
import { openChecker } from "../../config/project.js";
import { BUILT_IN_PROMPTS } from "../../evals/guard/determinism.js";
import { GUARD_RECORD, GUARDRAILS, type Guardrail } from "../../evals/guard/record.js";
import { runGuard } from "../../evals/guard/run.js";
import { summarizeGuard } from "../../evals/guard/summary.js";
import { guardReport } from "../../evals/guard/view.js";
import { InputError } from "../../support/errors.js";
import { suggest } from "../../support/suggest.js";
import { EXIT } from "../exit.js";
import { type MeasureFlags, measureCommand, measuringCommand, subjectOf } from "../measure.js";
import { type SuiteFlags, settingOptions, suiteOptions } from "../options.js";
import { names, numberIn, positiveInteger } from "../parsers.js";
import { suggestSettling } from "../resume.js";
import { terminal } from "../terminal.js";

const DEFAULT_PROMPTS = 3;
const DEFAULT_REPEAT = 3;
const EXIT_CODES = { pass: EXIT.done, fail: EXIT.notCleared, undecided: EXIT.noVerdict };

interface GuardFlags extends MeasureFlags, SuiteFlags {
  only?: Guardrail[];
  skip?: Guardrail[];
  prompts?: number;
  repeat: number;
}

export const command = measuringCommand("guard")
  .summary("check determinism, formats, schemas, and that the server honours its settings")
  .description(`Checks these guardrails, and exits 1 if one fails: ${GUARDRAILS.join(", ")}.`)
  .examples(
    "swapgate guard --model llama3.2:3b",
    "swapgate guard --model llama3.2:3b --only determinism --cases cases/ --repeat 5",
  )
  .action(guard);

command.group("Guardrails", [
  new Option("--only <name...>", 'check only these; "determinism" is cold and warm').argParser(
    guardrailsNamed,
  ),
  new Option("--skip <name...>", "leave these out").argParser(guardrailsNamed),
]);
command.group("Determinism", [
  new Option("--prompts <n>", `how many prompts (default: ${DEFAULT_PROMPTS}, or all of --cases)`).argParser(
    positiveInteger,
  ),
  new Option("--repeat <n>", "times that each is asked, cold and again warm")
    .argParser(numberIn(z.int().min(2).max(1000)))
    .default(DEFAULT_REPEAT),
  new Option("--cases <path...>", "use the prompts of these cases"),
  ...suiteOptions().filter(({ long }) => long === "--allow-documents"),
]);
command.group("Generation", settingOptions());

async function guard(options: GuardFlags): Promise<void> {
  const { only = GUARDRAILS, skip = [], repeat } = options;
  const guardrails = GUARDRAILS.filter((name) => only.includes(name) && !skip.includes(name));
  if (guardrails.length === 0) throw new InputError("No guardrail is left to check.", "Skip fewer.");
  const config = readConfig(options.config);
  const prompts = await promptsOf(options, config);
  const subject = await subjectOf(command, config);
  const plan = { ...subject, guardrails, prompts, repeat, checker: await openChecker({}, config) };

  const view = { kind: GUARD_RECORD, report: guardReport };
  const record = await measureCommand(command, subject, view, (model, writer) =>
    runGuard(model, plan, writer, terminal.control),
  );
  const { verdict, errors } = summarizeGuard(record);
  if (errors.length > 0) suggestSettling(record, record.results, options);
  process.exitCode = EXIT_CODES[verdict];
}

async function promptsOf(options: GuardFlags, config: Config): Promise<Case[]> {
  if (options.cases)
    return (await loadProject(options, config, terminal.control)).suite.cases.slice(0, options.prompts);
  const { prompts = DEFAULT_PROMPTS } = options;
  if (prompts > BUILT_IN_PROMPTS.length)
    throw new InputError(
      `There are only ${BUILT_IN_PROMPTS.length} built-in prompts.`,
      "Give more with --cases.",
    );
  return BUILT_IN_PROMPTS.slice(0, prompts);
}

function guardrailsNamed(text: string, earlier: Guardrail[] = []): Guardrail[] {
  const named = names(text).flatMap((name) => {
    const matches = GUARDRAILS.filter((rail) => name === rail || name === rail.replace(/_(cold|warm)$/, ""));
    if (matches.length === 0) throw new InvalidArgumentError(suggest(name, GUARDRAILS));
    return matches;
  });
  return [...earlier, ...named];
}
