import { Command, Option } from "commander";
import type { Subject } from "../config/subject.js";
import { connect, isEmbedded } from "../models/connect.js";
import type { Model } from "../models/model.js";
import type { Header } from "../records/header.js";
import type { Result, StoredRecord } from "../records/record.js";
import { defaultRecordPath, RecordWriter } from "../records/writer.js";
import type { View } from "../report/views.js";
import { InputError, SetupError } from "../support/errors.js";
import {
  addGroup,
  modelOption,
  type OutputOptions,
  outputOptions,
  type ServerOptions,
  type SettingOptions,
  serverOptions,
} from "./options.js";
import { prepareExport, present } from "./present.js";
import { invocationOf, restoreInvocation, resumeCommand } from "./resume.js";
import { type StartOption, startOption, withServers } from "./start.js";
import { terminal } from "./terminal.js";

export interface MeasureOptions extends ServerOptions, SettingOptions, OutputOptions, StartOption {
  out?: string;
  resume?: string;
}

/** A command with the options that every measuring command shares. */
export function measuringCommand(name: string): Command {
  const command = new Command(name).hook("preAction", restoreInvocation);
  addGroup(command, "Model", [modelOption(), ...serverOptions(), startOption()]);
  return addGroup(command, "Output", [
    new Option("--out <file>", "the record (default: runs/<UTC time>-<model>.jsonl)"),
    new Option("--resume <file>", "continue this record"),
    ...outputOptions(),
  ]);
}

/** Opens the model, and closes it whatever `work` does. */
export async function withModel<T>(subject: Subject, work: (model: Model) => Promise<T>): Promise<T> {
  const model = await connect(subject.target, terminal.control);
  try {
    return await work(model);
  } finally {
    await model.close();
  }
}

/**
 * The course of every measuring command: claim the record, open the model, let the job measure, show the
 * report. When a fault ends the job early, what it finished is shown, and then how to resume.
 */
export async function measure<H extends Header, R extends Result>(
  command: Command,
  subject: Subject,
  { kind, report }: View<H, R>,
  job: (model: Model, writer: RecordWriter<H, R>) => Promise<StoredRecord<H, R>>,
): Promise<StoredRecord<H, R>> {
  const options = command.opts<MeasureOptions>();
  const { target } = subject;
  if (options.resume !== undefined && (options.out ?? options.resume) !== options.resume) {
    throw new InputError(
      "--resume continues a record in place, so --out cannot name another.",
      "Leave out --out.",
    );
  }
  prepareExport(options);
  const path = options.resume ?? options.out ?? defaultRecordPath(target.alias ?? target.model ?? "model");
  const invocation = invocationOf(command, isEmbedded(target) ? undefined : target.host);
  const writer = await RecordWriter.open(kind, { path, resume: options.resume !== undefined, invocation });
  try {
    const record = await withServers([target], options, () =>
      withModel(subject, (model) => job(model, writer)),
    );
    await present(report(record), options);
    return record;
  } catch (error) {
    const { record } = writer;
    if (record && !record.finished && !(error instanceof InputError)) {
      terminal.resumeHint = `Nothing finished is lost. Continue with: ${resumeCommand(kind.command, path)}`;
      if (error instanceof SetupError && record.results.length > 0)
        await present(report(record), { json: options.json });
    }
    throw error;
  } finally {
    writer.close();
  }
}
