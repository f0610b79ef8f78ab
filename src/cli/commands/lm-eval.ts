import { addAbortSignal } from "node:stream";
import { Option } from "commander";
import { resolveModel } from "../../api/resolve.js";
import { withServedModel, withServers } from "../../api/servers.js";
import { readConfig } from "../../config/config.js";
import type { Subject } from "../../config/subject.js";
import { ADAPTER_PATH, launchHarness } from "../../evals/bench/harness/launch.js";
import { serveHarness } from "../../evals/bench/harness/serve.js";
import { InputError } from "../../support/errors.js";
import { numberedLines } from "../../support/lines.js";
import { type ScoringFlags, scorerOptionsOf, scoringOptions } from "../benchmark-options.js";
import { CARRIED, carried, commandLine, SOME_MODEL } from "../command-line.js";
import { EXIT } from "../exit.js";
import { takeModelOperand, withInstalledModels } from "../model-names.js";
import {
  choicesOf,
  modelOption,
  type ServerFlags,
  type SettingFlags,
  serverOptions,
  settingOptions,
} from "../options.js";
import { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

interface HarnessFlags extends ServerFlags, SettingFlags, ScoringFlags {
  python: string;
  adapterPath?: boolean;
  serve?: boolean;
}

/** The harness's tasks decide the other settings. */
const SETTINGS = ["context", "seed", "think"];

export const command = new Subcommand("lm-eval")
  .summary("run any lm-evaluation-harness task on the same models")
  .description("Runs your installed lm-evaluation-harness, with swapgate as its model. Needs Python.")
  .usage("[options] -- <lm-eval arguments...>")
  .argument("[argument...]", "passed to lm-eval as they are")
  .option(
    "--python <path>",
    "the Python that has lm-eval",
    process.platform === "win32" ? "python" : "python3",
  )
  .option("--adapter-path", "print the folder to put on PYTHONPATH for lm_eval.simple_evaluate")
  // The adapter starts the command again with this, and sends it requests.
  .addOption(new Option("--serve").hideHelp())
  .showHelpAfterError("Put lm-eval's own options after --.")
  .examples("swapgate lm-eval --model phi3 -- --tasks piqa --limit 100")
  .action(lmEval);

command.group("Model", [
  modelOption(),
  ...serverOptions(),
  ...settingOptions().filter((option) => SETTINGS.includes(option.name())),
]);
command.group("Scoring", scoringOptions());

async function lmEval(): Promise<void> {
  const [first = "-"] = command.args;
  if (!/^(-.*|run|ls|validate)$/.test(first)) takeModelOperand(command, (_, index) => index === 0);
  const [args, options] = [command.args, command.opts<HarnessFlags>()];
  if (options.adapterPath) return terminal.say(ADAPTER_PATH);
  const subject = resolveModel(choicesOf(options), readConfig(options.config));
  if (options.serve) return serve(subject, options);
  if (args.length === 0) {
    const remedy = await withInstalledModels("Add -- --tasks TASK after the model.", options);
    throw new InputError("Nothing was given for lm-eval to run.", remedy);
  }
  const { python } = options;
  const modelName = subject.target.alias ?? subject.target.model;
  process.exitCode = await withServers([subject.target], { ...terminal.control, start: options.start }, () =>
    launchHarness({ python, modelName, args, flags: typedFlags(), signal: terminal.signal }),
  );
  if (process.exitCode !== EXIT.done) return;
  terminal.setNext(
    commandLine("run", [], { model: modelName ?? SOME_MODEL, ...carried(options, CARRIED.server) }),
    "A benchmark says little about your own jobs: put the model through your cases.",
  );
}

function typedFlags(): string[] {
  return command
    .typed()
    .map(
      (option) =>
        `${option.long}${option.required ? `=${command.getOptionValue(option.attributeName())}` : ""}`,
    );
}

function serve(subject: Subject, options: HarnessFlags): Promise<void> {
  return withServedModel(subject.target, { ...terminal.control, start: options.start }, async (model) => {
    const lines = numberedLines(addAbortSignal(terminal.signal, process.stdin.setEncoding("utf8")));
    for await (const reply of serveHarness(lines, model, scorerOptionsOf(options, subject)))
      terminal.print(`${JSON.stringify(reply)}\n`);
  });
}
