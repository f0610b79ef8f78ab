import { DEFAULT_MARGIN } from "../../stats/difference.js";
import { InputError } from "../../support/errors.js";
import { sha256OfJson } from "../../support/hash.js";
import type { Control } from "../../support/progress.js";
import { findTask } from "../../tasks/catalogue.js";
import { type Dataset, loadDataset, type Selection } from "../../tasks/dataset.js";
import { type Prompts, preparePrompts, type Style } from "../../tasks/prompts.js";
import { itemHash, type Measure } from "../../tasks/result.js";
import type { Task } from "../../tasks/task.js";
import type { BaselinePlan } from "./baseline.js";
import { keyOf } from "./difference.js";
import type { BenchRecord, PlannedTask } from "./record.js";

/** With a `baseline`, only the items that it holds are scored. */
export interface BenchRequest extends Partial<Omit<BaselinePlan, "comparisons">> {
  /** Names of built-in tasks, or paths of task files. */
  tasks: readonly string[];
  selection: Selection;
  style: Style;
}

export interface TaskPlan {
  dataset: Dataset;
  prompts: Prompts;
}

export interface BenchPlan {
  tasks: TaskPlan[];
  against?: BaselinePlan;
}

/** Reads and checks everything that does not need the model. */
export async function planBench(request: BenchRequest, control: Control): Promise<BenchPlan> {
  const { selection, style, baseline, untilDecided = false, margin = DEFAULT_MARGIN } = request;
  const found = await Promise.all([...new Set(request.tasks)].map(findTask));
  refuseConflicts(found, selection);
  const tasks: TaskPlan[] = [];
  for (const task of found) {
    const selected = await loadDataset(task, selection, control);
    const dataset = baseline ? heldBy(baseline, selected) : selected;
    tasks.push({ dataset, prompts: await preparePrompts(dataset, style) });
  }
  return { tasks, against: baseline && { baseline, untilDecided, margin, comparisons: tasks.length } };
}

export function describeTask({ dataset, prompts }: TaskPlan, { scoring, metrics }: Measure): PlannedTask {
  const { task, source, items } = dataset;
  const selected = new Set(items.map(({ subject }) => subject));
  const content = [
    task.definition,
    items.map(({ id, question }) => id + itemHash(question)),
    prompts.examples.map(itemHash),
  ];
  return {
    task: task.name,
    scoring,
    metrics: [...metrics],
    items: items.length,
    style: prompts.style,
    categories: Object.fromEntries(
      Object.entries(task.subjects ?? {}).filter(([name]) => selected.has(name)),
    ),
    data: { origin: source.origin, revision: source.revision, hash: sha256OfJson(content) },
  };
}

function refuseConflicts(tasks: Task[], { subjects }: Selection): void {
  const repeated = tasks.find(({ name }, index) => tasks.findIndex((task) => task.name === name) < index);
  if (repeated) throw new InputError(`Two tasks are named "${repeated.name}".`, "Change task: in one file.");
  if (subjects && !tasks.some((task) => task.subjects)) {
    throw new InputError("--subjects was given, but none of these tasks has subjects.", "Only mmlu does.");
  }
}

function heldBy(baseline: BenchRecord, dataset: Dataset): Dataset {
  const held = new Set(baseline.results.map(keyOf));
  const items = dataset.items.filter(({ id, question }) =>
    held.has(keyOf({ id, item_hash: itemHash(question) })),
  );
  if (items.length > 0) return { ...dataset, items };
  throw new InputError(
    `${baseline.path} holds none of the selected items of ${dataset.task.name}.`,
    "Run the baseline on the same task and data first.",
  );
}
