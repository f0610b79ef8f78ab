import { type Command, Option } from "commander";
import { hostInEnvironment } from "../config/subject.js";
import { describeHardware } from "../machine/hardware.js";
import { parseAddress } from "../models/http/address.js";
import type { Invocation } from "../records/header.js";
import { readHeader } from "../records/read.js";
import { resumeCommand, type StoredRecord } from "../records/record.js";
import type { Destination } from "../records/writer.js";
import { InputError } from "../support/errors.js";
import { namesOfOptions } from "./options.js";
import { terminal } from "./terminal.js";

export interface RecordOptions {
  out?: string;
  resume?: string;
}

/** These say where output goes or hold for one sitting; they are no part of what is measured. */
const NOT_KEPT = new Set(["out", "resume", "export", "json", "format", "start", "pid", "allowDocuments"]);

/** What the user typed, for the record's first line. `host` is the one in use, whoever named it. */
export function invocationOf(command: Command, host: string | undefined): Invocation {
  const typed = Object.entries(command.opts()).filter(
    ([name]) => !NOT_KEPT.has(name) && command.getOptionValueSource(name) !== "default",
  );
  return {
    operands: command.args,
    options: { ...Object.fromEntries(typed), host: host && parseAddress(host).base },
  };
}

/** Fills in, from the record that `--resume` names, whatever was not typed again. */
export async function restoreInvocation(command: Command): Promise<void> {
  const path: unknown = command.getOptionValue("resume");
  if (typeof path !== "string") return;
  const { invocation, command: name, hardware } = await readHeader(path);
  if (!invocation || name !== command.name()) return;
  // Its options name hosts, keys and modules to run, so they are not taken from someone else's record.
  if (hardware.id !== (await describeHardware()).id)
    throw new InputError(
      `Cannot resume ${path}: the machine changed since it was started.`,
      "Start a new record without --resume.",
    );
  const { host } = invocation.options;
  // The environment's address may hold the password that the record's lacks.
  const address = hostInEnvironment();
  const options = {
    ...invocation.options,
    host: address && parseAddress(address).base === host ? address : host,
  };
  adoptInvocation(command, { ...invocation, options }, command.options);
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

export function namedDestination({ out, resume }: RecordOptions): Destination | undefined {
  if (resume === undefined) return out === undefined ? undefined : { path: out };
  if ((out ?? resume) === resume) return { path: resume, resume: true };
  throw new InputError(
    "--resume continues a record in place, so --out cannot name another.",
    "Leave out --out.",
  );
}

export function hintAtResuming(name: string, path: string): void {
  terminal.resumeHint = `Nothing finished is lost. Continue with: ${resumeCommand(name, path)}`;
}

export function hintAtRetrying({ header, path }: StoredRecord): void {
  terminal.note(`To retry the errors: ${resumeCommand(header.command, path)}`);
}
