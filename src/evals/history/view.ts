import { cautions, entrySection } from "../../report/blocks.js";
import type { Block, Cell, Entries, Facts, Report, Sheet, Table } from "../../report/document.js";
import { VERDICT_TONES } from "../../report/document.js";
import { someOf } from "../../report/names.js";
import { duration, memory, orNone } from "../../report/units.js";
import { groupBy } from "../../support/collections.js";
import { countOf } from "../../support/text.js";
import { jobCharts } from "./charts.js";
import type { HistoryRun, HistorySummary } from "./summary.js";
import { changesText, dateOf, labelOf } from "./words.js";

const RUNS_IN_TEXT = 7;
const ENTRIES_IN_TEXT = 10;
const IDS_SHOWN = 10;

export function historyReport(summary: HistorySummary): Report {
  const { runs, skipped } = summary;
  const models = [...groupBy(runs, labelOf)];
  const jobs = [...new Set(runs.flatMap((run) => run.jobs.map(({ job }) => job)))];
  return {
    title: `swapgate history: ${countOf(runs.length, "run")} of ${countOf(models.length, "model")}`,
    json: summary,
    blocks: [
      verdictOf(summary),
      ...cautions(skipped.map(({ reason }) => `Passed over: ${reason}`)),
      ...failingBlocks(summary),
      ...jobs.flatMap((job, index) => jobCharts(runs, job, index + 1)),
      ...models.flatMap(([label, own]): Block[] => [
        { type: "heading", text: label },
        runTable(own),
        ...eventBlocks(own),
      ]),
      ...constantCases(summary),
    ],
    sheets: [runSheet(runs)],
    tests: [],
  };
}

function verdictOf({ runs, failing }: HistorySummary): Block {
  if (runs.length === 0) {
    const reasons = [
      "swapgate run writes its records to runs/, and history reads them from the same folder.",
    ];
    return { type: "verdict", tone: "unknown", text: "There is no run in runs/ or incumbents/.", reasons };
  }
  const lost = [...groupBy(runs, labelOf).values()].flatMap(lostJobs);
  const cases = new Set(failing.map(({ id }) => id)).size;
  const lapsed = `${countOf(cases, "case")} that once passed ${cases === 1 ? "fails" : "fail"} now.`;
  if (lost.length > 0) {
    const text = `${countOf(lost.length, "job")} that a model had earned ${lost.length === 1 ? "is" : "are"} blocked now.`;
    return { type: "verdict", tone: "bad", text, reasons: lost };
  }
  if (cases > 0)
    return { type: "verdict", tone: "caution", text: lapsed, reasons: ["No model has lost a job."] };
  const isFirst =
    new Set(runs.map(labelOf)).size === new Set(runs.map((run) => labelOf(run) + run.started_at)).size;
  return isFirst
    ? { type: "verdict", tone: "unknown", text: "No model has been run twice yet.", reasons: [] }
    : {
        type: "verdict",
        tone: "good",
        text: "No case that a model once passed is failing now.",
        reasons: [],
      };
}

/** A sentence for each job that one model was cleared for, and has since been blocked from. */
function lostJobs(runs: HistoryRun[]): string[] {
  const measured = runs.filter(
    ({ started_at, rescored_at }, index) => !rescored_at || started_at !== runs[index - 1]?.started_at,
  );
  const steps = measured.flatMap((run) => run.jobs.map((job) => ({ run, ...job })));
  return [...groupBy(steps, ({ job }) => job)].flatMap(([job, own]) => {
    const cleared = own.findLastIndex(({ verdict, whole }) => verdict === "usable" && whole);
    const run =
      cleared === -1 ? undefined : own.slice(cleared).find(({ verdict }) => verdict === "blocked")?.run;
    return run ? `${job}, with ${labelOf(run)}, since ${dateOf(run)} UTC. ${causeOf(run)}` : [];
  });
}

function causeOf({ changes }: Pick<HistoryRun, "changes">): string {
  return changes.length > 0
    ? `Changed in that run: ${changesText(changes)}.`
    : "That run's record shows no change.";
}

