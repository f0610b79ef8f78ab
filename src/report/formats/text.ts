import { styleText } from "node:util";
import CliTable from "cli-table3";
import { printableLine } from "../../support/printable.js";
import {
  type Block,
  type Cell,
  type Entries,
  type Report,
  type Table,
  TONE_SYMBOLS,
  type Tone,
} from "../document.js";
import { someOf } from "../names.js";

export interface Terminal {
  color: boolean;
  /** Longer lines of prose are wrapped. */
  width: number;
}

type Style = "bold" | "dim" | "green" | "yellow" | "magenta" | "red";

const TONE_STYLES: Record<Tone, Style> = { good: "green", caution: "yellow", unknown: "magenta", bad: "red" };
const ITEMS_SHOWN = 40;
const BORDERS = ["top", "bottom", "left", "right", "mid"].flatMap((side) =>
  ["", "-mid", "-left", "-right"].map((part) => [side + part, ""]),
);

export function renderText(
  report: Report,
  terminal: Terminal = { color: false, width: Number.POSITIVE_INFINITY },
): string {
  const page = new Page(terminal);
  const parts = report.blocks.flatMap((block) => {
    const lines = page.linesOf(block);
    return lines.length === 0 ? [] : [lines.join("\n") + (block.type === "heading" ? "\n" : "\n\n")];
  });
  const title = report.titleIsRedundant ? "" : `${page.paint("bold", printableLine(report.title))}\n\n`;
  return `${title}${parts.join("").trimEnd()}\n`;
}

class Page {
  readonly #terminal: Terminal;

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  paint(style: Style, text: string): string {
    return this.#terminal.color ? styleText(style, text, { validateStream: false }) : text;
  }

  linesOf(block: Block): string[] {
    switch (block.type) {
      case "verdict":
        return [
          ...this.#marked(block.tone, block.text).map((line) => this.paint("bold", line)),
          ...block.reasons.flatMap((reason) => this.#wrap("  ", reason)),
        ];
      case "heading":
        return [this.paint("bold", printableLine(block.text))];
      case "paragraph":
        return block.tone ? this.#marked(block.tone, block.text) : this.#wrap("", block.text);
      case "facts": {
        const width = Math.max(...block.rows.map(([label]) => label.length)) + 2;
        return block.rows.flatMap(([label, value]) =>
          this.#wrap(
            printableLine(label).padEnd(width),
            typeof value === "string" ? value : someOf(value, ITEMS_SHOWN),
          ),
        );
      }
      case "table":
        return this.#table(block);
      case "entries":
        return this.#entries(block);
      case "chart":
      case "grid":
        return [];
    }
  }

  #table({ columns, rows, lastInText = rows.length }: Table): string[] {
    const table = new CliTable({
      head: columns.map(({ title }) => this.paint("dim", printableLine(title))),
      colAligns: columns.map(({ numeric }) => (numeric ? "right" : "left")),
      chars: { ...Object.fromEntries(BORDERS), middle: "  " },
      style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
    });
    const hidden = Math.max(0, rows.length - lastInText);
    for (const row of rows.slice(hidden)) table.push(row.map((cell) => this.#cell(cell)));
    const lines = table
      .toString()
      .split("\n")
      .map((line) => line.trimEnd());
    return hidden > 0 ? [...lines, `… and ${hidden} earlier rows; --format md lists them all`] : lines;
  }

  #cell(cell: Cell): string {
    if (typeof cell === "string") return printableLine(cell);
    return this.paint(TONE_STYLES[cell.tone], `${TONE_SYMBOLS[cell.tone]} ${printableLine(cell.text)}`);
  }

  #entries({ entries, shownInText }: Entries): string[] {
    const shown = entries
      .slice(0, shownInText)
      .flatMap(({ tone, title, lines, quote }) => [
        ...this.#marked(tone, title),
        ...lines.flatMap((line) => this.#wrap("    ", line)),
        ...(quote ? this.#wrap("    > ", quote).map((line) => this.paint("dim", line)) : []),
      ]);
    const hidden = entries.length - shownInText;
    return hidden > 0 ? [...shown, `… and ${hidden} more, which the HTML and Markdown reports list`] : shown;
  }

  #marked(tone: Tone, text: string): string[] {
    const [first = "", ...rest] = this.#wrap("  ", text);
    return [this.paint(TONE_STYLES[tone], TONE_SYMBOLS[tone]) + first.slice(1), ...rest];
  }

  /** Breaks at spaces only, so that a path or a command can still be copied. */
  #wrap(prefix: string, text: string): string[] {
    const room = this.#terminal.width - prefix.length;
    const lines: string[] = [];
    for (const word of printableLine(text).split(" ")) {
      const last = lines.at(-1);
      if (last === undefined || last.length + word.length >= room) lines.push(word);
      else lines[lines.length - 1] = `${last} ${word}`;
    }
    return lines.map((line, index) => (index === 0 ? prefix : " ".repeat(prefix.length)) + line);
  }
}
