import { accessSync, constants, existsSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { AblateRecord } from "../evals/ablate/record.js";
import { winningTuning } from "../evals/ablate/winner.js";
import { resumeCommand } from "../records/record.js";
import { InputError, messageOf, SetupError } from "../support/errors.js";

/** Before any time is spent. A resumed run may find the file that it saved the last time. */
export function prepareTuning(path: string, isResumed: boolean): void {
  const remedy = "Name another file with --save-tuning.";
  if (existsSync(path) && !isResumed) throw new InputError(`${path} already exists.`, remedy);
  try {
    accessSync(dirname(path), constants.W_OK);
  } catch (error) {
    throw new InputError(`Cannot write ${path}: ${messageOf(error).split(",")[0]}.`, remedy);
  }
}

/** Never replaces a file, which the user may have edited. Returns what happened, as a sentence. */
export function saveTuning(path: string, record: AblateRecord): string {
  const tuning = winningTuning(record);
  if (!tuning) return `No variant is ahead of the baseline, so ${path} was not written.`;
  const elsewhere = `To save "${tuning.name}" elsewhere: ${resumeCommand("ablate", record.path)} --save-tuning FILE`;
  if (existsSync(path)) return `${path} is left as it is. ${elsewhere}`;
  try {
    writeFileSync(path, tuning.text);
  } catch (error) {
    throw new SetupError(`Cannot write ${path}: ${messageOf(error)}.`, elsewhere);
  }
  const doubt = tuning.proven ? "" : " Its lead may be chance.";
  return `Saved "${tuning.name}" to ${path}, for swapgate run --tuning.${doubt}`;
}
