import { serverName } from "../../../report/identity.js";
import type { CaseOutcome } from "../../../runner/outcome.js";
import type { GateRecord } from "../record.js";

/** What may tell two runs of one name apart, the most telling first. */
const MARKS: ((record: GateRecord) => string | null)[] = [
  ({ header }) => header.model.quantization,
  ({ header }) => serverName(header.server),
  ({ header }) => `${header.started_at.slice(0, 16).replace("T", " ")} UTC`,
  ({ path }) => path,
];

/** A tuned run says so wherever its model is named. */
export function runLabel({ header }: GateRecord): string {
  return header.tuning ? `${header.model.name} (tuned)` : header.model.name;
}

/** A label that none of the other records has. */
export function labelAmong(records: readonly GateRecord[], record: GateRecord): string {
  const label = runLabel(record);
  const namesakes = records.filter((other) => runLabel(other) === label);
  if (namesakes.length < 2) return label;
  const mark = MARKS.find(
    (markOf) => new Set(namesakes.map(markOf).filter(Boolean)).size === namesakes.length,
  );
  return `${label}, ${mark?.(record) ?? `run ${namesakes.indexOf(record) + 1}`}`;
}

/** Such as "extraction, critical, flaky". */
export function traitsOf({ job, case: { critical }, flaky }: CaseOutcome): string {
  return [job, critical && "critical", flaky && "flaky"].filter(Boolean).join(", ");
}
