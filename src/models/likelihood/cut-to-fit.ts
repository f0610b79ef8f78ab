import { isFault } from "../model.js";

const SHARE_KEPT = 7 / 8;
/** A text this short is not what overflows. */
const SHORTEST_CUT = 16;

/** For backends without a tokenizer: drops the beginning of the text until the backend accepts it. */
export async function cutToFit<T>(
  text: string,
  attempt: (kept: string) => Promise<T>,
): Promise<{ result: T; truncated: boolean }> {
  for (let kept = text; ; kept = shortened(kept)) {
    try {
      return { result: await attempt(kept), truncated: kept !== text };
    } catch (error) {
      if (!isFault(error, "context_overflow") || kept.length < SHORTEST_CUT) throw error;
    }
  }
}

function shortened(text: string): string {
  return text.slice(-Math.floor(text.length * SHARE_KEPT)).replace(/^\p{Surrogate}/u, "");
}
