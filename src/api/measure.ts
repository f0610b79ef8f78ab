import type { Target } from "../models/connect.js";
import type { Model } from "../models/model.js";
import { assertSameWeights, WeightsReplaced } from "../models/replaced-weights.js";
import type { Header, Origin } from "../records/header.js";
import type { RecordKind, Result, StoredRecord } from "../records/record.js";
import { type Destination, defaultRecordPath, RecordWriter } from "../records/writer.js";
import { InputError } from "../support/errors.js";
import { type ServerControl, withServedModel } from "./servers.js";

export interface RecordChoices {
  /** A new record; by default one in runs/. */
  out?: string;
  /** A record to continue. */
  resume?: string;
}

export interface MeasureControl<H extends Header = Header, R extends Result = Result> extends ServerControl {
  /** Hears of a record that a fault or an interruption left open, and that can be resumed. */
  onUnfinished?: (record: StoredRecord<H, R>) => void;
}

/** What an eval does with an open model: begin the record, append results, finish it. */
export type Work<H extends Header, R extends Result> = (
  model: Model,
  writer: RecordWriter<H, R>,
) => Promise<StoredRecord<H, R>>;

export interface Measurement extends RecordChoices {
  target: Target;
  origin: Origin;
}

/** The steps of every measuring command: claim the record, open the model, and let the eval work. */
export function measure<H extends Header, R extends Result>(
  kind: RecordKind<H, R>,
  { target, origin, ...choices }: Measurement,
  control: MeasureControl<H, R>,
  work: Work<H, R>,
): Promise<StoredRecord<H, R>> {
  const name = target.alias ?? target.model;
  const place =
    namedDestination(choices) ?? (name === undefined ? undefined : { path: defaultRecordPath(name) });
  const checked: Work<H, R> = (model, writer) => onSameWeights(model, () => work(model, writer));
  if (place)
    return withRecord(kind, { ...place, ...origin }, control, (writer) =>
      withServedModel(target, control, (model) => checked(model, writer)),
    );
  // Only the server knows what its one model is called, so here the model is opened before the record.
  return withServedModel(target, control, (model) => {
    const path = defaultRecordPath(model.identity.name);
    return withRecord(kind, { path, ...origin }, control, (writer) => checked(model, writer));
  });
}

/** Claims a record's file for `work`, and releases it afterwards. */
export async function withRecord<H extends Header, R extends Result, T>(
  kind: RecordKind<H, R>,
  destination: Destination,
  { onUnfinished }: MeasureControl<H, R>,
  work: (writer: RecordWriter<H, R>) => Promise<T>,
): Promise<T> {
  const writer = await RecordWriter.open(kind, destination);
  try {
    return await work(writer);
  } catch (error) {
    const { record } = writer;
    if (error instanceof WeightsReplaced) writer.invalidate(error.message);
    else if (record?.finished === false && !(error instanceof InputError)) onUnfinished?.(record);
    throw error;
  } finally {
    writer.close();
  }
}

/** Checks the weights however `work` ends, since an interrupted run is resumed from what it holds. */
export async function onSameWeights<T>(model: Model, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } finally {
    await assertSameWeights(model);
  }
}

export function namedDestination({ out, resume }: RecordChoices): Destination | undefined {
  if (resume === undefined) return out === undefined ? undefined : { path: out };
  if ((out ?? resume) === resume) return { path: resume, resume: true };
  throw new InputError(
    "--resume continues a record in place, so --out cannot name another.",
    "Leave out --out.",
  );
}
