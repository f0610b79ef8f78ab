import { isPassing } from "../../checks/status.js";
import { resumeCommand } from "../../records/record.js";
import { conclusion, entryList, type Fact, facts, section, table, textsIn } from "../../report/blocks.js";
import {
  type Block,
  type Cell,
  type Entry,
  type Report,
  STATUS_TONES,
  type Table,
  type Tone,
  VERDICT_TONES,
} from "../../report/document.js";
import { formOnlyCaution } from "../../report/form-only.js";
import { recordFacts } from "../../report/identity.js";
import { duration, memory, percent, speed } from "../../report/units.js";
import { type CaseOutcome, outcomesOf } from "../../runner/outcome.js";
import { groupBy, sum } from "../../support/collections.js";
import { countOf, excerpt } from "../../support/text.js";
import { type JobVerdict, partOf } from "./jobs.js";
import { type GateRecord, settingsInForce } from "./record.js";
import { type RunSummary, summarizeRun } from "./summary.js";
import { gateCharts } from "./view/charts.js";
import { gateSheet, gateTests } from "./view/exports.js";
import { gateGrid } from "./view/grid.js";
import { runLabel, traitsOf } from "./view/labels.js";

const TIMING_CAVEATS: Partial<Record<RunSummary["timing"], Fact>> = {
  uncleared: ["Prompt cache", "could not be cleared, so times may be too good"],
  warm: ["Prompt cache", "warm: each case's opening was cached before it was timed"],
  concurrent: ["Concurrency", "cases ran at once, so these times decide nothing"],
};
const FAILURES_IN_TEXT = 30;
const REASONS_SHOWN = 2;

export function gateReport(record: GateRecord): Report {
  const summary = summarizeRun(record);
  const outcomes = outcomesOf(record.results);
  return {
    title: `swapgate run: ${runLabel(record)}`,
    json: summary,
    blocks: [
      verdictOf(summary),
      jobTable(summary.jobs),
      ...problemBlocks(outcomes),
      ...warningBlocks(outcomes),
      gateGrid([record]),
      ...section("Speed and memory", facts([...speedFacts(summary), ...memoryFacts(summary, record)])),
      ...gateCharts([record]),
      ...recordFacts({ ...record, header: { ...record.header, settings: settingsInForce(record) } }),
    ],
    sheets: [gateSheet([record])],
    tests: gateTests(outcomes, summary),
  };
}

export function verdictCell({ verdict, correct_but_slow }: JobVerdict): Exclude<Cell, string> {
  return { tone: VERDICT_TONES[verdict], text: correct_but_slow ? "blocked: correct but slow" : verdict };
}

function verdictOf(summary: RunSummary): Block {
  const { usable_for: usable, blocked_for: blocked, undecided_for: undecided } = summary;
  const parts = [
    usable.length > 0 && `Usable for ${usable.join(", ")}.`,
    blocked.length > 0 && `Blocked for ${blocked.join(", ")}.`,
    undecided.length > 0 && `Undecided for ${undecided.join(", ")}.`,
  ];
  const counts = [
    `${summary.passed} passed`,
    `${summary.warnings} with warnings`,
    `${summary.failed} failed`,
  ];
  const total = sum(summary.jobs.map(({ cases }) => cases));
  const rest = `This record is partial. To run the rest: ${resumeCommand("run", summary.record)}`;
  return conclusion(toneOf(summary), textsIn(parts).join(" "), [
    `${countOf(total, "case")}: ${counts.join(", ")}, ${countOf(summary.errors, "error")}.`,
    ...formOnlyCaution(summary.jobs),
    summary.finished ? summary.partial && rest : "This run is unfinished.",
    ...summary.jobs
      .filter((job) => job.verdict === "usable" && partOf(job))
      .map((job) => `This run has ${partOf(job)}, which cannot clear that job.`),
  ]);
}

