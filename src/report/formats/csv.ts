import Papa from "papaparse";
import { printable } from "../../support/printable.js";
import type { Sheet } from "../document.js";

/** What a spreadsheet would run as a formula, full-width signs too. Papa's own pattern misses cells of several lines. */
const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r]/;

export function renderSheet({ columns, rows }: Sheet): string {
  const lines = [columns, ...rows].map((row) =>
    row.map((cell) => (typeof cell === "string" ? printable(cell) : cell)),
  );
  return `${Papa.unparse(lines, { escapeFormulae: FORMULA, newline: "\n" })}\n`;
}
