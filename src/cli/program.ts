import { Command, CommanderError } from "commander";
import { withoutCredentials } from "../models/http/secrets.js";
import { InputError, messageOf, SwapgateError } from "../support/errors.js";
import { printable } from "../support/printable.js";
import { VERSION } from "../support/version.js";
import { EXIT } from "./exit.js";
import { takeModelOperand } from "./model-names.js";
import { type Failure, INTERRUPTED, terminal } from "./terminal.js";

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
    .hook("preAction", (_, command) => beforeAction(command))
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
  terminal.begin(asksForJson(args));
  try {
    await (await buildProgram(args[0])).parseAsync(args, { from: "user" });
    terminal.succeed();
  } catch (error) {
    process.exitCode = explain(error);
  }
}

/** Read from the words themselves, for a failure that comes before Commander has parsed them. */
function asksForJson(args: string[]): boolean {
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  return / --json | --format[ =]json /.test(` ${own.join(" ")} `);
}

function prepare(command: Command): void {
  command
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(printable(withoutSecrets(text))) });
  if (takesBareModel(command)) command.usage("[options] [model]").allowExcessArguments();
  command.commands.forEach(prepare);
}

function beforeAction(command: Command): void {
  const { json, format } = command.opts();
  terminal.wantsJson = json === true || format === "json";
  terminal.signal.throwIfAborted();
  if (takesBareModel(command)) takeModelOperand(command);
}

function takesBareModel({ registeredArguments, options }: Command): boolean {
  return registeredArguments.length === 0 && options.some(({ long }) => long === "--model");
}

/** Commander quotes a bad argument, which may hold a key, or an address with a password in it. */
function withoutSecrets(text: string): string {
  return withoutCredentials(text).replace(/(unknown option '[^=\s]+)=.*'/, "$1'");
}

/** Tells the user what went wrong, and gives the exit code. */
function explain(error: unknown): number {
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return EXIT.done;
    const message = withoutSecrets(error.message).replace(/^error: /, "");
    terminal.fail({ error: message, remedy: "Add --help to see the options." }, { isOnStderr: true });
    return EXIT.badInput;
  }
  if (terminal.signal.aborted) {
    terminal.fail(INTERRUPTED);
    return EXIT.interrupted;
  }
  terminal.fail(failureOf(error));
  return error instanceof InputError ? EXIT.badInput : EXIT.noVerdict;
}

function failureOf(error: unknown): Failure {
  if (error instanceof SwapgateError) return { error: error.message, remedy: error.remedy ?? null };
  return {
    error: `Unexpected failure: ${(error instanceof Error && error.stack) || messageOf(error)}`,
    remedy: "This is a bug in swapgate; please report it.",
  };
}
