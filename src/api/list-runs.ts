import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { Difficulty } from "../evals/gate/early-stop.js";
import { INCUMBENTS_FOLDER } from "../evals/gate/incumbents.js";
import { GATE_RECORD, type GateRecord } from "../evals/gate/record.js";
import type { Header } from "../records/header.js";
import { readHeader, readRecord } from "../records/read.js";
import { RUNS_FOLDER } from "../records/writer.js";
import { someOf } from "../report/names.js";
import { InputError } from "../support/errors.js";
import type { Control } from "../support/progress.js";

const PATHS_SHOWN = 3;
/** Reading older runs would take long, and hardly change the order of the cases. */
const RUNS_READ = 20;

interface RunEntry {
  path: string;
  header: Header;
}

/** The records of `run` in runs/ and incumbents/, oldest first. Only their first lines are read. */
export async function listRuns(
  skip = (_path: string, error: unknown): null => skipUnreadable(error),
): Promise<RunEntry[]> {
  const entries: RunEntry[] = [];
  for (const folder of [RUNS_FOLDER, INCUMBENTS_FOLDER]) {
    const names = await readdir(folder).catch(() => []);
    for (const path of names.filter((name) => name.endsWith(".jsonl")).map((name) => join(folder, name))) {
      const header = await readHeader(path).catch((error) => skip(path, error));
      if (header?.command === GATE_RECORD.command) entries.push({ path, header });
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
export async function readRunsAmong(
  paths: readonly string[],
  { onProgress }: Control,
): Promise<GateRecord[]> {
  const others: string[] = [];
  for (const path of paths) if ((await readHeader(path)).command !== GATE_RECORD.command) others.push(path);
  const skipped = others.length < paths.length ? others : [];
  const text = `Passed over, as no record of swapgate run: ${someOf(skipped, PATHS_SHOWN)}`;
  if (skipped.length > 0) onProgress?.({ type: "status", text });
  const records: GateRecord[] = [];
  for (const path of paths) if (!skipped.includes(path)) records.push(await readRecord(path, GATE_RECORD));
  return records;
}

/** What the latest stored runs, of any model, show of each case. */
export async function storedDifficulty(): Promise<Difficulty> {
  const difficulty = new Difficulty();
  const entries = await listRuns();
  for (const { path } of entries.slice(-RUNS_READ)) {
    const record = await readRecord(path, GATE_RECORD).catch(skipUnreadable);
    difficulty.add(record?.results.filter(({ reused_from }) => reused_from === undefined) ?? []);
  }
  return difficulty;
}
