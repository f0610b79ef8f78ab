import type { GateRecord } from "../gate/record.js";

/** A tuned run says so wherever its model is named. */
export function runLabel({ header }: GateRecord): string {
  return header.tuning ? `${header.model.name} (tuned)` : header.model.name;
}
