import {
  cautions,
  conclusion,
  entryList,
  type Fact,
  facts,
  section,
  sheet,
  table,
} from "../../../report/blocks.js";
import {
  type Block,
  type Cell,
  type Entry,
  type Report,
  type Sheet,
  type Table,
  VERDICT_TONES,
} from "../../../report/document.js";
import { modelLabel } from "../../../report/identity.js";
import { someOf } from "../../../report/names.js";
import { duration, memory, orNone } from "../../../report/units.js";
import { groupBy, sum } from "../../../support/collections.js";
import { countOf } from "../../../support/text.js";
import { jobCharts } from "./charts.js";
import type { Change, HistoryRun } from "./model.js";
import type { HistorySummary } from "./summary.js";

const RUNS_IN_TEXT = 7;
const ENTRIES_IN_TEXT = 10;
const IDS_SHOWN = 10;

export function historyReport(summary: HistorySummary): Report {
  const { runs, skipped } = summary;
  const models = [...groupBy(runs, modelLabel)];
  const jobs = [...new Set(runs.flatMap((run) => run.jobs.map(({ job }) => job)))];
  return {
    title: `swapgate history: ${countOf(runs.length, "run")} of ${countOf(models.length, "model")}`,
    json: summary,
    blocks: [
      verdictOf(summary),
      ...cautions(skipped.map(({ reason }) => `Passed over: ${reason}`)),
      ...failingBlocks(summary),
      ...jobs.flatMap((job, index) => jobCharts(runs, job, index + 1)),
      ...models.flatMap(([label, own]) => section(label, [runTable(own), ...eventBlocks(own)])),
      ...constantCases(summary),
    ],
    sheets: [runSheet(runs)],
    tests: [],
  };
}

function verdictOf({ runs, failing }: HistorySummary): Block {
  if (runs.length === 0) {
    const reason = "swapgate run writes its records to runs/, and history reads them from the same folder.";
    return conclusion("unknown", "There is no run in runs/ or incumbents/.", [reason]);
  }
  const lost = [...groupBy(runs, modelLabel).values()].flatMap(lostJobs);
  const cases = new Set(failing.map(({ id }) => id)).size;
  const regressed = `${countOf(cases, "case")} that once passed ${cases === 1 ? "fails" : "fail"} now.`;
  if (lost.length > 0) {
    const text = `${countOf(lost.length, "job")} that a model had earned ${lost.length === 1 ? "is" : "are"} blocked now.`;
    return conclusion("bad", text, lost);
  }
  if (cases > 0) return conclusion("caution", regressed, ["No model has lost a job."]);
  const isFirst =
    new Set(runs.map(modelLabel)).size === new Set(runs.map((run) => modelLabel(run) + run.started_at)).size;
  return isFirst
    ? conclusion("unknown", "No model has been run twice yet.")
    : conclusion("good", "No case that a model once passed is failing now.");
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
    return run ? `${job}, with ${modelLabel(run)}, since ${dateOf(run)} UTC. ${causeOf(run)}` : [];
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
    ({ id, job, since, last_passed, edited, ...model }): Entry => ({
      tone: "bad",
      title: `${id} (${job}) with ${modelLabel(model)}, since ${dateOf(since)} UTC`,
      lines: [
        `It first failed in ${since.record}, and last passed on ${dateOf(last_passed)}.${edited ? " The case itself was edited in between." : ""}`,
        causeOf(byRecord.get(since.record) ?? { changes: [] }),
      ],
    }),
  );
  return section("Cases that began to fail", entryList(entries, ENTRIES_IN_TEXT));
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
    ...table(["Started, UTC", "Job", "Verdict"], ["Passed", "Median time", "Peak memory"], rows, "Changed"),
    lastInText: sum(runs.slice(-RUNS_IN_TEXT).map(({ jobs }) => jobs.length)),
  };
}

/** The runs in which anything changed, newest first. */
function eventBlocks(runs: HistoryRun[]): Block[] {
  const entries = runs.toReversed().flatMap(({ record, changes, regressed, fixed, ...run }): Entry[] => {
    const lines = [
      changes.length > 0 && `Changed: ${changesText(changes)}`,
      regressed.length > 0 && `Began to fail: ${someOf(regressed, IDS_SHOWN)}`,
      fixed.length > 0 && `Began to pass: ${someOf(fixed, IDS_SHOWN)}`,
    ].filter((line) => line !== false);
    const tone = regressed.length > 0 ? "bad" : fixed.length > 0 ? "good" : "caution";
    return lines.length > 0 ? [{ tone, title: `${dateOf(run)}, ${record}`, lines }] : [];
  });
  return entryList(entries, ENTRIES_IN_TEXT);
}

function constantCases({ never_passed, never_failed }: HistorySummary): Block[] {
  const rows: Fact[] = [
    ["Never passed", never_passed],
    ["Never failed", never_failed],
  ];
  return section("Cases that have gone the same way with every model", facts(rows));
}

/** A row for each job of each run. */
function runSheet(runs: HistoryRun[]): Sheet {
  const rows = runs.flatMap((run) =>
    run.jobs.map(({ lines, ...job }) => ({
      ...run,
      ...job,
      passes_line: lines.passes,
      measures_line: lines.measures,
      changes: changesText(run.changes),
    })),
  );
  return sheet("history", rows, [
    "started_at",
    "model",
    "tuned",
    "job",
    "verdict",
    "passing",
    "cases",
    "errors",
    "whole",
    "median_elapsed_ms",
    "peak_memory_mb",
    "passes_line",
    "measures_line",
    "changes",
    "rescored_at",
    "record",
  ]);
}

/** In UTC, so that a page reads the same wherever it is made. */
function dateOf({ started_at }: Pick<HistoryRun, "started_at">): string {
  return started_at.slice(0, 16).replace("T", " ");
}

function changesText(changes: readonly Change[]): string {
  return changes
    .map(({ what, before, after }) => `${what} ${before ?? "unknown"} → ${after ?? "unknown"}`)
    .join("; ");
}
