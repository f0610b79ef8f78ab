import type { Model } from "../../models/model.js";
import { headerFor } from "../../records/header.js";
import type { RecordWriter } from "../../records/writer.js";
import { asBegun } from "../../scoring/context.js";
import { openScorer } from "../../scoring/open.js";
import type { Scorer, ScorerOptions } from "../../scoring/scorer.js";
import type { Control } from "../../support/progress.js";
import type { Item } from "../../tasks/dataset.js";
import { evaluateItems, measureOf } from "../../tasks/evaluate.js";
import { blocksAgainst } from "./baseline.js";
import { type BenchPlan, describeTask, type TaskPlan } from "./plan.js";
import type { BenchHeader, BenchRecord, BenchResult } from "./record.js";
import { summarizeBench } from "./summary.js";

type Writer = RecordWriter<BenchHeader, BenchResult>;

/** Scores a plan into a record. On resuming, only missing and failed items are scored. */
export async function runBench(
  model: Model,
  plan: BenchPlan,
  writer: Writer,
  options: ScorerOptions,
): Promise<BenchRecord> {
  const { against } = plan;
  const scorer = await openScorer(model, options);
  try {
    const work = plan.tasks.map((task) => {
      const { items } = task.dataset;
      const measure = measureOf(task.dataset.task, items, scorer);
      return {
        task,
        measure,
        blocks: against ? blocksAgainst(against, measure, items, (id) => writer.stored(id)) : [items],
      };
    });
    const settings = asBegun({ ...options.settings, context: await scorer.context() }, writer.record?.header);
    writer.begin({
      ...(await headerFor("bench", model, settings)),
      scoring: scorer.scoring,
      tasks: work.map(({ task, measure }) => describeTask(task, measure)),
      until_decided: against?.untilDecided ? { margin: against.margin } : null,
    });
    for (const { task, blocks } of work) await scoreTask(task, blocks, scorer, writer, options);
    return writer.finish(summarizeBench);
  } finally {
    await scorer.close();
  }
}

async function scoreTask(
  { dataset, prompts }: TaskPlan,
  blocks: Iterable<readonly Item[]>,
  scorer: Scorer,
  writer: Writer,
  { signal, onProgress }: Control,
): Promise<void> {
  const isPending = ({ id }: Item): boolean => (writer.stored(id)?.status ?? "error") === "error";
  const total = dataset.items.length;
  let done = total - dataset.items.filter(isPending).length;
  const report = (): void => onProgress?.({ type: "advance", label: dataset.task.name, done, total });
  report();
  for (const block of blocks) {
    await evaluateItems(scorer, prompts, block.filter(isPending), {
      signal,
      onResult: (result) => {
        writer.append({ type: "result", attempt: 1, ...result });
        done += 1;
        report();
      },
    });
  }
}
