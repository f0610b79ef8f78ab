import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { stringify } from "yaml";
import type { AblateRecord } from "../evals/ablate/record.js";
import { leaderOf, summarizeAblation } from "../evals/ablate/summary.js";
import { resumeCommand } from "../records/record.js";
import { InputError } from "../support/errors.js";
import { createFile, writing } from "../support/files/write.js";

/** Proves that the file can be written, before measuring. A resumed run may find the file that it saved the last time. */
export function prepareTuning(path: string, isResumed: boolean): void {
  const remedy = "Name another file with --save-tuning.";
  if (existsSync(path) && !isResumed) throw new InputError(`${path} already exists.`, remedy);
  writing(path, { otherPlace: remedy }, () => accessSync(dirname(path), constants.W_OK));
}

/** Never replaces a file, which the user may have edited. `text` says what happened. */
export function saveTuning(path: string, record: AblateRecord): { isSaved: boolean; text: string } {
  const { variants, winner } = summarizeAblation(record);
  // Two dozen cases rarely prove anything, so without a winner the leader is saved, and called so.
  const best = variants.find(({ name }) => name === winner) ?? leaderOf(variants);
  if (!best)
    return { isSaved: false, text: `No variant is ahead of the baseline, so ${path} was not written.` };
  const { name, fixed, broken, n } = best;
  const standing = winner ? "better than the baseline" : "ahead of the baseline, perhaps by chance";
  const comment = `# The variant "${name}" was ${standing}: it fixed ${fixed} and broke ${broken} of ${n} cases.`;
  const changes = record.header.design.variants.find((each) => each.name === name)?.changes;
  if (createFile(path, `${comment}\n${stringify(changes)}`))
    return { isSaved: true, text: `Saved "${name}" to ${path}.${winner ? "" : " Its lead may be chance."}` };
  const elsewhere = `${resumeCommand("ablate", record.path)} --save-tuning FILE`;
  return { isSaved: false, text: `${path} is left as it is. To save "${name}" elsewhere: ${elsewhere}` };
}
