import Papa from "papaparse";
import { groupBy } from "../collections.js";
import { InputError } from "../errors.js";
import { LIMITS } from "../limits.js";
import { escapePattern } from "../pattern.js";
import { countLineBreaks, countOf } from "../text.js";
import { overLimit, readData, tooManyRows } from "./text.js";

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

interface HeaderRow {
  separator: string;
  line: number;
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
  /** The columns may have any names. If none is known, the first row is the header. */
  takesAnyColumns?: boolean;
  nameOf?: (heading: string) => string;
}

/**
 * A table as spreadsheets save it. The header is the row, and the separator the one, that yields the most
 * `knownColumns`; guessing from the data alone is misled by titles and by prose full of commas.
 */
export function readCsv(
  path: string,
  knownColumns: readonly string[],
  { dropsSpaces = false, takesAnyColumns = false, nameOf = columnName }: CsvOptions = {},
): CsvRow[] {
  const text = readData(path);
  const { separator, line } =
    findHeader(text, knownColumns) ?? (takesAnyColumns ? firstRow(text) : noHeader(path, knownColumns));
  const tableWith = (delimiter: string, drops: boolean): RawRow[] => {
    const rows = parseRows(tidied(path, text, delimiter, drops), delimiter, LIMITS.rows + 1);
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
  const columns = columnsOf(`${path}:${line}`, header?.cells ?? [], nameOf);
  if (rows.length * columns.size > LIMITS.cells) throw tooManyCells(path);
  return rows.map((row) => nameCells(path, row, columns));
}

/** The name of each column that has one, by its position. */
function columnsOf(
  place: string,
  headings: string[],
  nameOf: (heading: string) => string,
): Map<number, string> {
  if (headings.length > LIMITS.columns) throw overLimit(place, countOf(LIMITS.columns, "column"));
  const columns = new Map(
    [...headings.map((heading) => nameOf(heading)).entries()].filter(([, name]) => name),
  );
  const [repeated] = [...groupBy(columns.values(), (name) => name)].find(([, all]) => all.length > 1) ?? [];
  if (repeated) throw new InputError(`${place}: two columns are named "${repeated}".`, "Remove one.");
  return columns;
}

function findHeader(text: string, known: readonly string[]): HeaderRow | undefined {
  const wanted = new Set(known.map(columnName));
  const start = text.slice(0, HEADER_SEARCH_CHARACTERS);
  const [best] = SEPARATORS.flatMap((separator) =>
    parseRows(start, separator, HEADER_SEARCH_ROWS).map(({ line, cells }) => ({
      separator,
      line,
      matches: new Set(cells.map(columnName).filter((name) => wanted.has(name))).size,
    })),
  ).sort((a, b) => b.matches - a.matches || a.line - b.line);
  return best?.matches ? best : undefined;
}

/** Excel's "sep=;" line is no row. */
function firstRow(text: string): HeaderRow {
  const [before = ""] = /^\s*(sep=.\n\s*)?/.exec(text) ?? [];
  const separator = /[,;\t\n]|$/.exec(text.slice(before.length))?.[0].replace("\n", "") || ",";
  return { separator, line: 1 + countLineBreaks(before) };
}

function tooManyCells(path: string): InputError {
  return overLimit(path, countOf(LIMITS.cells, "cell"));
}

function noHeader(path: string, known: readonly string[]): never {
  throw new InputError(
    `${path} has no header row.`,
    `Start it with a row of column names, such as: ${known.slice(0, 4).join(",")}`,
  );
}

/**
 * The same table on the same lines, without the spaces that follow a delimiter if `dropsSpaces`. A run of empty
 * lines becomes one blank cell, which the parser passes far more quickly.
 */
function tidied(path: string, text: string, delimiter: string, dropsSpaces: boolean): string {
  const source = `\n${text}`;
  const cellStart = new RegExp(`(?:(\\n+)|${escapePattern(delimiter)}(${dropsSpaces ? " *" : ""}))("?)`, "g");
  const parts: string[] = [];
  let [copied, cells] = [1, 0];
  for (let match = cellStart.exec(source); match; match = cellStart.exec(source)) {
    cells += 1;
    if (cells > LIMITS.cells) throw tooManyCells(path);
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
      line += countLineBreaks(text.slice(offset, meta.cursor));
      offset = meta.cursor;
      if (rows.length >= maxRows) parser.abort();
    },
  });
  return rows;
}

function nameCells(path: string, { line, cells, problem }: RawRow, columns: Map<number, string>): CsvRow {
  if (problem) throw new InputError(`${path}:${line}: ${problem}.`, "Double any quote inside a quoted cell.");
  const stray = cells.findIndex((cell, index) => cell.trim() !== "" && !columns.has(index));
  if (stray >= 0) {
    throw new InputError(
      `${path}:${line}: cell ${stray + 1} has no column name above it.`,
      "Name the column, or put quotes around a cell that holds the separator.",
    );
  }
  const named = [...columns].map(([index, name]) => [name, cells[index] ?? ""]);
  return { line, cells: Object.fromEntries(named) };
}
