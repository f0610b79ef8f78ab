import { type Command, Option } from "commander";
import type { RecordChoices } from "../api/measure.js";
import { headerToResume, withCredentials } from "../api/resolve.js";
import { readConfig } from "../config/config.js";
import { parseAddress } from "../models/http/address.js";
import type { Invocation } from "../records/header.js";
import type { StoredRecord } from "../records/record.js";
import { carried, commandLine } from "./command-line.js";
import type { ServerFlags } from "./options.js";
import { terminal } from "./terminal.js";

/** A record does not keep these flags, so the command that resumes it repeats them. */
const OF_ONE_SITTING = ["allowDocuments", "pid", "start", "export", "format", "json"];
const NOT_KEPT = new Set(["out", "resume", ...OF_ONE_SITTING]);

/** What the user typed, for the record's first line. The host is kept without its password. */
export function invocationOf(
  command: Command,
  host = command.opts<ServerFlags>().host,
): NonNullable<Invocation> {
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
  const { invocation } = (await headerToResume(command.opts<RecordChoices>().resume, command.name())) ?? {};
  if (invocation) adoptInvocation(command, invocation);
}

/** Takes an earlier command's operands if none were typed, and its values for those of `options` that were not. */
export function adoptInvocation(
  command: Command,
  earlier: NonNullable<Invocation>,
  options: readonly Option[] = command.options,
): void {
  const adopt = (name: string, value: unknown): Command =>
    command.setOptionValueWithSource(name, value, "config");
  for (const name of options.map((option) => option.attributeName()).filter((each) => !NOT_KEPT.has(each))) {
    if (earlier.options[name] !== undefined && command.getOptionValueSource(name) !== "cli")
      adopt(name, earlier.options[name]);
  }
  const { host, config } = command.opts<ServerFlags>();
  if (command.getOptionValueSource("host") === "config")
    adopt("host", withCredentials(host, readConfig(config)));
  if (command.args.length === 0) command.args = earlier.operands;
}

export function recordOptions(what = "the record"): Option[] {
  return [
    new Option("--out <file>", `${what} (default: runs/<UTC time>-<model>.jsonl)`),
    new Option("--resume <file>", "continue this record"),
  ];
}

export function resumeLine(name: string, path: string, flags: object): string {
  return commandLine(name, [], { resume: path, ...carried(flags, OF_ONE_SITTING) });
}

export function suggestRetrying({ header, path }: StoredRecord, flags: object): void {
  terminal.setNext(resumeLine(header.command, path, flags), "Mend the cause of the errors, and retry them.");
}
