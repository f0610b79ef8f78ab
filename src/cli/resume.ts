import { type Command, Option } from "commander";
import { skipUnreadable } from "../api/list-runs.js";
import type { RecordChoices } from "../api/measure.js";
import { headerToResume, withCredentials } from "../api/resolve.js";
import { MEMORY_UNMEASURED } from "../checks/fit.js";
import { readConfig } from "../config/config.js";
import type { Answer } from "../evals/ablate/record.js";
import { GATE_RECORD } from "../evals/gate/record.js";
import { parseAddress } from "../models/http/address.js";
import type { Invocation } from "../records/header.js";
import { readRecord } from "../records/read.js";
import type { StoredRecord } from "../records/record.js";
import type { CaseResult } from "../runner/result.js";
import { SERVER_FAULTS } from "../runner/runner.js";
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
  terminal.setNext(
    resumeLine(header.command, path, flags),
    "Mend the cause of the errors, and retry them. If that takes another setting, such as --context, start a new run instead.",
  );
}

type Judged = Pick<CaseResult, "findings">;
type Scored = Pick<Answer, "error" | "error_codes" | "output" | "logprobs">;

/** Any other error would come back on a retry: it needs another setting, and with that a new record. */
export function hasServerFault(results: readonly Judged[]): boolean {
  return results.some(({ findings }) => findings.some(({ code }) => isServerFault(code)));
}

function isServerFault(code: string): boolean {
  return SERVER_FAULTS.some((fault) => fault === code);
}

/** Offers `--resume` unless it would end the same way. Then it offers the typed command, for a new record. */
export function suggestSettling(record: StoredRecord, results: readonly Judged[], flags: object): void {
  suggestAgain(record, hasServerFault(results) ? undefined : adviceOn(results), flags);
}

/** As `suggestSettling`, for the items of `bench` and `ablate`. */
export function suggestSettlingItems(record: StoredRecord, results: readonly Scored[], flags: object): void {
  const errors = results.filter(({ error }) => error !== undefined);
  const lasting = errors.every(wouldRecur) ? errors[0]?.error : undefined;
  suggestAgain(record, lasting && onceMended(lasting), flags);
}

/** A benchmark's item has no codes. If the model answered it, the error is in the answer and not the server's. */
function wouldRecur({ error_codes, output, logprobs }: Scored): boolean {
  return error_codes ? !error_codes.some(isServerFault) : (output ?? logprobs) !== undefined;
}

function suggestAgain(record: StoredRecord, advice: string | undefined, flags: object): void {
  const { command, invocation } = record.header;
  if (advice && invocation) {
    const typed = { ...withNegations(invocation.options), ...carried(flags, OF_ONE_SITTING) };
    terminal.setNext(commandLine(command, invocation.operands, typed), advice);
  } else {
    suggestRetrying(record, flags);
  }
}

/** Commander keeps `--no-cache` as `cache: false`, which a command line would leave out. */
function withNegations(options: object): object {
  return Object.fromEntries(
    Object.entries(options).map(([name, value]) => (value === false ? [`no-${name}`, true] : [name, value])),
  );
}

function onceMended(explanation: string): string {
  return `${explanation} With that mended, run it again.`;
}

function adviceOn(results: readonly Judged[]): string | undefined {
  const findings = results.flatMap((result) => result.findings);
  const error = findings.find(({ severity }) => severity === "error");
  if (error) return onceMended(error.explanation);
  if (!findings.some(({ code }) => code === MEMORY_UNMEASURED)) return undefined;
  return "To check max_memory, add --pid or --container, on the machine that runs the model.";
}

/** The results in the records of `run` that a command made for its models. */
export async function resultsIn(paths: readonly (string | null)[]): Promise<CaseResult[]> {
  const records = paths.flatMap((path) => (path ? readRecord(path, GATE_RECORD).catch(skipUnreadable) : []));
  return (await Promise.all(records)).flatMap((record) => record?.results ?? []);
}
