/** From best to worst. */
export const STATUSES = ["pass", "warn", "error", "fail"] as const;

export type Status = (typeof STATUSES)[number];

export function worstStatus(statuses: readonly Status[]): Status {
  return STATUSES.findLast((status) => statuses.includes(status)) ?? "pass";
}

export function isPassing(status: Status): boolean {
  return status === "pass" || status === "warn";
}
