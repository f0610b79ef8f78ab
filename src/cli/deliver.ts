import { extname } from "node:path";
import { Option } from "commander";
import type { Report } from "../report/document.js";
import { FORMATS, type Format, render } from "../report/render.js";
import { OUT, replaceFile } from "../support/files/write.js";
import { type OutputFlags, outputOptions } from "./options.js";
import { assertReplaceable } from "./out-file.js";
import { exportFiles, prepareExport, present, suggestOpening } from "./present.js";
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
export async function deliver(report: Report, flags: DeliveryFlags): Promise<void> {
  const { out, json } = flags;
  terminal.signal.throwIfAborted();
  prepareExport(flags);
  if (out === undefined) return present(report, flags);
  await assertReplaceable(out, "a report");
  const format = flags.format ?? (json ? "json" : FORMAT_OF_EXTENSION[extname(out).toLowerCase()]) ?? "text";
  replaceFile(out, await render(report, format), OUT);
  terminal.note(`Wrote ${out}`);
  if (format === "html") suggestOpening(out);
  await exportFiles(report, flags);
}
