import Papa from "papaparse";
import { printable } from "../../support/printable.js";
import type { Sheet } from "../document.js";

/** What a spreadsheet would run as a formula. Papa's own pattern misses cells of several lines. */
const FORMULA = /^\s*[=+\-@]|^[\t\r]/;

export function renderSheet({ columns, rows }: Sheet): string {
  const data = rows.map((row) => row.map((cell) => (typeof cell === "string" ? printable(cell) : cell)));
  return `${Papa.unparse([columns, ...data], { escapeFormulae: FORMULA, newline: "\n" })}\n`;
}