function failingBlocks({ failing, runs }: HistorySummary): Block[] {
  const byRecord = new Map(runs.map((run) => [run.record, run]));
  const newestFirst = failing.toSorted(
    (a, b) => Date.parse(b.since.started_at) - Date.parse(a.since.started_at),
  );
  const entries = newestFirst.map(
    ({ id, job, since, last_passed, edited, ...model }): Entries["entries"][number] => ({
      tone: "bad",
      title: `${id} (${job}) with ${labelOf(model)}, since ${dateOf(since)} UTC`,
      lines: [
        `It first failed in ${since.record}, and last passed on ${dateOf(last_passed)}.${edited ? " The case itself was edited in between." : ""}`,
        causeOf(byRecord.get(since.record) ?? { changes: [] }),
      ],
    }),
  );
  return entrySection("Cases that began to fail", entries, ENTRIES_IN_TEXT);
}

function runTable(runs: HistoryRun[]): Table {
  const rows = runs.flatMap((run) =>
    run.jobs.map((job, index): Cell[] => [
      dateOf(run) + (run.rescored_at ? ", rescored" : ""),
      job.job,
      { tone: VERDICT_TONES[job.verdict], text: job.verdict },
      `${job.passing}/${job.cases}${job.whole ? "" : job.errors > 0 ? `, ${countOf(job.errors, "error")}` : ", partial"}`,
      orNone(job.median_elapsed_ms, duration),
      orNone(job.peak_memory_mb, memory),
      index === 0 ? run.changes.map(({ what }) => what).join(", ") : "",
    ]),
  );
  return {
    type: "table",
    columns: [
      ...["Started, UTC", "Job", "Verdict"].map((title) => ({ title })),
      ...["Passed", "Median time", "Peak memory"].map((title) => ({ title, numeric: true })),
      { title: "Changed" },
    ],
    rows,
    lastInText: runs.slice(-RUNS_IN_TEXT).reduce((sum, { jobs }) => sum + jobs.length, 0),
  };
}

/** The runs in which anything changed, newest first. */
function eventBlocks(runs: HistoryRun[]): Block[] {
  const entries = runs
    .toReversed()
    .flatMap(({ record, changes, regressed, fixed, ...run }): Entries["entries"] => {
      const lines = [
        changes.length > 0 && `Changed: ${changesText(changes)}`,
        regressed.length > 0 && `Began to fail: ${someOf(regressed, IDS_SHOWN)}`,
        fixed.length > 0 && `Began to pass: ${someOf(fixed, IDS_SHOWN)}`,
      ].filter((line) => line !== false);
      const tone = regressed.length > 0 ? "bad" : fixed.length > 0 ? "good" : "caution";
      return lines.length > 0 ? [{ tone, title: `${dateOf(run)}, ${record}`, lines }] : [];
    });
  return entries.length > 0 ? [{ type: "entries", entries, shownInText: ENTRIES_IN_TEXT }] : [];
}

function constantCases({ never_passed, never_failed }: HistorySummary): Block[] {
  const lists = { "Never passed": never_passed, "Never failed": never_failed };
  const rows = Object.entries(lists).flatMap(([label, ids]): Facts["rows"] =>
    ids.length > 0 ? [[label, ids]] : [],
  );
  if (rows.length === 0) return [];
  return [
    { type: "heading", text: "Cases that have gone the same way with every model" },
    { type: "facts", rows },
  ];
}

/** A row for each job of each run. */
function runSheet(runs: HistoryRun[]): Sheet {
  const ofRun = ["started_at", "model", "tuned"] as const;
  const ofJob = [
    "job",
    "verdict",
    "passing",
    "cases",
    "errors",
    "whole",
    "median_elapsed_ms",
    "peak_memory_mb",
  ] as const;
  return {
    name: "history",
    columns: [...ofRun, ...ofJob, "passes_line", "measures_line", "changes", "rescored_at", "record"],
    rows: runs.flatMap((run) =>
      run.jobs.map((job) => [
        ...ofRun.map((key) => run[key]),
        ...ofJob.map((key) => job[key]),
        ...[job.lines.passes, job.lines.measures, changesText(run.changes), run.rescored_at, run.record],
      ]),
    ),
  };
}
