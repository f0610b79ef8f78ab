import { judgementOf } from "../../checks/checker.js";
import type { Finding } from "../../checks/finding.js";
import { isOutOfMemory } from "../../models/out-of-memory.js";
import type { CaseResult } from "../../runner/result.js";
import type { Cause } from "./record.js";

export const PROMPT_CUT = "prompt_cut";
const OUT_OF_MEMORY = "out_of_memory";

const CAUSE_OF_CODE = new Map<string, Cause>([
  ["timeout", "time"],
  ["memory", "memory"],
  [OUT_OF_MEMORY, "memory"],
  ["context_overflow", "window"],
  ["context_full", "window"],
  [PROMPT_CUT, "window"],
]);

/** An overflow or a lack of memory. `run` counts it as an error, but here it is the limit that is looked for. */
export function limitIn({ findings }: CaseResult): Finding | undefined {
  const errors = findings.filter(({ severity }) => severity === "error");
  const overflow = errors.find(({ code }) => CAUSE_OF_CODE.get(code) === "window");
  if (overflow) return overflow;
  const lack = errors.find(({ explanation }) => isOutOfMemory(explanation));
  return lack && { ...lack, code: OUT_OF_MEMORY };
}

export function causeOfLimit({ code }: Finding): Cause {
  return CAUSE_OF_CODE.get(code) ?? "window";
}

/** Why a job is blocked: by its answers if they alone would do it, else by memory with them, else by time. */
export function causeOfBlock(
  results: readonly CaseResult[],
  blocks: (results: CaseResult[]) => boolean,
): Cause {
  const counting = (causes: Cause[]): CaseResult[] =>
    results.map((result) => {
      const kept = result.findings.filter(({ code }) =>
        causes.includes(CAUSE_OF_CODE.get(code) ?? "answers"),
      );
      // What is wrong with an abandoned answer is only that it took too long.
      const isCutShort = result.finish_reason === "abandoned";
      return { ...result, ...judgementOf(kept.filter(({ code }) => !isCutShort || CAUSE_OF_CODE.has(code))) };
    });
  if (blocks(counting(["answers"]))) return "answers";
  return blocks(counting(["answers", "memory"])) ? "memory" : "time";
}
