import { OWN_LENGTH, type Trial } from "./record.js";

const SHORTEST = 512;
/** A length has to be this many times the one before it to be worth a trial. */
const LEAST_STEP = 1.1;

export interface Bounds {
  maxTokens: number;
  /** How many times the bracket is halved. */
  refine: number;
}

type Outcome = Pick<Trial, "verdict" | "decisive" | "room" | "longest_tokens">;

/**
 * Doubles the length until the job fails twice at one, and then narrows the bracket. It never looks past a
 * confirmed failure: a score can rise again, but a job is usable only up to its first gap.
 */
export async function searchLengths(
  trial: (target: number, attempt: number) => Promise<Outcome>,
  { maxTokens, refine }: Bounds,
): Promise<void> {
  async function decide(target: number): Promise<Outcome> {
    const first = await trial(target, 1);
    return first.decisive ? first : trial(target, 2);
  }

  const own = await decide(OWN_LENGTH);
  if (own.verdict !== "usable") return;
  let cleared = own.longest_tokens ?? 0;
  let failed: number | undefined;
  let halvings = 0;
  let target = Math.min(maxTokens, Math.max(SHORTEST, 2 ** Math.ceil(Math.log2(cleared * LEAST_STEP))));

  while (target > cleared) {
    const { verdict, room } = await decide(target);
    if (verdict === "undecided") return;
    if (room !== null) {
      // The window's edge is known, so only the longest prompt that fits is left to try.
      if (room < cleared * LEAST_STEP || (await decide(room)).verdict !== "blocked") return;
      failed = room;
    } else if (verdict === "blocked") failed = target;
    else cleared = target;

    if (failed === undefined) target = Math.min(maxTokens, 2 * target);
    else if (halvings++ < refine && failed > cleared * LEAST_STEP ** 2)
      target = Math.round((cleared + failed) / 2);
    else return;
  }
}
