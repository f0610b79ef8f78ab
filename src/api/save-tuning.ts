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

/** Never replaces a file, which the user may have edited. `text` says what happened. */
export function saveTuning(path: string, record: AblateRecord): { isSaved: boolean; text: string } {
  const tuning = winningTuning(record);
  if (!tuning)
    return { isSaved: false, text: `No variant is ahead of the baseline, so ${path} was not written.` };
  if (!createFile(path, tuning.text)) {
    const elsewhere = `${resumeCommand("ablate", record.path)} --save-tuning FILE`;
    return {
      isSaved: false,
      text: `${path} is left as it is. To save "${tuning.name}" elsewhere: ${elsewhere}`,
    };
  }
  const doubt = tuning.proven ? "" : " Its lead may be chance.";
  return { isSaved: true, text: `Saved "${tuning.name}" to ${path}.${doubt}` };
}
