import type { z } from "zod";
import { InputError, messageOf } from "../../support/errors.js";
import { columnName, readCsv } from "../../support/files/csv.js";
import { readJsonRows } from "../../support/files/json.js";
import { readBytes, tooManyRows } from "../../support/files/text.js";
import { isObject, type JsonObject, mapExactNumbers } from "../../support/json.js";
import { LIMITS } from "../../support/limits.js";
import { onOneLine, validate } from "../../support/schema-problems.js";
import type { Row } from "../task.js";

/** The rows of a JSON Lines, JSON, CSV or Parquet file. `columns` are the names that the task reads. */
export async function readRows(path: string, columns: readonly string[] = []): Promise<Row[]> {
  if (isTable(path)) return readTable(path, columns);
  const rows = /\.parquet$/i.test(path) ? await readParquet(path) : readJsonRows(path);
  return rows.map(({ place, value }) => {
    // A number with too many digits for a double becomes text, so that a prompt or a target keeps them all.
    const fields = mapExactNumbers(value, String);
    if (isObject(fields)) return { place, fields };
    throw new InputError(`${place} is not an object.`, 'Write each row as {"field": value, ...}.');
  });
}

export function isTable(path: string): boolean {
  return /\.[ct]sv$/i.test(path);
}

/** A row's fields as a task expects them. */
export function fieldsOf<T>(schema: z.ZodType<T>, fields: JsonObject): T {
  const checked = validate(schema, fields);
  if ("value" in checked) return checked.value;
  throw new InputError(`${onOneLine(checked.problems)}.`, "Check that this is the task's original data.");
}

/** Runs work on one row, naming the row in any complaint. */
export function atRow<T>({ place }: Row, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${place}: ${error.message}`, error.remedy) : error;
  }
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

async function readParquet(path: string): Promise<{ place: string; value: unknown }[]> {
  const file = new Uint8Array(readBytes(path)).buffer;
  const [{ parquetMetadata, parquetReadObjects }, { compressors }] = await Promise.all([
    import("hyparquet"),
    import("hyparquet-compressors"),
  ]);
  try {
    // A few kilobytes of Parquet can stand for a billion rows.
    const metadata = parquetMetadata(file);
    if (metadata.num_rows > LIMITS.rows) throw tooManyRows(path);
    return (await parquetReadObjects({ file, metadata, compressors })).map((row, index) => ({
      place: `${path}, row ${index + 1}`,
      value: JSON.parse(JSON.stringify(row, withoutBigInts)),
    }));
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`Cannot read ${path} as Parquet: ${messageOf(error)}.`, "Check that it is whole.");
  }
}

function withoutBigInts(_key: string, value: unknown): unknown {
  if (typeof value !== "bigint") return value;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}
