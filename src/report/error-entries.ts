import { groupBy } from "../support/collections.js";
import type { Block } from "./document.js";
import { someOf } from "./names.js";

const ERRORS_SHOWN = 5;
const IDS_SHOWN = 10;

/** One entry for each distinct error, with the ids of the items that had it. */
export function errorEntries(results: readonly { id: string; error?: string | null }[]): Block[] {
  const failed = results.filter(({ error }) => error);
  const entries = [...groupBy(failed, ({ error }) => error ?? "")].map(([title, items]) => {
    const ids = items.map(({ id }) => id);
    return { tone: "unknown" as const, title, lines: [someOf(ids, IDS_SHOWN)] };
  });
  return entries.length > 0 ? [{ type: "entries", entries, shownInText: ERRORS_SHOWN }] : [];
}
