import type { Model } from "../models/model.js";
import { headerFor } from "../records/header.js";
import { type Destination, RecordWriter } from "../records/writer.js";
import { openScorer } from "../scoring/open.js";
import type { Scorer, ScorerOptions } from "../scoring/scorer.js";
import type { Control } from "../support/progress.js";
import type { Item } from "../tasks/dataset.js";
import { evaluateItems, measureOf } from "../tasks/evaluate.js";
import { type BenchPlan, describeTask, type TaskPlan } from "./plan.js";
import { BENCH_RECORD, type BenchHeader, type BenchRecord, type BenchResult } from "./record.js";
import { blocksUntilDecided } from "./stopping.js";
import { summarizeBench } from "./summary.js";

type Writer = RecordWriter<BenchHeader, BenchResult>;

/** Scores a plan into a record. On resuming, only missing and failed items are scored. */
export async function runBench(
  plan: BenchPlan,
  model: Model,
  options: ScorerOptions & { destination: Destination },
): Promise<BenchRecord> {
  const writer = await RecordWriter.open(BENCH_RECORD, options.destination);
  try {
    const scorer = await openScorer(model, options);
    try {
      const tasks = plan.tasks.map((task) => ({ task, blocks: blocksOf(plan, task, scorer, writer) }));
      writer.begin({
        ...(await headerFor("bench", model, options.settings)),
        scoring: scorer.scoring,
        tasks: plan.tasks.map((task) => describeTask(task, scorer)),
        until_decided: plan.stopping ? { margin: plan.stopping.margin } : null,
      });
      for (const { task, blocks } of tasks) await scoreTask(task, blocks, scorer, writer, options);
      return writer.finish(summarizeBench);
    } finally {
      await scorer.close();
    }
  } finally {
    writer.close();
  }
}

function blocksOf(
  { stopping }: BenchPlan,
  { dataset }: TaskPlan,
  scorer: Scorer,
  writer: Writer,
): Iterable<Item[]> {
  const { task, items } = dataset;
  if (!stopping) return [items];
  return blocksUntilDecided(stopping, measureOf(task, items, scorer), items, (id) => writer.stored(id));
}

async function scoreTask(
  { dataset, prompts }: TaskPlan,
  blocks: Iterable<Item[]>,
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
