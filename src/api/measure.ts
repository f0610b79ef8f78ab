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

export interface Measurement<H extends Header, R extends Result> extends RecordChoices {
  kind: RecordKind<H, R>;
  target: Target;
  origin: Origin;
  work: Work<H, R>;
}

type Opener<H extends Header, R extends Result> = (
  use: (model: Model) => Promise<StoredRecord<H, R>>,
) => Promise<StoredRecord<H, R>>;

/** The course of every measuring command: claim the record, open the model, and let the eval work. */
export function measure<H extends Header, R extends Result>(
  { kind, target, origin, work, ...choices }: Measurement<H, R>,
  control: MeasureControl<H, R>,
): Promise<StoredRecord<H, R>> {
  const name = target.alias ?? target.model;
  const place =
    namedDestination(choices) ?? (name === undefined ? undefined : { path: defaultRecordPath(name) });
  const recorded = (destination: Destination, open: Opener<H, R>): Promise<StoredRecord<H, R>> =>
    withRecord(kind, { ...destination, ...origin }, control, (writer) =>
      open((model) => onSameWeights(model, () => work(model, writer))),
    );
  const served: Opener<H, R> = (use) => withServedModel(target, control, use);
  if (place) return recorded(place, served);
  // Only the server knows what its one model is called, so here the model is opened before the record.
  return served((model) => recorded({ path: defaultRecordPath(model.identity.name) }, (use) => use(model)));
}

/** The life of a record, from claiming its file to releasing it. */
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
