import { resumeCommand } from "../../records/record.js";
import {
  cautions,
  chart,
  errorEntries,
  type Fact,
  facts,
  paragraphs,
  section,
  sheet,
  table,
  textsIn,
} from "../../report/blocks.js";
import type { Block, Report, Sheet, Table, Test } from "../../report/document.js";
import { benchmarkFacts, dataOrigin } from "../../report/identity.js";
import { intervalChart, intervalText, valueText } from "../../report/metrics.js";
import { countOf, excerpt } from "../../support/text.js";
import { GENERATED_METRIC } from "../../tasks/grade.js";
import { isRate } from "../../tasks/metrics.js";
import { type BenchRecord, type PlannedTask, resultsOf } from "./record.js";
import { type Scores, summarizeBench, type TaskSummary } from "./summary.js";

/** A whole task, or one of its categories or subjects. */
type Group = Scores & { category?: string; subject?: string };

const ITEM_COLUMNS = [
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

export function benchReport(record: BenchRecord): Report {
  const summary = summarizeBench(record);
  const { header } = record;
  const results = header.tasks.flatMap(({ task }) => resultsOf(record, task));
  const { hits, misses } = summary.cache;
  const method = facts([
    ["Scoring", `${header.scoring.method}: ${header.scoring.source}. ${header.scoring.reason}`],
    ...benchmarkFacts(header),
    ...header.tasks.map((task): Fact => [task.task, provenance(task)]),
    ["Cache", `${countOf(hits, "hit")}, ${countOf(misses, "miss", "misses")}`],
  ]);
  return {
    title: `Benchmarks of ${summary.model}`,
    json: summary,
    blocks: [
      scoresTable(summary.tasks),
      ...progressNotes(record, summary.tasks),
      ...summary.tasks.flatMap(taskNotes),
      ...errorEntries(results),
      ...summary.tasks.flatMap(breakdown),
      ...section("How it was measured", method),
    ],
    sheets: [scoresSheet(summary.tasks), sheet("items", results, ITEM_COLUMNS)],
    tests: summary.tasks.map((task) => testOf(task, summary.finished)),
  };
}

function provenance({ data, style }: PlannedTask): string {
  return textsIn([
    dataOrigin(data),
    style.chat_template && "through the chat template",
    style.system && `after "${excerpt(style.system, 60)}"`,
    ...Object.entries(style.settings ?? {}).map(([name, value]) => `${name} ${JSON.stringify(value)}`),
  ]).join(", ");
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
    return paragraphs([text], "unknown");
  }
  if (!header.until_decided || short.length === 0) return [];
  const text = `This run stopped once it had decided: ${counts}. Only the comparison's interval allows for that.`;
  return cautions([text]);
}

function taskNotes({ task, errors, undecided, truncated, unreadable, metrics }: TaskSummary): Block[] {
  return cautions(
    [
      errors > 0 &&
        `${countOf(errors, "item")} could not be scored, so there is no single score. --resume tries again, with the same settings.`,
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
  const scores = (title: string, groups: Group[]): Table =>
    table(
      [title],
      ["Items", name, "95% interval"],
      groups.map(({ category = "", subject = category, n, metrics: { [name]: metric } }) => [
        subject,
        String(n),
        valueText(name, metric),
        intervalText(name, metric),
      ]),
    );
  const points = subjects.map(({ subject, metrics }) => ({ label: subject, ...metrics[name] }));
  const spec = intervalChart(points, `${name}, with its 95% interval`, isRate(name) ? "percent" : "plain");
  return section(`${task} by category and subject`, [
    ...(categories.length > 0 ? [scores("Category", categories)] : []),
    scores("Subject", subjects),
    chart(`${task}-subjects`, `${task}: ${name} by subject`, spec),
  ]);
}

function scoresSheet(tasks: TaskSummary[]): Sheet {
  const rows = tasks.flatMap((task) =>
    [task, ...task.categories, ...task.subjects].flatMap((group: Group) =>
      Object.entries(group.metrics).map(([metric, figures]) => ({ ...task, ...group, metric, ...figures })),
    ),
  );
  const ofGroup = ["task", "category", "subject", "scoring", "shots", "n"] as const;
  return sheet("scores", rows, [...ofGroup, "metric", "value", "low", "high", "min", "max"]);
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
