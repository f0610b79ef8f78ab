import { type Command, Option } from "commander";
import { parseAddress } from "../models/http/address.js";
import type { Invocation } from "../records/header.js";
import { readHeader } from "../records/read.js";
import { resumeCommand, type StoredRecord } from "../records/record.js";
import type { Destination } from "../records/writer.js";
import { InputError } from "../support/errors.js";
import { terminal } from "./terminal.js";

export interface RecordOptions {
  out?: string;
  resume?: string;
}

/** These say where output goes or hold for one sitting; they are no part of what is measured. */
const NOT_KEPT = new Set(["out", "resume", "export", "json", "format", "start", "pid"]);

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
  const { invocation, command: name } = await readHeader(path);
  if (!invocation || name !== command.name()) return;

  for (const [option, value] of Object.entries(invocation.options)) {
    const isKnown = command.options.some((each) => each.attributeName() === option) && !NOT_KEPT.has(option);
    if (isKnown && command.getOptionValueSource(option) !== "cli")
      command.setOptionValueWithSource(option, value, "config");
  }
  if (command.args.length === 0 && invocation.operands.length > 0) {
    command.args = invocation.operands;
    command.processedArgs = command.registeredArguments.map(({ variadic }, index) =>
      variadic ? invocation.operands.slice(index) : invocation.operands[index],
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
