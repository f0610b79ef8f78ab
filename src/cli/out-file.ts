import { existsSync, statSync } from "node:fs";
import { refuseToOverwriteRecord } from "../records/overwrite.js";
import { InputError } from "../support/errors.js";
import { OUT } from "../support/files/write.js";

/** Cases and their images, recordings, models, the configuration and the lock end like this, and no report does. */
const INPUT_ENDING = /\.(jsonl|ndjson|ya?ml|tsv|lock|png|jpe?g|gif|webp|gguf)$/i;

/** For an `--out` that replaces its file. `content` is what it is about to write: `a report`. */
export async function assertReplaceable(path: string, content: string): Promise<void> {
  await refuseToOverwriteRecord(path, content);
  const exists = existsSync(path);
  if (/[/\\]$/.test(path) || (exists && statSync(path).isDirectory()))
    throw new InputError(`${path} is a folder.`, OUT.otherPlace);
  if (exists && INPUT_ENDING.test(path))
    throw new InputError(`${path} already exists, and ${content} would overwrite it.`, OUT.otherPlace);
}
