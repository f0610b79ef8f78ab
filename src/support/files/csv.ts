import Papa from "papaparse";
import { InputError } from "../errors.js";
import { LIMITS } from "../limits.js";
import { readText, tooManyRows } from "./text.js";

export interface CsvRow {
  line: number;
  /** By column name, as `columnName` spells it. */
  cells: Record<string, string>;
}

interface RawRow {
  line: number;
  cells: string[];
  problem: string | undefined;
}

const SEPARATORS = [",", ";", "\t", "|"];
const HEADER_SEARCH_ROWS = 20;

/** "Limit ms" and "limit-ms" both name the column `limit_ms`. */
export function columnName(heading: string): string {
  return heading
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, "_");
}

/**
 * A table as spreadsheets save it. The header is the row, and the separator the one, that yields the most
 * `knownColumns`; guessing from the data alone is misled by titles and by prose full of commas.
 */
export function readCsv(path: string, knownColumns: readonly string[]): CsvRow[] {
  const text = readText(path);
  const { separator, line } = findHeader(path, text, knownColumns);
  const tableWith = (delimiter: string): RawRow[] => {
    const rows = parseRows(text, delimiter, LIMITS.rows + 1);
    if (rows.length > LIMITS.rows) throw tooManyRows(path);
    return rows.filter((row) => row.line >= line);
  };
  const table = tableWith(separator);
  // Typed by hand, a table may have a space after each separator, which belongs to no cell.
  const isSpaced =
    table[0]?.cells[1]?.startsWith(" ") && table.every(({ cells }) => !/^\S/.test(cells[1] ?? ""));
  const [header, ...rows] = isSpaced ? tableWith(`${separator} `) : table;
  const names = (header?.cells ?? []).map(columnName);
  const repeated = names.find((name, index) => name !== "" && names.indexOf(name) !== index);
  if (repeated) throw new InputError(`${path}:${line}: two columns are named "${repeated}".`, "Remove one.");
  return rows.map((row) => nameCells(path, row, names));
}

function findHeader(
  path: string,
  text: string,
  known: readonly string[],
): { separator: string; line: number } {
  const wanted = new Set(known.map(columnName));
  const [best] = SEPARATORS.flatMap((separator) =>
    parseRows(text, separator, HEADER_SEARCH_ROWS).map(({ line, cells }) => ({
      separator,
      line,
      matches: new Set(cells.map(columnName).filter((name) => wanted.has(name))).size,
    })),
  ).sort((a, b) => b.matches - a.matches || a.line - b.line);
  if (best?.matches) return best;
  throw new InputError(
    `${path} has no header row.`,
    `Start it with a row of column names, such as: ${known.slice(0, 4).join(",")}`,
  );
}

function parseRows(text: string, delimiter: string, maxRows: number): RawRow[] {
  const rows: RawRow[] = [];
  let line = 1;
  let offset = 0;
  Papa.parse<string[]>(text, {
    delimiter,
    newline: "\n",
    step({ data, errors, meta }, parser) {
      if (data.some((cell) => cell.trim() !== ""))
        rows.push({ line, cells: data, problem: errors[0]?.message });
      for (; offset < meta.cursor; offset += 1) if (text[offset] === "\n") line += 1;
      if (rows.length >= maxRows) parser.abort();
    },
  });
  return rows;
}

function nameCells(path: string, { line, cells, problem }: RawRow, names: string[]): CsvRow {
  if (problem) throw new InputError(`${path}:${line}: ${problem}.`, "Double any quote inside a quoted cell.");
  const stray = cells.findIndex((cell, index) => cell.trim() !== "" && !names[index]);
  if (stray >= 0) {
    throw new InputError(
      `${path}:${line}: cell ${stray + 1} has no column name above it.`,
      "Name the column, or put quotes around a cell that holds the separator.",
    );
  }
  const named = names.map((name, index) => [name, cells[index] ?? ""] as const).filter(([name]) => name);
  return { line, cells: Object.fromEntries(named) };
}
