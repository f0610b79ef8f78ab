import { Difficulty } from "../evals/gate/early-stop.js";
import { GATE_RECORD } from "../evals/gate/record.js";
import { readRecord } from "../records/read.js";
import { listRuns, skipUnreadable } from "./list-runs.js";

/** Older runs would add more to the wait than to the order. */
const RUNS_READ = 20;

/** What the latest stored runs, of any model, show of each case. */
export async function storedDifficulty(): Promise<Difficulty> {
  const difficulty = new Difficulty();
  const entries = await listRuns(({ command }) => command === GATE_RECORD.command);
  for (const { path } of entries.slice(-RUNS_READ)) {
    const record = await readRecord(path, GATE_RECORD).catch(skipUnreadable);
    difficulty.add(record?.results.filter(({ reused_from }) => reused_from === undefined) ?? []);
  }
  return difficulty;
}
