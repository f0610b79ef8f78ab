import type { Case } from "../../cases/case.js";
import type { GuardResult } from "./record.js";

/** From best to worst. `inconclusive` is a probe that worked but cannot tell; `error` is one that did not work. */
const SEVERITY = ["pass", "warn", "inconclusive", "error", "fail"] as const;

export type GuardStatus = (typeof SEVERITY)[number];

export interface GuardVerdict {
  status: GuardStatus;
  /** One sentence. */
  finding: string;
  evidence: string[];
  /** What a pass depends on, that the user's own requests may lack. */
  condition?: string;
}

/** For probes whose replies are only compared: a cut, repetitive or empty reply is no failure there. */
export const ANY_REPLY: Case["severity"] = { truncated: "warn", repetition: "warn", empty_answer: "warn" };

export function verdict(status: GuardStatus, finding: string, ...evidence: string[]): GuardVerdict {
  return { status, finding, evidence };
}

export function worstOf(statuses: readonly GuardStatus[]): GuardStatus {
  return SEVERITY.findLast((status) => statuses.includes(status)) ?? "pass";
}

/** Whether the request itself worked, whatever the checks made of the reply. */
export function wasAnswered(result: GuardResult | undefined): result is GuardResult {
  return result !== undefined && result.finish_reason !== null;
}

/** The verdict when some of these probes have no reply. */
export function unanswered(results: readonly (GuardResult | undefined)[]): GuardVerdict {
  const fault = results.find((result) => result?.finish_reason === null)?.error;
  return fault
    ? verdict("error", "A request failed.", fault)
    : verdict("error", "The run ended before this did.");
}
