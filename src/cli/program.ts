import { Command, CommanderError } from "commander";
import { InputError, messageOf, SwapgateError } from "../support/errors.js";
import { printable } from "../support/printable.js";
import { VERSION } from "../support/version.js";
import { EXIT } from "./exit.js";
import { terminal } from "./terminal.js";

/** In the order that help lists them. Only the one that is asked for is loaded. */
const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  run: () => import("./commands/run.js"),
  compare: () => import("./commands/compare.js"),
  promote: () => import("./commands/promote.js"),
  review: () => import("./commands/review.js"),
  report: () => import("./commands/report.js"),
  rescore: () => import("./commands/rescore.js"),
  init: () => import("./commands/init.js"),
  validate: () => import("./commands/validate.js"),
  bench: () => import("./commands/bench.js"),
  "lm-eval": () => import("./commands/lm-eval.js"),
  ablate: () => import("./commands/ablate.js"),
  load: () => import("./commands/load.js"),
  guard: () => import("./commands/guard.js"),
  doctor: () => import("./commands/doctor.js"),
  cache: () => import("./commands/cache.js"),
  flags: () => import("./commands/flags.js"),
};

export async function buildProgram(only = ""): Promise<Command> {
  const program = new Command("swapgate")
    .description("Has this model earned this job on this machine?")
    .version(VERSION)
    .enablePositionalOptions()
    .addHelpText("after", "\nExample:\n  swapgate run --model llama3.2:3b --cases cases/");
  const wanted = Object.entries(COMMANDS).filter(([name]) => name === only || !Object.hasOwn(COMMANDS, only));
  for (const { command } of await Promise.all(wanted.map(([, load]) => load()))) program.addCommand(command);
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
  command.exitOverride().configureOutput({
    // Commander quotes a bad argument, which may hold a key, or an address with a password in it.
    outputError: (text, write) =>
      write(printable(text.replace(/\/\/\S*@/g, "//").replace(/(unknown option '[^=\s]+)=.*'/, "$1'"))),
  });
  command.commands.forEach(prepare);
}

function explain(error: unknown, wantsJson: boolean): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.badInput;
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
