import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { INCUMBENTS_FOLDER } from "../evals/gate/incumbents.js";
import { GATE_RECORD } from "../evals/gate/record.js";
import type { Header } from "../records/header.js";
import { readHeader } from "../records/read.js";
import { RUNS_FOLDER } from "../records/writer.js";
import { someOf } from "../report/names.js";
import { InputError } from "../support/errors.js";
import type { Control } from "../support/progress.js";

const PATHS_SHOWN = 3;

export interface RunEntry {
  path: string;
  header: Header;
}

/** The records in runs/ and incumbents/, oldest first. Only their first lines are read. */
export async function listRuns(
  isWanted: (header: Header) => boolean,
  skip = (_path: string, error: unknown): null => skipUnreadable(error),
): Promise<RunEntry[]> {
  const entries: RunEntry[] = [];
  for (const folder of [RUNS_FOLDER, INCUMBENTS_FOLDER]) {
    const names = await readdir(folder).catch(() => []);
    for (const path of names.filter((name) => name.endsWith(".jsonl")).map((name) => join(folder, name))) {
      const header = await readHeader(path).catch((error) => skip(path, error));
      if (header && isWanted(header)) entries.push({ path, header });
    }
  }
  return entries.sort((a, b) => Date.parse(a.header.started_at) - Date.parse(b.header.started_at));
}

/** A damaged or foreign file among the records is no reason to stop. */
export function skipUnreadable(error: unknown): null {
  if (error instanceof InputError) return null;
  throw error;
}

/** `runs/*.jsonl` also matches the records of other commands. They are passed over if any run is left. */
export async function runsAmong(
  paths: readonly string[],
  { onProgress }: Control,
): Promise<readonly string[]> {
  const runs: string[] = [];
  for (const path of paths) if ((await readHeader(path)).command === GATE_RECORD.command) runs.push(path);
  if (runs.length === 0) return paths;
  const others = paths.filter((path) => !runs.includes(path));
  const text = `Passed over, as no record of swapgate run: ${someOf(others, PATHS_SHOWN)}`;
  if (others.length > 0) onProgress?.({ type: "status", text });
  return runs;
}
