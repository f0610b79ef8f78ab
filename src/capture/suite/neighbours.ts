import { resolve } from "node:path";
import { contains } from "../../cases/documents.js";
import { caseFilesAt, readEntries } from "../../cases/files.js";
import { InputError } from "../../support/errors.js";
import { firstText, objectAt } from "../values.js";

/** The file that holds each id of the suite. Empty if `out` is no part of the suite, since no id can clash then. */
export function filesById(suite: readonly string[], out: string): Map<string, string> {
  if (!suite.some((path) => contains(resolve(path), resolve(out)))) return new Map();
  const files = suite.flatMap((path) => orNone(() => caseFilesAt([path])));
  return new Map(files.flatMap((file) => orNone(() => idsIn(file)).map((id) => [id, file] as const)));
}

function idsIn(file: string): string[] {
  return [...readEntries(file)].flatMap(({ value }) => firstText(objectAt(value).id) ?? []);
}

/** The suite may not exist yet, and a broken file in it is for `validate` to report. */
function orNone(read: () => string[]): string[] {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}
