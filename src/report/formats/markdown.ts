import { printableLine } from "../../support/printable.js";
import { type Block, type Cell, type Entries, type Report, type Table, TONE_SYMBOLS } from "../document.js";

export function renderMarkdown(report: Report): string {
  const parts = report.blocks.map(renderBlock).filter((part) => part !== "");
  return `# ${escaped(report.title)}\n\n${parts.join("\n\n")}\n`;
}

function renderBlock(block: Block): string {
  switch (block.type) {
    case "verdict":
      return [`**${cell(block)}**`, ...block.reasons.map(escaped)].join("\n\n");
    case "heading":
      return `## ${escaped(block.text)}`;
    case "paragraph":
      return cell(block.tone ? { text: block.text, tone: block.tone } : block.text);
    case "facts":
      return block.rows
        .map(([label, value]) => `- **${escaped(label)}:** ${escaped([value].flat().join(", "))}`)
        .join("\n");
    case "table":
      return renderTable(block);
    case "entries":
      return renderEntries(block);
    case "chart":
    case "grid":
      return "";
  }
}

function renderTable({ columns, rows }: Table): string {
  const lines = [
    columns.map(({ title }) => escaped(title)),
    columns.map(({ numeric }) => (numeric ? "--:" : "---")),
    ...rows.map((row) => row.map(cell)),
  ];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function renderEntries({ entries }: Entries): string {
  return entries
    .flatMap(({ tone, title, lines, quote }) => [
      `- ${cell({ tone, text: title })}`,
      ...lines.map((line) => `  - ${escaped(line)}`),
      ...(quote ? [`  - ${codeSpan(quote)}`] : []),
    ])
    .join("\n");
}

function cell(content: Cell): string {
  return typeof content === "string"
    ? escaped(content)
    : `${TONE_SYMBOLS[content.tone]} ${escaped(content.text)}`;
}

/** Disarms markup, HTML, and bare web addresses. An underscore inside a word is inert. */
function escaped(text: string): string {
  return printableLine(text)
    .trim()
    .replace(
      /[\\`*[\]|~$@#]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:(?=\/\/)|(?<=www)\.|^[-+=]|[.)](?= )(?<=^\d+.)/gu,
      "\\$&",
    )
    .replace(/[&<>]/g, (character) => ({ "&": "&amp;", "<": "&lt;" })[character] ?? "&gt;");
}

/** Fenced by more backticks than the text holds in a row. */
function codeSpan(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = "`".repeat(longest + 1);
  return `Answer: ${fence} ${printableLine(text)} ${fence}`;
}
