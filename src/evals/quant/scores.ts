import { assertSameWeights } from "../../models/replaced-weights.js";
import type { RecordWriter } from "../../records/writer.js";
import { MEBIBYTE } from "../../support/limits.js";
import type { Control } from "../../support/progress.js";
import type { Passage, Predictions, QuantSubject } from "./comparison.js";
import type { QuantHeader, QuantResult } from "./record.js";

/** The reference's predictions wait in memory for the other models, so they are made in rounds of this size. */
const ROUND_BYTES = 256 * MEBIBYTE;
const DIGITS = 5;

export interface Group {
  reference: QuantSubject;
  /** By their number in the record. */
  models: Map<number, QuantSubject>;
  passages: readonly Passage[];
}

/** Scores every model on every passage that the record lacks. */
export async function scorePassages(
  { reference, models, passages }: Group,
  writer: RecordWriter<QuantHeader, QuantResult>,
  { onProgress }: Control,
): Promise<void> {
  const idOf = (model: number, passage: string): string => `score ${model} ${passage}`;
  const lacking = ({ id }: Passage): number[] =>
    [...models.keys()].filter((model) => !writer.stored(idOf(model, id)));
  const pending = passages.filter((passage) => lacking(passage).length > 0);
  const total = pending.reduce((sum, passage) => sum + 1 + lacking(passage).length, 0);
  let done = 0;
  const advance = (): void => onProgress?.({ type: "advance", label: "Passages", done: done++, total });

  let round = new Map<Passage, Predictions>();
  let bytes = 0;
  for (const next of pending) {
    advance();
    const predicted = await next.predict();
    round.set(next, predicted);
    bytes += predicted.bytes;
    if (bytes < ROUND_BYTES && next !== pending.at(-1)) continue;

    await assertSameWeights(reference.model);
    for (const [model, subject] of models) {
      for (const [passage, predictions] of round) {
        const id = idOf(model, passage.id);
        if (writer.stored(id)) continue;
        advance();
        const { kl, same_top } = await predictions.compare(subject);
        await assertSameWeights(subject.model);
        const line = {
          model,
          passage: passage.id,
          kl: kl.map((value) => Number(value.toPrecision(DIGITS))),
          same_top,
        };
        writer.append({ type: "result", id, attempt: 1, kind: "score", ...line });
      }
    }
    [round, bytes] = [new Map(), 0];
  }
}
