import { statSync } from "node:fs";
import { InputError } from "../support/errors.js";
import { readHeader } from "./read.js";

/** A record can take hours to make again. `content` is what `--out` was about to write: `a report`. */
export async function refuseToOverwriteRecord(path: string, content: string): Promise<void> {
  if (await isRecord(path))
    throw new InputError(
      `${path} is a record, and ${content} would overwrite it.`,
      "Name another file with --out.",
    );
}

async function isRecord(path: string): Promise<boolean> {
  try {
    // Reading a pipe or a terminal, such as /dev/stdout, would wait for ever.
    return statSync(path).isFile() && Boolean(await readHeader(path));
  } catch {
    return false;
  }
}
