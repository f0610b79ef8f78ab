import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { Command, Option } from "commander";
import { reportOfRecords } from "../../api/report.js";
import { readConfig } from "../../config/config.js";
import { refuseToOverwriteRecord } from "../../records/overwrite.js";
import { FORMATS, type Format, render, renderFiles } from "../../report/render.js";
import { InputError, messageOf } from "../../support/errors.js";
import { type ConfigOption, configOption, example, type OutputOptions, outputOptions } from "../options.js";
import { prepareExport, present } from "../present.js";
import { terminal } from "../terminal.js";

interface ReportOptions extends ConfigOption, OutputOptions {
  format?: Format;
  out?: string;
}

const FORMAT_OF_EXTENSION: Record<string, Format> = {
  ".json": "json",
  ".md": "md",
  ".html": "html",
  ".htm": "html",
  ".xml": "junit",
  ".csv": "csv",
};

export const command = new Command("report")
  .summary("render records as text, JSON, Markdown, HTML, JUnit or CSV")
  .description(
    "Renders one record of any kind, two as a comparison, or more runs as a table of jobs by models. It needs no model, and exits with 0 whatever the verdict.",
  )
  .argument("<record...>", "records that measuring commands wrote")
  .addOption(
    new Option("--format <format>", "(default: by the extension of --out, else text)")
      .choices(FORMATS)
      .conflicts("json"),
  )
  .option("--out <file>", "write the report there instead of printing it")
  .addHelpText(
    "after",
    example("swapgate report runs/today.jsonl --out today.html", "swapgate report runs/*.jsonl --format md"),
  )
  .action(run);

for (const option of [...outputOptions(), configOption()]) command.addOption(option);

async function run(paths: string[], options: ReportOptions): Promise<void> {
  const report = await reportOfRecords(paths, () => readConfig(options.config));
  prepareExport(options);
  if (options.out === undefined) return present(report, options);
  const implied = options.json ? "json" : FORMAT_OF_EXTENSION[extname(options.out).toLowerCase()];
  await write(options.out, await render(report, options.format ?? implied ?? "text"));
  if (options.export === undefined) return;
  for (const [name, content] of await renderFiles(report)) await write(join(options.export, name), content);
}

async function write(path: string, content: string): Promise<void> {
  await refuseToOverwriteRecord(path, "a report");
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  } catch (error) {
    throw new InputError(`Cannot write ${path}: ${messageOf(error)}.`, "Name another file with --out.");
  }
  terminal.note(`Wrote ${path}`);
}
