import { Command } from "commander";
import type { View } from "../api/views.js";
import type { Subject } from "../config/subject.js";
import { isEmbedded, withModel } from "../models/connect.js";
import type { Model } from "../models/model.js";
import type { Header } from "../records/header.js";
import type { Result, StoredRecord } from "../records/record.js";
import { defaultRecordPath, RecordWriter } from "../records/writer.js";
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
import {
  hintAtResuming,
  invocationOf,
  namedDestination,
  type RecordOptions,
  recordOptions,
  restoreInvocation,
} from "./resume.js";
import { type StartOption, startOption, withServers } from "./start.js";
import { terminal } from "./terminal.js";

export interface MeasureOptions
  extends ServerOptions,
    SettingOptions,
    OutputOptions,
    StartOption,
    RecordOptions {}

/** A command with the options that every measuring command shares. */
export function measuringCommand(name: string): Command {
  const command = new Command(name).hook("preAction", restoreInvocation);
  addGroup(command, "Model", [modelOption(), ...serverOptions(), startOption()]);
  return addGroup(command, "Output", [...recordOptions(), ...outputOptions()]);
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
  const { path, resume } = namedDestination(options) ?? {
    path: defaultRecordPath(target.alias ?? target.model ?? "model"),
  };
  prepareExport(options);
  const invocation = invocationOf(command, isEmbedded(target) ? undefined : target.host);
  const writer = await RecordWriter.open(kind, { path, resume, invocation });
  try {
    const record = await withServers([target], options, () =>
      withModel(target, terminal.control, (model) => job(model, writer)),
    );
    await present(report(record), options);
    return record;
  } catch (error) {
    const { record } = writer;
    if (record && !record.finished && !(error instanceof InputError)) {
      hintAtResuming(kind.command, path);
      if (error instanceof SetupError && record.results.length > 0) await present(report(record), options);
    }
    throw error;
  } finally {
    writer.close();
  }
}
