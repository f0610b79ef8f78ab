import { Option } from "commander";
import { DEFAULT_MODEL, measureRun, resolveRun } from "../../api/run.js";
import { readConfig } from "../../config/config.js";
import { hostInEnvironment } from "../../config/subject.js";
import type { GateRecord } from "../../evals/gate/record.js";
import { clearanceOf, summarizeRun } from "../../evals/gate/summary.js";
import { gateReport } from "../../evals/gate/view.js";
import { takeInventory } from "../../models/inventory.js";
import type { CacheMode } from "../../runner/prompt-cache.js";
import { SERVER_FAULTS } from "../../runner/runner.js";
import { shellWord } from "../../support/text.js";
import { CLEARANCE_EXITS } from "../exit.js";
import { type MeasureFlags, measuringCommand, pageOf, showMeasured } from "../measure.js";
import {
  addGroup,
  choicesOf,
  example,
  processOptions,
  promptCacheOption,
  settingOptions,
  suiteOptions,
} from "../options.js";
import { names, positiveInteger } from "../parsers.js";
import { hintAtRetrying } from "../resume.js";
import { requireOption, type SuiteFlags, untilDecidedOption } from "../suite.js";
import { terminal } from "../terminal.js";

interface RunFlags extends MeasureFlags, SuiteFlags {
  only?: string[];
  repeat?: number;
  promptCache?: CacheMode;
  concurrency?: number;
  require?: string[];
  untilDecided?: boolean;
  tuning?: string;
}

const AFTER_THE_DEFAULT =
  "swapgate run --model NAME, with a model that you would really use. This one has 360 million parameters, so that it downloads quickly, and most cases are beyond it: they ask for exact JSON, citations and shell commands.";
/** A server on this machine answers far sooner, and none may be there at all. */
const LISTING_MS = 1000;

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
  new Option("--repeat <n>", "passes over the suite; a case gets its worst status (default: 1)").argParser(
    positiveInteger,
  ),
  requireOption(),
  untilDecidedOption(),
  new Option("--tuning <file>", "a second pass with another system prompt, wording or settings"),
]);
addGroup(command, "Generation", settingOptions());
addGroup(command, "Timing", [
  promptCacheOption(),
  new Option(
    "--concurrency <n>",
    "cases at once, for a batching server; times then decide nothing (default: 1)",
  ).argParser(positiveInteger),
]);
addGroup(command, "Memory", processOptions());

async function run(flags: RunFlags): Promise<void> {
  const resolved = await resolveRun(choicesOf(flags), readConfig(flags.config), terminal.control);
  const isDefault = resolved.target.model === DEFAULT_MODEL && (flags.model ?? flags.resume) === undefined;
  if (isDefault) await explainDefaultModel();
  const record = await showMeasured(
    flags,
    gateReport,
    (control) => measureRun(resolved, flags, control),
    isDefault ? () => AFTER_THE_DEFAULT : stepAfter,
  );
  // Other errors need another setting, and with it a new record.
  if (
    record.results.some(({ findings }) =>
      findings.some(({ code }) => SERVER_FAULTS.some((fault) => fault === code)),
    )
  )
    hintAtRetrying(record);
  process.exitCode = CLEARANCE_EXITS[clearanceOf(record, flags.require)];
}

async function explainDefaultModel(): Promise<void> {
  terminal.note(`No model was named, so this runs ${DEFAULT_MODEL}.`);
  const signal = AbortSignal.timeout(LISTING_MS);
  const inventory = await takeInventory({ host: hostInEnvironment() }, { signal }).catch(() => undefined);
  const names = inventory?.models.map(({ name }) => name) ?? [];
  if (names.length > 0)
    terminal.note(`${inventory?.server.host} has ${names.join(", ")}. Name one with --model.`);
}

function stepAfter(record: GateRecord): string {
  const { usable_for, partial } = summarizeRun(record);
  if (usable_for.length === 0 || partial) return pageOf(record);
  return `swapgate promote ${shellWord(record.path)}, to compare other models with this one`;
}
