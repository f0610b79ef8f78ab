import type { Command } from "commander";
import { type MeasureControl, measure, type RecordChoices, type Work } from "../api/measure.js";
import { headerToResume, resolveModel, specOf } from "../api/resolve.js";
import type { View } from "../api/views.js";
import { type Config, readConfig } from "../config/config.js";
import type { Subject } from "../config/subject.js";
import type { Header } from "../records/header.js";
import type { Result, StoredRecord } from "../records/record.js";
import { SetupError } from "../support/errors.js";
import {
  choicesOf,
  modelOption,
  type OutputFlags,
  outputOptions,
  type ServerFlags,
  type SettingFlags,
  serverOptions,
} from "./options.js";
import { prepareExport, present, suggestPage } from "./present.js";
import { invocationOf, recordOptions, restoreInvocation, resumeLine } from "./resume.js";
import { Subcommand } from "./subcommand.js";
import { terminal } from "./terminal.js";

export interface MeasureFlags extends ServerFlags, SettingFlags, OutputFlags, RecordChoices {}

/** A command with the options that every measuring command shares. */
export function measuringCommand(name: string): Subcommand {
  return new Subcommand(name)
    .hook("preAction", restoreInvocation)
    .group("Model", [modelOption(), ...serverOptions()])
    .group("Output", [...recordOptions(), ...outputOptions()]);
}

/** The model that the flags name, together with the environment, the configuration or a resumed record. */
export async function subjectOf(command: Command, config?: Config): Promise<Subject> {
  const flags = command.opts<MeasureFlags>();
  const resumed = await headerToResume(flags.resume, command.name());
  return resolveModel(choicesOf(flags), config ?? readConfig(flags.config), resumed);
}

/** Measures what the command's flags describe, and shows the report. */
export function measureCommand<H extends Header, R extends Result>(
  command: Command,
  subject: Subject,
  { kind, report }: View<H, R>,
  work: Work<H, R>,
): Promise<StoredRecord<H, R>> {
  const flags = command.opts<MeasureFlags>();
  const spec = specOf(subject);
  const origin = { spec, invocation: invocationOf(command, spec.host) };
  const { out, resume } = flags;
  const measurement = { target: subject.target, origin, out, resume };
  return showMeasured(flags, report, (control) => measure(kind, measurement, control, work));
}

/** Shows the report of a measurement. After a fault, it shows what was finished, and then how to resume. */
export async function showMeasured<H extends Header, R extends Result>(
  flags: MeasureFlags,
  report: View<H, R>["report"],
  measuring: (control: MeasureControl<H, R>) => Promise<StoredRecord<H, R>>,
): Promise<StoredRecord<H, R>> {
  prepareExport(flags);
  let unfinished: StoredRecord<H, R> | undefined;
  const onUnfinished = (record: StoredRecord<H, R>): void => {
    unfinished = record;
    terminal.setResume(resumeLine(record.header.command, record.path, flags));
  };
  try {
    const record = await measuring({ ...terminal.control, start: flags.start, onUnfinished });
    suggestPage("report", [record.path]);
    await present(report(record), flags);
    return record;
  } catch (error) {
    if (error instanceof SetupError && unfinished?.results.length) await present(report(unfinished), flags);
    throw error;
  }
}
