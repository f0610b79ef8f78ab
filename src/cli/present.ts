import { accessSync, constants, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Report } from "../report/document.js";
import { type Format, PAGE_FILE, render, renderFiles } from "../report/render.js";
import { replaceFile, writing } from "../support/files/write.js";
import { commandLine } from "./command-line.js";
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
export async function present(report: Report, flags: OutputFlags & { format?: Format }): Promise<void> {
  const { format = "text" } = flags;
  if (terminal.wantsJson) {
    terminal.setJson(report.json);
  } else if (format === "text") {
    const { renderText } = await import("../report/formats/text.js");
    terminal.print(renderText(report, terminal.textOptions));
  } else {
    terminal.print(await render(report, format));
  }
  await exportFiles(report, flags);
}

export async function exportFiles(report: Report, { export: folder }: OutputFlags): Promise<void> {
  if (folder === undefined) return;
  const files = await renderFiles(report);
  for (const [name, content] of files) replaceFile(join(folder, name), content);
  terminal.note(`Exported ${[...files.keys()].join(", ")} to ${folder}`);
  suggestOpening(join(folder, PAGE_FILE));
}

/** Makes the page of `report` or `history` the next step. `exportFiles` replaces it by the page that it writes. */
export function suggestPage(
  name: "report" | "history",
  operands: readonly string[],
  flags: object = {},
): void {
  terminal.setNext(
    commandLine(name, operands, { ...flags, out: `${name}.html` }),
    "See every result on a page.",
  );
}

export function suggestOpening(page: string): void {
  terminal.setNext(`open ${page} in a browser`);
}
