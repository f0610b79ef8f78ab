import { cautions, conclusion, section, sheet, table } from "../../../report/blocks.js";
import type { Block, Cell, Report, Sheet, Table } from "../../../report/document.js";
import { formOnlyCaution } from "../../../report/form-only.js";
import { duration, memory, speed } from "../../../report/units.js";
import { outcomesOf } from "../../../runner/outcome.js";
import { countOf } from "../../../support/text.js";
import { differencesOf, whyTimesDiffer } from "../compare/differences.js";
import type { GateRecord } from "../record.js";
import { type RunSummary, summarizeRun } from "../summary.js";
import { verdictCell } from "../view.js";
import { gateCharts } from "./charts.js";
import { gateSheet, gateTests } from "./exports.js";
import { gateGrid } from "./grid.js";
import { type LabelledRun, labelled } from "./labels.js";

interface Run extends LabelledRun {
  summary: RunSummary;
}

interface JobRow {
  job: string;
  usable: string[];
  blocked: string[];
  undecided: string[];
}

/** The differences that a table of models is there to show. */
const OF_THE_MODEL = ["served model", "weights", "quantization", "template", "adapters and parameters"];

/** Several runs side by side. Each keeps its own verdicts; choosing between two is the work of `compare`. */
export function modelsReport(records: readonly GateRecord[]): Report {
  const runs = labelled(records).map((run) => ({ ...run, summary: summarizeRun(run) }));
  const jobs = jobRows(runs);
  const notes = cautionsOf(runs);
  return {
    title: `swapgate report: ${countOf(runs.length, "run")}`,
    json: { jobs, runs: runs.map(({ label, summary }) => ({ label, ...summary })), cautions: notes },
    blocks: [
      verdictOf(jobs),
      jobTable(jobs, runs),
      ...cautions(notes),
      gateGrid(records),
      ...section("Speed and memory", [measureTable(runs)]),
      ...gateCharts(records),
    ],
    sheets: [gateSheet(records), jobSheet(runs)],
    tests: runs.flatMap(({ label, results, summary }) =>
      gateTests(outcomesOf(results), summary).map((test) => ({ ...test, suite: `${label}: ${test.suite}` })),
    ),
  };
}

function jobRows(runs: Run[]): JobRow[] {
  const jobs = new Set(runs.flatMap(({ summary }) => summary.jobs.map(({ job }) => job)));
  return [...jobs].map((job) => {
    const modelsThatAre = (verdict: "usable" | "blocked" | "undecided"): string[] =>
      runs.filter(({ summary }) => summary[`${verdict}_for`].includes(job)).map(({ label }) => label);
    return {
      job,
      usable: modelsThatAre("usable"),
      blocked: modelsThatAre("blocked"),
      undecided: modelsThatAre("undecided"),
    };
  });
}

function verdictOf(jobs: JobRow[]): Block {
  const covered = jobs.filter(({ usable }) => usable.length > 0).length;
  const reasons = jobs.map(({ job, usable, undecided }) => {
    if (usable.length > 0) return `${job}: ${usable.join("; ")}`;
    return undecided.length > 0 ? `${job}: none yet, undecided for ${undecided.join("; ")}` : `${job}: none`;
  });
  const shortfall = covered > 0 ? "caution" : "bad";
  const text = `There is a usable model for ${covered} of ${countOf(jobs.length, "job")}.`;
  return conclusion(covered === jobs.length ? "good" : shortfall, text, reasons);
}

function jobTable(jobs: JobRow[], runs: Run[]): Table {
  const rows = jobs.map(({ job }) => [job, ...runs.map(({ summary }) => jobCell(job, summary))]);
  return table(["Job", ...runs.map(({ label }) => label)], [], rows);
}

function jobCell(job: string, { jobs }: RunSummary): Cell {
  const judged = jobs.find((each) => each.job === job);
  if (!judged) return "not run";
  const cell = verdictCell(judged);
  return { ...cell, text: `${cell.text} ${judged.passing}/${judged.cases}` };
}

/** Whatever makes the columns less comparable than a table suggests. */
function cautionsOf(runs: Run[]): string[] {
  const differ = (part: (header: GateRecord["header"]) => unknown): boolean =>
    new Set(runs.map(({ header }) => part(header))).size > 1;
  const [first, ...others] = runs;
  if (!first) return [];
  const timesDiffer = others
    .map((other) => whyTimesDiffer(first.header, other.header))
    .find((why) => why !== null);
  const differences = new Set(others.flatMap((other) => differencesOf(first, other).map(({ what }) => what)));
  const setUp = [...differences].filter((what) => ![...OF_THE_MODEL, "machine"].includes(what));
  return [
    ...runs.map(({ label, finished }) => !finished && `The run of ${label} is unfinished.`),
    differ(({ cases_hash }) => cases_hash) &&
      "These runs differ in their cases, prompts or checks, so their counts cannot be compared.",
    differ(({ repeat }) => repeat) &&
      "These runs differ in their number of attempts, and more attempts give more chances to fail.",
    ...new Set(runs.flatMap(({ summary }) => formOnlyCaution(summary.jobs))),
    timesDiffer !== undefined && `The times of these runs cannot be compared, since ${timesDiffer}.`,
    setUp.length > 0 && `These runs differ in more than their models: ${setUp.join(", ")}.`,
  ].filter((caution) => caution !== false);
}

function measureTable(runs: Run[]): Table {
  const rows = runs.map(({ label, summary }) => [
    label,
    speed(summary.median_tokens_per_second),
    duration(summary.median_elapsed_ms),
    duration(summary.p95_elapsed_ms),
    memory(summary.peak_memory_mb),
    summary.record,
  ]);
  return table(["Model"], ["Speed", "Median time", "p95 time", "Peak memory"], rows, "Record");
}

function jobSheet(runs: Run[]): Sheet {
  const rows = runs.flatMap(({ label, path, summary }) =>
    summary.jobs.map((job) => ({ ...job, model: label, record: path })),
  );
  return sheet("jobs", rows, [
    "model",
    "job",
    "verdict",
    "cases",
    "passing",
    "failed",
    "errors",
    "reasons",
    "record",
  ]);
}
