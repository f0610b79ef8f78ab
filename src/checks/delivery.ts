import type { CheckTable } from "./check.js";
import { repetition, truncated } from "./completion.js";
import { memoryLimit, spill, timeLimit } from "./fit.js";

/** These apply even to an answer that never finished. */
export const DELIVERY_CHECKS: CheckTable = {
  limit_ms: [timeLimit, ["timeout"]],
  max_memory: [memoryLimit, ["memory"]],
  spill: [spill, []],
  repetition: [repetition, []],
  truncated: [truncated, []],
};
