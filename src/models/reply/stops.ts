import { splitReasoning } from "./reasoning.js";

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

/** Whether `piece`, the latest part of `text`, has completed a stop string. */
export function completesStop(text: string, piece: string, stops: readonly string[]): boolean {
  return stops.some((stop) => text.includes(stop, text.length - piece.length - stop.length + 1));
}

/** For a text that shows how its thought began: whether its answer has come to a stop string. */
export function hasReachedStop(text: string, prompt: string, stops: readonly string[]): boolean {
  const { answerStart } = splitReasoning(text, prompt);
  return stopIndex(text, answerStart, stops, answerStart > 0) !== undefined;
}
