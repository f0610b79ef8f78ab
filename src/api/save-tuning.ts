import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import type { AblateRecord } from "../evals/ablate/record.js";
import { winningTuning } from "../evals/ablate/winner.js";
import { resumeCommand } from "../records/record.js";
import { InputError } from "../support/errors.js";
import { createFile, writing } from "../support/files/write.js";

/** Before any time is spent. A resumed run may find the file that it saved the last time. */
export function prepareTuning(path: string, isResumed: boolean): void {
  const remedy = "Name another file with --save-tuning.";
  if (existsSync(path) && !isResumed) throw new InputError(`${path} already exists.`, remedy);
  writing(path, { otherPlace: remedy }, () => accessSync(dirname(path), constants.W_OK));
}

/** Never replaces a file, which the user may have edited. Returns what happened, as a sentence. */
export function saveTuning(path: string, record: AblateRecord): string {
  const tuning = winningTuning(record);
  if (!tuning) return `No variant is ahead of the baseline, so ${path} was not written.`;
  const elsewhere = `To save "${tuning.name}" elsewhere: ${resumeCommand("ablate", record.path)} --save-tuning FILE`;
  if (!createFile(path, tuning.text)) return `${path} is left as it is. ${elsewhere}`;
  const doubt = tuning.proven ? "" : " Its lead may be chance.";
  return `Saved "${tuning.name}" to ${path}, for swapgate run --tuning.${doubt}`;
}
