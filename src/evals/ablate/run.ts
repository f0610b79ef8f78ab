import type { Model } from "../../models/model.js";
import { headerFor, type RecordedSettings } from "../../records/header.js";
import type { RecordWriter } from "../../records/writer.js";
import { asBegun } from "../../scoring/context.js";
import {
  decisionOf,
  growingBlocks,
  inDrawingOrder,
  type Outcomes,
  sequentialDifference,
} from "../../stats/difference.js";
import type { Control } from "../../support/progress.js";
import {
  type AblateHeader,
  type AblateRecord,
  type AblateResult,
  type Answer,
  BASELINE,
  type Design,
  isRight,
  resultId,
} from "./record.js";
import { summarizeAblation } from "./summary.js";

/** Items and variants that have been read and checked, and need only a model. */
export type Experiment = (model: Model) => Promise<Trial>;

/** An experiment under way. */
export interface Trial {
  design: Design;
  settings: RecordedSettings;
  /** Ids, in the order of the data. */
  items: string[];
  /** Asks these items as one variant words them, and reports each as soon as it is known. */
  ask(variant: string, items: ReadonlySet<string>, onAnswer: (answer: Answer) => void): Promise<void>;
  close?(): Promise<void>;
}

export interface AblatePlan extends Pick<AblateHeader, "interval" | "until_decided"> {
  experiment: Experiment;
}

type Writer = RecordWriter<AblateHeader, AblateResult>;

/** Runs each item under each variant. On a resumed record, only what is missing or had an error is asked. */
export async function runAblation(
  model: Model,
  { experiment, interval, until_decided }: AblatePlan,
  writer: Writer,
  control: Control,
): Promise<AblateRecord> {
  const trial = await experiment(model);
  try {
    const { design, items } = trial;
    const settings = design.on === "task" ? asBegun(trial.settings, writer.record?.header) : trial.settings;
    writer.begin({ ...(await headerFor("ablate", model, settings)), design, interval, until_decided });
    const names = design.variants.map(({ name }) => name);
    const rounds = until_decided
      ? roundsUntilDecided(names, items, until_decided.margin, writer)
      : [{ variants: names, items }];
    for (const round of rounds) {
      for (const variant of round.variants) await complete(variant, round.items, trial, writer, control);
    }
    return writer.finish(summarizeAblation);
  } finally {
    await trial.close?.();
  }
}

/** Random blocks of items, each with the variants still in question. A round is answered before the next is drawn. */
function* roundsUntilDecided(
  names: readonly string[],
  items: readonly string[],
  margin: number,
  writer: Writer,
): Generator<{ variants: string[]; items: string[] }> {
  const others = names.filter((name) => name !== BASELINE);
  const stored = (variant: string, item: string): AblateResult | undefined =>
    writer.stored(resultId(variant, item));
  const drawn: string[] = [];
  function isDecided(variant: string): boolean {
    const pairs = drawn.map(
      (item): Outcomes => [isRight(stored(BASELINE, item)), isRight(stored(variant, item))],
    );
    return drawn.length > 0 && decisionOf(sequentialDifference(pairs, others.length).delta, margin) !== null;
  }
  let open = others;
  for (const block of growingBlocks(inDrawingOrder(items, (id) => id))) {
    // A retried error can decide a variant sooner than before. What it had begun is completed all the same.
    open = open.filter((variant) => block.some((item) => stored(variant, item)) || !isDecided(variant));
    if (open.length === 0) return;
    yield { variants: [BASELINE, ...open], items: block };
    drawn.push(...block);
  }
}

async function complete(
  variant: string,
  items: readonly string[],
  trial: Trial,
  writer: Writer,
  { onProgress }: Control,
): Promise<void> {
  const isPending = (item: string): boolean =>
    (writer.stored(resultId(variant, item))?.status ?? "error") === "error";
  const pending = new Set(items.filter(isPending));
  if (pending.size === 0) return;
  const total = trial.items.length;
  let done = total - trial.items.filter(isPending).length;
  const report = (): void => onProgress?.({ type: "advance", label: variant, done, total });
  report();
  await trial.ask(variant, pending, (answer) => {
    writer.append({ type: "result", id: resultId(variant, answer.item), attempt: 1, variant, ...answer });
    done += 1;
    report();
  });
}
