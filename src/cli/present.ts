import { accessSync, constants, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Report } from "../report/document.js";
import { type Format, render, renderFiles } from "../report/render.js";
import { replaceFile, writing } from "../support/files/write.js";
import type { OutputFlags } from "./options.js";
import { terminal } from "./terminal.js";

/** Proves that `--export` can be written, before any time is spent measuring. */
export function prepareExport({ export: folder }: OutputFlags): void {
  if (folder === undefined) return;
  writing(folder, { otherPlace: "Name another folder with --export." }, () => {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  });
}

/** Prints a report, and writes the files of `--export`. */
export async function present(report: Report, options: OutputFlags & { format?: Format }): Promise<void> {
  const format = options.json ? "json" : (options.format ?? "text");
  if (format === "json") {
    terminal.printJson(report.json);
  } else if (format === "text") {
    const { renderText } = await import("../report/formats/text.js");
    terminal.print(renderText(report, terminal.textOptions));
  } else {
    terminal.print(await render(report, format));
  }
  if (options.export !== undefined) await exportFiles(report, options.export);
}

async function exportFiles(report: Report, folder: string): Promise<void> {
  prepareExport({ export: folder });
  const files = await renderFiles(report);
  for (const [name, content] of files) replaceFile(join(folder, name), content);
  terminal.note(`Exported ${[...files.keys()].join(", ")} to ${folder}`);
}
