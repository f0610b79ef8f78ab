import { modelLabel, serverName } from "../../../report/identity.js";
import type { CaseOutcome } from "../../../runner/outcome.js";
import type { GateRecord } from "../record.js";

/** What may tell two runs of one name apart, the most telling first. */
const MARKS: ((record: GateRecord) => string | null)[] = [
  ({ header }) => header.model.quantization,
  ({ header }) => serverName(header.server),
  ({ header }) => `${header.started_at.slice(0, 16).replace("T", " ")} UTC`,
  ({ path }) => path,
];

export function runLabel({ header }: GateRecord): string {
  return modelLabel({ model: header.model.name, tuned: header.tuning !== null });
}

export interface LabelledRun extends GateRecord {
  label: string;
}

export function labelled(records: readonly GateRecord[]): LabelledRun[] {
  return records.map((record) => ({ ...record, label: labelAmong(records, record) }));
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
