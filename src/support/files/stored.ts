import type { z } from "zod";
import { InputError } from "../errors.js";
import { isObject } from "../json.js";
import { locate, problemList, validate } from "../schema-problems.js";
import { readJson } from "./json.js";

/** A JSON file that swapgate wrote, in `format` or an earlier one. */
export function readStored<T>(path: string, format: number, schema: z.ZodType<T>, remedy: string): T {
  const { value } = readJson(path, remedy);
  if (isObject(value)) refuseNewerFormat(path, value.format, format);
  const checked = validate(schema, value);
  if ("value" in checked) return checked.value;
  throw problemList(
    checked.problems.map((problem) => `${locate(path, problem)}.`),
    remedy,
  );
}

export function refuseNewerFormat(path: string, found: unknown, known: number): void {
  if (typeof found !== "number" || found <= known) return;
  throw new InputError(
    `${path} is in format ${found}, newer than the format ${known} that this swapgate reads.`,
    "Upgrade swapgate.",
  );
}
