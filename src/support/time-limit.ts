import { createContext, Script } from "node:vm";
import { LIMITS } from "./limits.js";

export class PatternTimeout extends Error {}

const context = createContext();
const callWork = new Script("work()");

/** Runs work that holds a user's pattern. Only V8's script timeout can interrupt a backtracking match. */
export function withinPatternTime<T>(work: () => T): T {
  context.work = work;
  try {
    return callWork.runInContext(context, { timeout: LIMITS.patternMs }) as T;
  } catch (error) {
    // The timeout error belongs to the other context, so `instanceof Error` is false for it.
    if ((error as { code?: string }).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new PatternTimeout(`A pattern ran for more than ${LIMITS.patternMs} ms.`);
  } finally {
    context.work = undefined;
  }
}
