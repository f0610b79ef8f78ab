import { stringifyJson } from "../support/json.js";
import type { Report } from "./document.js";

/** Each renderer loads on first use: charts alone would add a third of a second to every command. */
const RENDERERS = {
  text: async (report) => (await import("./formats/text.js")).renderText(report),
  json: async (report) => `${stringifyJson(report.json, 2)}\n`,
  md: async (report) => (await import("./formats/markdown.js")).renderMarkdown(report),
  html: async (report) => (await import("./html/page.js")).renderHtml(report),
  junit: async (report) => (await import("./formats/junit.js")).renderJunit(report),
  csv: async ({ sheets: [first] }) => (first ? (await import("./formats/csv.js")).renderSheet(first) : ""),
} satisfies Record<string, (report: Report) => Promise<string>>;

export type Format = keyof typeof RENDERERS;

export const FORMATS = Object.keys(RENDERERS) as Format[];

export const PAGE_FILE = "report.html";

export function render(report: Report, format: Format): Promise<string> {
  return RENDERERS[format](report);
}

/** What `--export` writes, by file name. */
export async function renderFiles(report: Report): Promise<Map<string, string>> {
  const [{ renderSheet }, { renderChart }] = await Promise.all([
    import("./formats/csv.js"),
    import("./html/chart.js"),
  ]);
  const files = new Map([
    [PAGE_FILE, await render(report, "html")],
    ["report.md", await render(report, "md")],
  ]);
  for (const sheet of report.sheets) files.set(`${sheet.name}.csv`, renderSheet(sheet));
  for (const block of report.blocks) {
    if (block.type === "chart") files.set(`${block.name}.svg`, await renderChart(block));
  }
  return files;
}
