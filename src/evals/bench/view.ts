import { resumeCommand } from "../../records/record.js";
import { cautions, table } from "../../report/blocks.js";
import type { Block, Report, Sheet, Table, Test } from "../../report/document.js";
import { errorEntries } from "../../report/error-entries.js";
import { benchmarkFacts } from "../../report/identity.js";
import { intervalChart, intervalText, valueText } from "../../report/metrics.js";
import { countOf, excerpt } from "../../support/text.js";
import { GENERATED_METRIC } from "../../tasks/grade.js";
import { isRate } from "../../tasks/metrics.js";
import { type BenchRecord, type BenchResult, type PlannedTask, resultsOf } from "./record.js";
import { type Scores, summarizeBench, type TaskSummary } from "./summary.js";

export function benchReport(record: BenchRecord): Report {
  const summary = summarizeBench(record);
  const { header } = record;
  const results = header.tasks.flatMap(({ task }) => resultsOf(record, task));
  const { hits, misses } = summary.cache;
  return {
    title: `Benchmarks of ${summary.model}`,
    json: summary,
    blocks: [
      scoresTable(summary.tasks),
      ...progressNotes(record, summary.tasks),
      ...summary.tasks.flatMap(taskNotes),
      ...errorEntries(results),
      ...summary.tasks.flatMap(breakdown),
      { type: "heading", text: "How it was measured" },
      {
        type: "facts",
        rows: [
          ["Scoring", `${header.scoring.method}: ${header.scoring.source}. ${header.scoring.reason}`],
          ...benchmarkFacts(header),
          ...header.tasks.map((task): [string, string] => [task.task, provenance(task)]),
          ["Cache", `${countOf(hits, "hit")}, ${countOf(misses, "miss", "misses")}`],
        ],
      },
    ],
    sheets: [scoresSheet(summary.tasks), itemsSheet(results)],
    tests: summary.tasks.map((task) => testOf(task, summary.finished)),
  };
}

function provenance({ data, style }: PlannedTask): string {
  return [
    data.revision ? `${data.origin} at ${data.revision}` : `read from ${data.origin}`,
    style.chat_template && "through the chat template",
    style.system && `after "${excerpt(style.system, 60)}"`,
    ...Object.entries(style.settings ?? {}).map(([name, value]) => `${name} ${JSON.stringify(value)}`),
  ]
    .filter(Boolean)
    .join(", ");
}

function scoresTable(tasks: TaskSummary[]): Table {
  const numeric = (title: string): Table["columns"][number] => ({ title, numeric: true });
  return {
    type: "table",
    columns: [
      { title: "Task" },
      numeric("Shots"),
      numeric("Items"),
      { title: "Scoring" },
      { title: "Metric" },
      numeric("Score"),
      numeric("95% interval"),
    ],
    rows: tasks.flatMap(({ task, shots, n, scoring, metrics }) =>
      Object.entries(metrics).map(([name, metric]) => [
        task,
        String(shots),
        String(n),
        scoring,
        name,
        valueText(name, metric),
        intervalText(name, metric),
      ]),
    ),
  };
}

function progressNotes({ finished, header, path }: BenchRecord, tasks: TaskSummary[]): Block[] {
  const short = tasks.filter(({ n, selected }) => n < selected);
  const counts = short.map(({ task, n, selected }) => `${task} has ${n} of ${selected} items`).join(", ");
  if (!finished) {
    const text = `This run is unfinished${counts && `: ${counts}`}. Continue it with: ${resumeCommand("bench", path)}`;
    return [{ type: "paragraph", tone: "unknown", text }];
  }
  if (!header.until_decided || short.length === 0) return [];
  const text = `This run stopped once it had decided: ${counts}. Only the comparison's interval allows for that.`;
  return [{ type: "paragraph", tone: "caution", text }];
}

function taskNotes({ task, errors, undecided, truncated, unreadable, metrics }: TaskSummary): Block[] {
  return cautions(
    [
      errors > 0 &&
        `${countOf(errors, "item")} could not be scored, so there is no single score. --resume tries again.`,
      undecided > 0 &&
        `the server's list of likeliest tokens cannot decide ${countOf(undecided, "item")}; the range covers both outcomes.`,
      truncated > 0 &&
        `${countOf(truncated, "input")} lost the beginning to fit the context. Raise --context.`,
      unreadable > 0 && `${countOf(unreadable, "reply", "replies")} named no option, and counted as wrong.`,
      GENERATED_METRIC in metrics &&
        `the model wrote its answers, so ${GENERATED_METRIC} cannot be compared with acc.`,
    ].map((note) => note && `${task}: ${note}`),
  );
}

function breakdown({ task, categories, subjects, metrics }: TaskSummary): Block[] {
  const [name] = Object.keys(metrics);
  if (!name || subjects.length < 2) return [];
  const scores = (title: string, groups: (Scores & { category: string; subject?: string })[]): Table =>
    table(
      [title],
      ["Items", name, "95% interval"],
      groups.map(({ category, subject = category, n, metrics: { [name]: metric } }) => [
        subject,
        String(n),
        valueText(name, metric),
        intervalText(name, metric),
      ]),
    );
  const points = subjects.map(({ subject, metrics }) => ({ label: subject, ...metrics[name] }));
  return [
    { type: "heading", text: `${task} by category and subject` },
    ...(categories.length > 0 ? [scores("Category", categories)] : []),
    scores("Subject", subjects),
    {
      type: "chart",
      name: `${task}-subjects`,
      title: `${task}: ${name} by subject`,
      spec: intervalChart(points, `${name}, with its 95% interval`, isRate(name) ? "percent" : "plain"),
    },
  ];
}

function scoresSheet(tasks: TaskSummary[]): Sheet {
  const rowsOf = (
    task: TaskSummary,
    group: Scores & { category?: string; subject?: string },
  ): Sheet["rows"] =>
    Object.entries(group.metrics).map(([name, { value, low, high, min = null, max = null }]) => [
      ...[task.task, group.category ?? null, group.subject ?? null, task.scoring, task.shots, group.n],
      ...[name, value, low, high, min, max],
    ]);
  return {
    name: "scores",
    columns: [
      "task",
      "category",
      "subject",
      "scoring",
      "shots",
      "n",
      "metric",
      "value",
      "low",
      "high",
      "min",
      "max",
    ],
    rows: tasks.flatMap((task) =>
      [task, ...task.categories, ...task.subjects].flatMap((group) => rowsOf(task, group)),
    ),
  };
}

function itemsSheet(results: BenchResult[]): Sheet {
  const columns = [
    "id",
    "task",
    "subject",
    "status",
    "question",
    "expected",
    "prediction",
    "truncated",
    "error",
  ] as const;
  return {
    name: "items",
    columns: [...columns],
    rows: results.map((result) => columns.map((key) => result[key] ?? null)),
  };
}

/** A benchmark has no pass mark, so a task only fails to be measured. */
function testOf({ task, errors, metrics }: TaskSummary, finished: boolean): Test {
  const output = Object.entries(metrics)
    .map(([name, metric]) => `${name}: ${valueText(name, metric)}`)
    .join("\n");
  const problem = finished
    ? errors > 0 && `${countOf(errors, "item")} could not be scored`
    : "The run is unfinished";
  return {
    suite: "bench",
    name: task,
    output,
    ...(problem ? { outcome: "error", message: problem } : { outcome: "passed" }),
  };
}
