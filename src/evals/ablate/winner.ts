import { stringify } from "yaml";
import type { AblateRecord } from "./record.js";
import { leaderOf, summarizeAblation } from "./summary.js";

export interface WinningTuning {
  name: string;
  /** False when it only passed the most cases, which may be chance. */
  proven: boolean;
  /** A file for `run --tuning`. */
  text: string;
}

/** Two dozen cases rarely prove anything, so without a winner the leader is offered, as such. Null if none gains. */
export function winningTuning(record: AblateRecord): WinningTuning | null {
  const { variants, winner } = summarizeAblation(record);
  const best = variants.find(({ name }) => name === winner) ?? leaderOf(variants);
  const planned = record.header.design.variants.find(({ name }) => name === best?.name);
  if (!best || !planned) return null;
  const { name, fixed, broken, n } = best;
  const standing = winner ? "better than the baseline" : "ahead of the baseline, perhaps by chance";
  const comment = `# The variant "${name}" was ${standing}: it fixed ${fixed} and broke ${broken} of ${n} cases.`;
  return { name, proven: winner !== null, text: `${comment}\n${stringify(planned.changes)}` };
}
