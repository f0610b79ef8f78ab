import { extname } from "node:path";
import type { z } from "zod";
import { InputError, messageOf } from "../../support/errors.js";
import { columnName, readCsv } from "../../support/files/csv.js";
import { readJson, readJsonLines } from "../../support/files/json.js";
import { readBytes, readText } from "../../support/files/text.js";
import { isObject, type JsonObject } from "../../support/json.js";
import { validate } from "../../support/schema-problems.js";
import type { Row } from "../task.js";

/** The rows of a JSON Lines, JSON, CSV or Parquet file. `columns` are the names that the task reads. */
export async function readRows(path: string, columns: readonly string[] = []): Promise<Row[]> {
  const extension = extname(path).toLowerCase();
  if (extension === ".parquet") return numbered(path, await readParquet(path));
  if (isTable(path)) return readTable(path, columns);
  // lm-eval's data sets often hold JSON Lines under the name .json.
  if (extension === ".json" && /^\s*\[/.test(readText(path)))
    return numbered(path, [readJson(path, "Write one array of rows.").value].flat());
  return Array.from(readJsonLines(path), (parsed) => {
    const place = `${path}:${parsed.line}`;
    if ("problem" in parsed) throw new InputError(`${place}: ${parsed.problem}.`);
    return toRow(place, parsed.value);
  });
}

export function isTable(path: string): boolean {
  return /\.[ct]sv$/i.test(path);
}

/** A row's fields as a task expects them. */
export function fieldsOf<T>(schema: z.ZodType<T>, fields: JsonObject): T {
  const checked = validate(schema, fields);
  if ("value" in checked) return checked.value;
  const problems = checked.problems.map(({ keys, message }) => `${keys.join(".")}: ${message}`);
  throw new InputError(`${problems.join("; ")}.`, "Check that this is the task's original data.");
}

/** Runs work on one row, naming the row in any complaint. */
export function atRow<T>({ place }: Row, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${place}: ${error.message}`, error.remedy) : error;
  }
}

function numbered(path: string, values: unknown[]): Row[] {
  return values.map((value, index) => toRow(`${path}, row ${index + 1}`, value));
}

function toRow(place: string, fields: unknown): Row {
  if (isObject(fields)) return { place, fields };
  throw new InputError(`${place} is not an object.`, 'Write each row as {"field": value, ...}.');
}

function readTable(path: string, columns: readonly string[]): Row[] {
  const spelling = new Map(columns.map((column) => [columnName(column), column]));
  return readCsv(path, columns).map(({ line, cells }) => ({
    place: `${path}:${line}`,
    fields: Object.fromEntries(
      Object.entries(cells).map(([name, cell]) => [spelling.get(name) ?? name, cell]),
    ),
  }));
}

async function readParquet(path: string): Promise<unknown[]> {
  const file = new Uint8Array(readBytes(path)).buffer;
  const [{ parquetReadObjects }, { compressors }] = await Promise.all([
    import("hyparquet"),
    import("hyparquet-compressors"),
  ]);
  try {
    return JSON.parse(JSON.stringify(await parquetReadObjects({ file, compressors }), withoutBigInts));
  } catch (error) {
    throw new InputError(`Cannot read ${path} as Parquet: ${messageOf(error)}.`, "Check that it is whole.");
  }
}

function withoutBigInts(_key: string, value: unknown): unknown {
  if (typeof value !== "bigint") return value;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}
