import { type Command, Option } from "commander";
import type { RecordChoices } from "../api/measure.js";
import { headerToResume } from "../api/resolve.js";
import type { Invocation } from "../records/header.js";
import { resumeCommand, type StoredRecord } from "../records/record.js";
import { namesOfOptions } from "./options.js";
import { terminal } from "./terminal.js";

/** These say where output goes or hold for one sitting; they are no part of what is measured. */
const NOT_KEPT = new Set(["out", "resume", "export", "json", "format", "start", "pid", "allowDocuments"]);

/** What the user typed, for the record's first line. `host` is the one in use, without credentials. */
export function invocationOf(command: Command, host: string | undefined): Invocation {
  const typed = Object.entries(command.opts()).filter(
    ([name]) => !NOT_KEPT.has(name) && command.getOptionValueSource(name) !== "default",
  );
  return {
    operands: command.args,
    options: { ...Object.fromEntries(typed), host },
  };
}

/** Fills in, from the record that `--resume` names, whatever was not typed again. */
export async function restoreInvocation(command: Command): Promise<void> {
  const { invocation } = (await headerToResume(command.opts<RecordChoices>().resume, command.name())) ?? {};
  // The application layer restores the host, since it may have to add a password to it.
  const options = command.options.filter(({ long }) => long !== "--host");
  if (invocation) adoptInvocation(command, invocation, options);
}

/** Takes an earlier command's operands if none were typed, and its values for those of `options` that were not. */
export function adoptInvocation(
  command: Command,
  earlier: NonNullable<Invocation>,
  options: readonly Option[],
): void {
  for (const name of namesOfOptions(options).filter((each) => !NOT_KEPT.has(each))) {
    if (earlier.options[name] !== undefined && command.getOptionValueSource(name) !== "cli")
      command.setOptionValueWithSource(name, earlier.options[name], "config");
  }
  if (command.args.length === 0 && earlier.operands.length > 0) {
    command.args = earlier.operands;
    command.processedArgs = command.registeredArguments.map(({ variadic }, index) =>
      variadic ? earlier.operands.slice(index) : earlier.operands[index],
    );
  }
}

export function recordOptions(what = "the record"): Option[] {
  return [
    new Option("--out <file>", `${what} (default: runs/<UTC time>-<model>.jsonl)`),
    new Option("--resume <file>", "continue this record"),
  ];
}

export function hintAtResuming(name: string, path: string): void {
  terminal.resumeHint = `Nothing finished is lost. Continue with: ${resumeCommand(name, path)}`;
}

export function hintAtRetrying({ header, path }: StoredRecord): void {
  terminal.note(`To retry the errors: ${resumeCommand(header.command, path)}`);
}
