import { extname, join } from "node:path";
import { Option } from "commander";
import { refuseToOverwriteRecord } from "../records/overwrite.js";
import type { Report } from "../report/document.js";
import { FORMATS, type Format, render, renderFiles } from "../report/render.js";
import { OUT, replaceFile } from "../support/files/write.js";
import { type OutputFlags, outputOptions } from "./options.js";
import { prepareExport, present } from "./present.js";
import { terminal } from "./terminal.js";

export interface DeliveryFlags extends OutputFlags {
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

/** For a command that measures nothing, so that its `--out` is the report and not a record. */
export function deliveryOptions(formats = FORMATS): Option[] {
  return [
    new Option("--format <format>", "(default: by the extension of --out, else text)")
      .choices(formats)
      .conflicts("json"),
    new Option("--out <file>", "write the report there instead of printing it"),
    ...outputOptions(),
  ];
}

/** Prints the report, or writes it to `--out`. */
export async function deliver(report: Report, options: DeliveryFlags): Promise<void> {
  prepareExport(options);
  if (options.out === undefined) return present(report, options);
  const implied = options.json ? "json" : FORMAT_OF_EXTENSION[extname(options.out).toLowerCase()];
  await write(options.out, await render(report, options.format ?? implied ?? "text"));
  if (options.export === undefined) return;
  for (const [name, content] of await renderFiles(report)) await write(join(options.export, name), content);
}

async function write(path: string, content: string): Promise<void> {
  await refuseToOverwriteRecord(path, "a report");
  replaceFile(path, content, OUT);
  terminal.note(`Wrote ${path}`);
}
