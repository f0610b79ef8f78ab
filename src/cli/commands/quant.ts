import { Option } from "commander";
import type { QuantChoices } from "../../api/quant.js";
import { DEFAULT_CHUNK_TOKENS, measureQuant } from "../../api/quant.js";
import { readConfig } from "../../config/config.js";
import { SCORINGS } from "../../evals/quant/record.js";
import { summarizeQuant } from "../../evals/quant/summary.js";
import { quantReport } from "../../evals/quant/view.js";
import { InputError } from "../../support/errors.js";
import { EXIT } from "../exit.js";
import { type MeasureFlags, showMeasured } from "../measure.js";
import { withInstalledModels } from "../model-names.js";
import {
  choicesOf,
  jobOption,
  outputOptions,
  processOptions,
  serverOptions,
  settingOptions,
  suiteOptions,
} from "../options.js";
import { positiveInteger } from "../parsers.js";
import { invocationOf, recordOptions, restoreInvocation, resultsIn, suggestSettling } from "../resume.js";
import { Subcommand } from "../subcommand.js";

type QuantFlags = MeasureFlags & Omit<QuantChoices, "reference" | "others"> & { job?: string[] };

export const command = new Subcommand("quant")
  .summary("measure what a quantization costs: divergence, size, speed and cases")
  .description(
    "Measures how far each model's next-token probabilities are from the reference's, on the reference's answers to your cases or on a text. Beside that stand size, speed, and the cases that regressed or were fixed.",
  )
  .argument("[reference]", "the most precise model: a name on the server, ./file.gguf or hf:org/repo[:quant]")
  .argument("[model...]", "its quantizations")
  .examples(
    "swapgate quant model-F16.gguf model-Q8_0.gguf model-Q4_K_M.gguf --cases cases/",
    "swapgate quant llama3.2:3b-instruct-fp16 llama3.2:3b --text notes.txt --context 512",
  )
  .hook("preAction", restoreInvocation)
  .action(quant);

command.group("Scoring", [
  new Option(
    "--text <file>",
    `score this text as llama-perplexity does, in chunks of --context tokens (default: ${DEFAULT_CHUNK_TOKENS})`,
  ),
  new Option("--chunks <n>", "score only the first chunks of the text").argParser(positiveInteger),
  new Option("--scoring <method>", "force a method (default: exact where the file can be read)").choices(
    SCORINGS,
  ),
]);
command.group("Cases", [
  ...suiteOptions(),
  jobOption(),
  new Option("--fresh", "run the cases even if a stored run matches"),
]);
command.group("Model", serverOptions());
command.group("Generation", settingOptions());
command.group("Memory", processOptions());
command.group("Output", [...recordOptions(), ...outputOptions()]);

async function quant(): Promise<void> {
  const flags = command.opts<QuantFlags>();
  const [referenceName, ...others] = command.args;
  if (referenceName === undefined || others.length === 0) {
    const remedy = "Name the most precise model first, and then its quantizations.";
    throw new InputError(
      "quant needs a reference and at least one model to compare with it.",
      await withInstalledModels(remedy, { ...flags, model: referenceName }),
    );
  }
  const invocation = invocationOf(command);
  const choices = { ...choicesOf(flags), reference: referenceName, others, jobs: flags.job, invocation };
  const config = readConfig(flags.config);
  const record = await showMeasured(flags, quantReport, (control) => measureQuant(choices, config, control));
  const { reference, models } = summarizeQuant(record);
  if ([reference, ...models].some(({ errors }) => errors?.length)) {
    suggestSettling(record, await resultsIn([reference, ...models].map((each) => each.run_record)), flags);
    process.exitCode = EXIT.noVerdict;
  }
}
