import type { Method, Scoring } from "../../scoring/scorer.js";
import { groupBy } from "../../support/collections.js";
import { GENERATED_METRIC } from "../../tasks/grade.js";
import { type Metric, metricsOf } from "../../tasks/metrics.js";
import { type BenchRecord, type BenchResult, type PlannedTask, resultsOf } from "./record.js";

export interface BenchSummary {
  model: string;
  finished: boolean;
  scoring: Scoring;
  /** In items: a hit needed no work from the model. */
  cache: { hits: number; misses: number };
  tasks: TaskSummary[];
}

export interface Scores {
  n: number;
  metrics: Record<string, Metric>;
}

export interface TaskSummary extends Scores {
  task: string;
  /** More than `n` when the run was interrupted, or stopped once it had decided. */
  selected: number;
  shots: number;
  scoring: Method;
  /** Items for which bounds leave some rate open. */
  undecided: number;
  errors: number;
  /** Items whose input was cut to fit the context. */
  truncated: number;
  /** Written answers that name none of the options. They count as wrong. */
  unreadable: number;
  categories: (Scores & { category: string })[];
  subjects: (Scores & { subject: string; category: string })[];
}

export function summarizeBench(record: BenchRecord): BenchSummary {
  const { header, results, finished } = record;
  const hits = results.filter(({ cached }) => cached).length;
  return {
    model: header.model.name,
    finished,
    scoring: header.scoring,
    cache: { hits, misses: results.length - hits },
    tasks: header.tasks.map((task) => summarizeTask(task, resultsOf(record, task.task))),
  };
}

function summarizeTask(task: PlannedTask, results: BenchResult[]): TaskSummary {
  const scoresOf = (some: BenchResult[]): Scores => ({ n: some.length, metrics: metricsOf(task, some) });
  const categoryOf = (subject: string | null): string => task.categories[subject ?? ""] ?? "";
  const grouped = (nameOf: (subject: string | null) => string): [string, BenchResult[]][] =>
    [...groupBy(results, ({ subject }) => nameOf(subject))].filter(([name]) => name !== "");
  return {
    task: task.task,
    selected: task.items,
    shots: task.style.shots,
    scoring: task.scoring,
    undecided: results.filter(({ correct }) => Object.values(correct).includes(null)).length,
    errors: results.filter(({ status }) => status === "error").length,
    truncated: results.filter(({ truncated }) => truncated).length,
    unreadable: results.filter(
      ({ correct, prediction }) => GENERATED_METRIC in correct && prediction === null,
    ).length,
    ...scoresOf(results),
    categories: grouped(categoryOf).map(([category, some]) => ({ category, ...scoresOf(some) })),
    subjects: grouped((subject) => subject ?? "").map(([subject, some]) => ({
      subject,
      category: categoryOf(subject),
      ...scoresOf(some),
    })),
  };
}
