import { distance } from "fastest-levenshtein";
import { settingsSchema } from "../models/settings.js";
import { groupBy } from "../support/collections.js";
import { columnName, readCsv } from "../support/files/csv.js";
import { isObject, type JsonObject } from "../support/json.js";
import type { FieldProblem } from "../support/schema-problems.js";
import { writtenCaseSchema } from "./case.js";
import { hasHiddenSpace, readCell } from "./cells.js";
import type { Entry } from "./entry.js";

const FIELDS = Object.keys(writtenCaseSchema.shape);
const VARIABLE = /^\s*vars?\s*\.\s*/i;
const NOTE = /^(note|comment|remark|description)s?$/;
/** A column with one of these words was meant to be checked or sent, whatever else it says. */
const FIELD_WORD =
  /(^|_)(must|should|include|exclude|contain|match|regex|equal|expect|assert|cite|max|min|limit|json|schema|prompt|system)(s|es|ed|d)?(_|\d|$)|^not_/;

/** A case for each row. A column that resembles no field is kept under `meta`. */
export function entriesOfTable(path: string): Entry[] {
  const rows = readCsv(path, ["id", "kind", "prompt", "must_include", ...FIELDS], {
    dropsSpaces: true,
    nameOf: (heading) =>
      VARIABLE.test(heading) ? heading.replace(VARIABLE, "vars.").trim() : columnName(heading),
  });
  const columns = Object.keys(rows[0]?.cells ?? {});
  const variables = columns.filter((column) => VARIABLE.test(column));
  const others = groupBy(
    columns.filter((column) => !VARIABLE.test(column)),
    resemblesField,
  );
  const [fields = [], notes = []] = [others.get(true), others.get(false)];
  const doubts = notes
    .filter((column) => !NOTE.test(column))
    .map((column) => `the column "${column}" is no field, so it is kept as a note and checks nothing.`);
  for (const column of fields) {
    const { line } = rows.find(({ cells }) => hasHiddenSpace(column, cells[column] ?? "")) ?? {};
    if (line)
      doubts.push(
        `${column} on line ${line} starts or ends with a space, which the check looks for too. Remove it, or write ["text "] if it is meant.`,
      );
  }

  return rows.map(({ line, cells }, index) => {
    const value: JsonObject = {};
    const problems: FieldProblem[] = [];
    const filled = (column: string): boolean => (cells[column] ?? "").trim() !== "";
    for (const column of fields.filter(filled)) {
      const reading = readCell(column, cells[column] ?? "");
      if ("value" in reading) value[column] = reading.value;
      else problems.push({ keys: [column], message: reading.problem });
    }
    const vars = variables.map((column) => [
      column.replace(VARIABLE, ""),
      filled(column) ? cells[column] : null,
    ]);
    const noted = notes.filter(filled).map((column) => [column, cells[column]]);
    if (vars.length > 0) value.vars = { ...Object.fromEntries(vars), ...underKey(value.vars, "vars") };
    if (noted.length > 0) value.meta = { ...underKey(value.meta, "meta"), ...Object.fromEntries(noted) };
    return { value, problems, doubts: index === 0 ? doubts : [], lineOf: () => line };
  });
}

function underKey(value: unknown, key: string): JsonObject {
  if (value === undefined) return {};
  return isObject(value) ? value : { [key]: value };
}

/** Such a column is refused as a misspelt field. Kept as a note, it would check nothing. */
function resemblesField(column: string): boolean {
  const letters = (word: string): string => [...word].sort().join("");
  return (
    FIELD_WORD.test(column) ||
    [...FIELDS, ...Object.keys(settingsSchema.shape)].some(
      (field) =>
        distance(column, field) <= Math.max(1, field.length / 3) || letters(column) === letters(field),
    )
  );
}