function toneOf({ usable_for, blocked_for, undecided_for }: RunSummary): Tone {
  if (blocked_for.length > 0) return usable_for.length > 0 ? "caution" : "bad";
  return undecided_for.length > 0 ? "unknown" : "good";
}

function jobTable(jobs: JobVerdict[]): Table {
  const rows = jobs.map((job) => [
    job.job,
    verdictCell(job),
    `${job.passing}/${job.cases}`,
    job.reasons.join("; "),
  ]);
  return table(["Job", "Verdict"], ["Passing"], rows, "Why");
}

function problemBlocks(outcomes: CaseOutcome[]): Block[] {
  const problems = outcomes
    .filter(({ status }) => !isPassing(status))
    .sort((a, b) => Number(b.case.critical) - Number(a.case.critical));
  return section("Cases that did not pass", entryList(problems.map(entryOf), FAILURES_IN_TEXT));
}

function entryOf(outcome: CaseOutcome): Entry {
  const { id, status, findings, worst } = outcome;
  const reasons = findings.filter(({ severity }) => severity !== "warn");
  const hidden = reasons.length - REASONS_SHOWN;
  const lines = reasons
    .slice(0, REASONS_SHOWN)
    .map(({ code, explanation }) => `${excerpt(code, 70)} – ${explanation}`);
  return {
    tone: STATUS_TONES[status],
    title: `${id} (${traitsOf(outcome)})`,
    lines: lines.map((line, index) =>
      hidden > 0 && index === lines.length - 1 ? `${line} (+${hidden} more)` : line,
    ),
    quote: excerptAround(worst.output, reasons.find(({ quote }) => quote)?.quote),
  };
}

/** Starts a little before the offending text, when that lies deep in the answer. */
function excerptAround(answer: string, quote = ""): string {
  const start = answer.indexOf(quote) - 30;
  return start > 20 ? `…${excerpt(answer.slice(start), 89)}` : excerpt(answer, 90);
}

function warningBlocks(outcomes: CaseOutcome[]): Block[] {
  const warnings = outcomes.flatMap(({ id, findings }) =>
    findings.filter(({ severity }) => severity === "warn").map((finding) => ({ id, ...finding })),
  );
  const entries = [...groupBy(warnings, ({ code }) => code.split(":", 1)[0])].map(([code, group]) => ({
    tone: "caution" as const,
    title: `${code} in ${countOf(new Set(group.map(({ id }) => id)).size, "case")}, such as ${group[0]?.id}: ${group[0]?.explanation}`,
    lines: [],
  }));
  return section("Warnings", entryList(entries));
}

function noted(text: string, note: string | undefined): string {
  return note ? `${text}. ${note}` : text;
}

function speedFacts(summary: RunSummary): Fact[] {
  const { notes, median_elapsed_ms: typical } = summary;
  const times =
    typical === null
      ? duration(null)
      : `median ${duration(typical)}, p95 ${duration(summary.p95_elapsed_ms)}`;
  const rows: Fact[] = [
    ["Speed", noted(speed(summary.median_tokens_per_second), notes.median_tokens_per_second)],
    ["First token", duration(summary.median_ttft_ms)],
    ["Whole answer", noted(times, notes.p95_elapsed_ms)],
    ["Loading", `${duration(summary.load_ms)}, charged to no case`],
  ];
  const caveat = TIMING_CAVEATS[summary.timing];
  return caveat ? [...rows, caveat] : rows;
}

function memoryFacts(summary: RunSummary, { header }: GateRecord): Fact[] {
  const { gpu_memory_mb: onGpu, min_free_memory_mb: free, server_reported_mb: reported } = summary;
  return [
    ["Peak memory", noted(memory(summary.peak_memory_mb), summary.notes.peak_memory_mb)],
    ["GPU memory", onGpu !== null && memory(onGpu)],
    ["Lowest free", free !== null && memory(free)],
    ["Server's own figure", reported !== null && `${memory(reported)} (not resident memory)`],
    ["On the GPU", Boolean(header.gpu_share) && percent(header.gpu_share, 0)],
  ];
}
