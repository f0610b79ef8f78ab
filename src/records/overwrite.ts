import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../support/errors.js";
import { OUT } from "../support/files/write.js";
import { shellWord } from "../support/text.js";
import type { Header, Origin } from "./header.js";
import { readHeader, readRecord } from "./read.js";
import type { RecordKind, Result } from "./record.js";

/** Leaves out .json, since records with that ending are valid. */
const REPORT_ENDING = /\.(html?|md|csv|xml|svg)$/i;

/** For the `--out` of a measuring command, which people take for the report's file or for a folder. */
export function assertRecordName(path: string): void {
  if (REPORT_ENDING.test(path)) {
    throw new InputError(
      `--out names the record, which is JSON Lines, but ${path} is the name of a report.`,
      "For reports in every format, use --export FOLDER.",
    );
  }
  if (/[/\\]$/.test(path) || (existsSync(path) && statSync(path).isDirectory()))
    throw new InputError(
      `${path} is a folder.`,
      `Name a file, such as --out ${shellWord(join(path, "today.jsonl"))}`,
    );
}

/** Offers `--resume` only for an unfinished record of this command and this model. */
export async function refuseExisting<H extends Header, R extends Result>(
  kind: RecordKind<H, R>,
  { path, spec }: Origin & { path: string },
): Promise<void> {
  if (!existsSync(path)) return;
  const record = (await isRecord(path)) ? await readRecord(path, kind).catch(() => undefined) : undefined;
  const canResume = record?.finished === false && record.header.spec?.model === spec?.model;
  throw new InputError(
    `${path} already exists.`,
    `Name another file with --out${canResume ? `, or continue it with --resume ${shellWord(path)}` : "."}`,
  );
}

/** A record can take hours to make again. `content` is what `--out` was about to write: `a report`. */
export async function refuseToOverwriteRecord(path: string, content: string): Promise<void> {
  if (await isRecord(path))
    throw new InputError(`${path} is a record, and ${content} would overwrite it.`, OUT.otherPlace);
}

async function isRecord(path: string): Promise<boolean> {
  try {
    // Reading a pipe or a terminal, such as /dev/stdout, would wait for ever.
    return statSync(path).isFile() && Boolean(await readHeader(path));
  } catch {
    return false;
  }
}
