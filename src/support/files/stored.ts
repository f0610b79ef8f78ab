import { realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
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
    checked.problems.map((problem) => locate(path, problem)),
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

/** In one step, so that a crash or a full disk leaves the file as it was before or after. Links and permissions stay. */
export function replaceFile(path: string, content: string | Buffer): void {
  const earlier = statSync(path, { throwIfNoEntry: false });
  // A pipe or a terminal, such as /dev/stdout, has nothing to lose and cannot be replaced.
  if (earlier && !earlier.isFile()) {
    writeFileSync(path, content);
    return;
  }
  const target = earlier ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.incomplete`;
  try {
    writeFileSync(draft, content, { flush: true, mode: earlier?.mode });
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}
