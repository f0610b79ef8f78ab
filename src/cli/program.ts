import { Command, CommanderError } from "commander";
import { InputError, messageOf, SwapgateError } from "../support/errors.js";
import { printable } from "../support/printable.js";
import { VERSION } from "../support/version.js";
import { EXIT } from "./exit.js";
import { terminal } from "./terminal.js";

/** By the steps of a user's path, as help lists them. Only the one that is asked for is loaded. */
const COMMANDS: Record<string, Record<string, () => Promise<{ command: Command }>>> = {
  "Get cases": {
    init: () => import("./commands/init.js"),
    import: () => import("./commands/import.js"),
    record: () => import("./commands/record.js"),
    curate: () => import("./commands/curate.js"),
    validate: () => import("./commands/validate.js"),
  },
  Decide: {
    run: () => import("./commands/run.js"),
    compare: () => import("./commands/compare.js"),
    pick: () => import("./commands/pick.js"),
    promote: () => import("./commands/promote.js"),
    review: () => import("./commands/review.js"),
  },
  "Look back": {
    report: () => import("./commands/report.js"),
    rescore: () => import("./commands/rescore.js"),
    history: () => import("./commands/history.js"),
  },
  "Know a model": {
    context: () => import("./commands/context.js"),
    quant: () => import("./commands/quant.js"),
    bench: () => import("./commands/bench.js"),
    "lm-eval": () => import("./commands/lm-eval.js"),
    ablate: () => import("./commands/ablate.js"),
  },
  "Know a server": {
    doctor: () => import("./commands/doctor.js"),
    guard: () => import("./commands/guard.js"),
    load: () => import("./commands/load.js"),
  },
  Maintain: {
    cache: () => import("./commands/cache.js"),
    flags: () => import("./commands/flags.js"),
  },
};

export async function buildProgram(only = ""): Promise<Command> {
  const program = new Command("swapgate")
    .description("Has this model earned this job on this machine?")
    .version(VERSION)
    .enablePositionalOptions()
    .commandsGroup("Maintain:")
    .helpCommand(true)
    .addHelpText("after", "\nExample:\n  swapgate compare llama3.2:3b qwen3:4b --cases cases/");
  const all = Object.entries(COMMANDS).flatMap(([group, members]) =>
    Object.entries(members).map(([name, load]) => ({ group, name, load })),
  );
  const named = all.filter(({ name }) => name === only);
  for (const { group, load } of named.length > 0 ? named : all)
    program.addCommand((await load()).command.helpGroup(`${group}:`));
  prepare(program);
  return program;
}

export async function runProgram(args: string[]): Promise<void> {
  terminal.attach();
  try {
    await (await buildProgram(args[0])).parseAsync(args, { from: "user" });
  } catch (error) {
    process.exitCode = explain(error, args.includes("--json"));
  } finally {
    terminal.endProgress();
  }
}

function prepare(command: Command): void {
  command
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(printable(withoutSecrets(text))) });
  if (command.registeredArguments.length === 0 && command.options.some(({ long }) => long === "--model"))
    command.usage("[options] [model]").allowExcessArguments().hook("preAction", takeModelOperand);
  command.commands.forEach(prepare);
}

/** Commander quotes a bad argument, which may hold a key, or an address with a password in it. */
function withoutSecrets(text: string): string {
  return text.replace(/\/\/\S*@/g, "//").replace(/(unknown option '[^=\s]+)=.*'/, "$1'");
}

/** `swapgate run NAME` is `swapgate run --model NAME`. */
function takeModelOperand(command: Command): void {
  const [model, ...more] = command.args.splice(0);
  if (model === undefined) return;
  if (more.length > 0 || command.getOptionValueSource("model") === "cli")
    throw new InputError(
      `${command.name()} takes one model.`,
      "For several, use swapgate compare or swapgate pick.",
    );
  command.setOptionValueWithSource("model", model, "cli");
}

function explain(error: unknown, wantsJson: boolean): number {
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return EXIT.done;
    // Commander has written its message to stderr already.
    if (wantsJson)
      terminal.printJson({
        error: withoutSecrets(error.message).replace(/^error: /, ""),
        remedy: "Add --help to see the options.",
      });
    return EXIT.badInput;
  }
  if (terminal.signal.aborted) {
    terminal.fail("Interrupted.", undefined, wantsJson);
    return EXIT.interrupted;
  }
  if (error instanceof SwapgateError) {
    terminal.fail(error.message, error.remedy, wantsJson);
    return error instanceof InputError ? EXIT.badInput : EXIT.noVerdict;
  }
  const trace = error instanceof Error ? error.stack : undefined;
  terminal.fail(
    `Unexpected failure: ${trace ?? messageOf(error)}`,
    "This is a bug in swapgate; please report it.",
    wantsJson,
  );
  return EXIT.noVerdict;
}
