import { splitReasoning } from "./reasoning.js";

/** Each stop string in a thought has the text before it read again. Past this much, the reply is cut only once it is whole. */
const MOST_CHARACTERS_REREAD = 100_000_000;

/** Where the first stop string begins in the answer, which starts at `answerStart`. Reasoning is never cut. */
export function stopIndex(
  text: string,
  answerStart: number,
  stops: readonly string[],
  followsReasoning: boolean,
): number | undefined {
  // The blank lines after a thought are part of the template.
  const from = followsReasoning ? text.length - text.slice(answerStart).trimStart().length : answerStart;
  const found = stops.map((stop) => text.indexOf(stop, from)).filter((index) => index >= 0);
  return found.length > 0 ? Math.min(...found) : undefined;
}

/** Finds where to leave a growing text. It goes by characters, so the place does not depend on the size of the chunks. */
export class StopFinder {
  readonly #stops: readonly string[];
  #end = 0;
  #reread = 0;
  /** The answer holds a stop string, but a longer one that begins before it may yet be completed. */
  #isUndecided = false;

  constructor(stops: readonly string[]) {
    this.#stops = stops;
  }

  /** The shortest beginning of `text` that settles where the answer is cut. `stopIn` is asked about beginnings. */
  neededOf(text: string, stopIn: (beginning: string) => number | undefined): string | undefined {
    while (this.#stops.length > 0 && this.#end < text.length && this.#reread < MOST_CHARACTERS_REREAD) {
      this.#end += 1;
      if (!this.#isUndecided && !this.#stops.some((stop) => text.endsWith(stop, this.#end))) continue;
      const beginning = text.slice(0, this.#end);
      const stopAt = stopIn(beginning);
      this.#reread += this.#end;
      this.#isUndecided = stopAt !== undefined;
      if (stopAt !== undefined && !this.#stops.some((stop) => mayBeginBefore(beginning, stop, stopAt)))
        return beginning;
    }
    return undefined;
  }

  /** For a text that shows how its thought began, and grows by whole tokens: whether its answer is cut for good. */
  hasStopped(text: string, prompt: string): boolean {
    // A token takes longer to generate than the text to read again, so a long thought needs no limit here.
    this.#reread = 0;
    const stopIn = (beginning: string): number | undefined => {
      // All of the text is read, since a beginning may end inside a marker.
      const { answerStart } = splitReasoning(text, prompt, false);
      return stopIndex(beginning, answerStart, this.#stops, answerStart > 0);
    };
    return this.neededOf(text, stopIn) !== undefined;
  }
}

/** Whether the text ends with an unfinished `stop` that begins before `index`. */
function mayBeginBefore(text: string, stop: string, index: number): boolean {
  for (let start = Math.max(0, text.length - stop.length + 1); start < index; start += 1)
    if (stop.startsWith(text.slice(start))) return true;
  return false;
}
