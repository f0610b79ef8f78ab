import Papa from "papaparse";
import { InputError } from "../errors.js";
import { LIMITS } from "../limits.js";
import { escapePattern } from "../pattern.js";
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
const HEADER_SEARCH_CHARACTERS = 65_536;

/** "Limit ms" and "limit-ms" both name the column `limit_ms`. */
export function columnName(heading: string): string {
  return heading
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, "_");
}

export interface CsvOptions {
  /** Spaces after a separator belong to no cell. Otherwise that holds only if every row has one. */
  dropsSpaces?: boolean;
  nameOf?: (heading: string) => string;
}

/**
 * A table as spreadsheets save it. The header is the row, and the separator the one, that yields the most
 * `knownColumns`; guessing from the data alone is misled by titles and by prose full of commas.
 */
export function readCsv(
  path: string,
  knownColumns: readonly string[],
  { dropsSpaces = false, nameOf = columnName }: CsvOptions = {},
): CsvRow[] {
  const text = readText(path);
  const { separator, line } = findHeader(path, text, knownColumns);
  const tableWith = (delimiter: string, drops: boolean): RawRow[] => {
    const rows = parseRows(tidied(text, delimiter, drops), delimiter, LIMITS.rows + 1);
    if (rows.length > LIMITS.rows) throw tooManyRows(path);
    return rows.filter((row) => row.line >= line);
  };
  let table = tableWith(separator, false);
  // Typed by hand, a table may have a space after each separator. Then the comma in 1,200 is none.
  const isSpaced =
    table[0]?.cells[1]?.startsWith(" ") && table.every(({ cells }) => !/^\S/.test(cells[1] ?? ""));
  if (dropsSpaces && text.includes(`${separator} `)) table = tableWith(separator, true);
  const isRegular = dropsSpaces && table.every(({ cells }) => cells.length === table[0]?.cells.length);
  const [header, ...rows] = isSpaced && !isRegular ? tableWith(`${separator} `, dropsSpaces) : table;
  const names = (header?.cells ?? []).map((heading) => nameOf(heading));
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
  const start = text.slice(0, HEADER_SEARCH_CHARACTERS);
  const [best] = SEPARATORS.flatMap((separator) =>
    parseRows(start, separator, HEADER_SEARCH_ROWS).map(({ line, cells }) => ({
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

/**
 * The same table on the same lines, without the spaces that follow a delimiter if `dropsSpaces`. A run of empty
 * lines becomes one blank cell, which the parser passes far more quickly.
 */
function tidied(text: string, delimiter: string, dropsSpaces: boolean): string {
  const source = `\n${text}`;
  const cellStart = new RegExp(`(?:(\\n+)|${escapePattern(delimiter)}(${dropsSpaces ? " *" : ""}))("?)`, "g");
  const parts: string[] = [];
  let copied = 1;
  for (let match = cellStart.exec(source); match; match = cellStart.exec(source)) {
    const [, breaks = "", spaces = "", quote = ""] = match;
    if (spaces !== "" || breaks.length > 2) {
      const kept = breaks === "" ? delimiter.length : 1;
      parts.push(source.slice(copied, match.index + kept), breaks && `"${breaks.slice(2)}"\n`);
      copied = cellStart.lastIndex - quote.length;
    }
    if (quote) cellStart.lastIndex = endOfQuotes(source, cellStart.lastIndex);
  }
  return parts.join("") + source.slice(copied);
}

function endOfQuotes(text: string, from: number): number {
  let quote = text.indexOf('"', from);
  while (quote >= 0 && text[quote + 1] === '"') quote = text.indexOf('"', quote + 2);
  return quote < 0 ? text.length : quote + 1;
}

function parseRows(text: string, delimiter: string, maxRows: number): RawRow[] {
  const rows: RawRow[] = [];
  let line = 1;
  let offset = 0;
  Papa.parse<string[]>(text, {
    delimiter,
    newline: "\n",
    // The fast mode splits the whole text into lines before the first step can stop it.
    fastMode: false,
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
