import type { Tally } from "../../../records/votes.js";
import { cautions, entryList, facts, paragraphs, table } from "../../../report/blocks.js";
import { type Cell, type Entry, type Report, type Table, VERDICT_TONES } from "../../../report/document.js";
import { NONE } from "../../../report/units.js";
import type { GateRecord } from "../record.js";
import { gateCharts } from "../view/charts.js";
import { gateSheet } from "../view/exports.js";
import { gateGrid } from "../view/grid.js";
import { labelled } from "../view/labels.js";
import type { Comparison } from "./compare.js";
import type { JobComparison, Standing } from "./job.js";
import type { Match } from "./match.js";
import { isNoLoss } from "./ruling.js";
import { changedCases, differenceBlocks, repeatBlocks, reviewBlocks, worthOf } from "./view/evidence.js";
import { comparisonSheet, comparisonTests } from "./view/exports.js";
import { type Names, verdictOf } from "./view/verdict.js";

/** `review` is the tally of the blind votes, if there were any. `reuses` are the notes that are no caution. */
export function comparisonReport(
  comparison: Comparison,
  matches: readonly Match[],
  review: Tally | null,
  reuses: readonly string[],
): Report {
  const candidate = wholeCandidate(matches);
  const records = [...matches.map(({ baseline }) => baseline), ...candidate];
  const runs = labelled(records);
  const labels = runs.map(({ label }) => label);
  const names = { candidate: labels.at(-1) ?? "", baselines: labels.slice(0, -1) };
  return {
    title: `swapgate compare: ${names.baselines.join(" and ")} → ${names.candidate}`,
    titleIsRedundant: true,
    json: { ...comparison, review },
    blocks: [
      verdictOf(comparison, names),
      jobTable(comparison, names),
      ...entryList(comparison.jobs.map(jobEntry)),
      ...cautions(comparison.notes.filter((note) => !reuses.includes(note))),
      gateGrid(records, changesOf(comparison)),
      ...changedCases(comparison, matches),
      ...repeatBlocks(comparison),
      ...reviewBlocks(review),
      ...differenceBlocks(comparison, names),
      ...gateCharts(records),
      ...facts(runs.map(({ label, path }) => [label, path])),
      ...paragraphs(reuses),
    ],
    sheets: [comparisonSheet(comparison), gateSheet(records)],
    tests: comparisonTests(comparison),
  };
}

/** Each match holds the candidate's results for its own jobs only. */
function wholeCandidate(matches: readonly Match[]): GateRecord[] {
  const results = matches.flatMap(({ candidate }) => candidate.results);
  return matches.slice(0, 1).map(({ candidate }) => ({ ...candidate, results }));
}

function jobTable({ jobs, baselines }: Comparison, names: Names): Table {
  const standing = ({ verdict, passing }: Standing, cases: number, name?: string): Cell => ({
    tone: VERDICT_TONES[verdict],
    text: `${name ? `${name}: ` : ""}${verdict} ${passing}/${cases}`,
  });
  const several = baselines.length > 1;
  const incumbentOf = (job: string): string | undefined =>
    several ? names.baselines[baselines.findIndex((baseline) => baseline.jobs.includes(job))] : undefined;
  const labels = ["Job", "Verdict", several ? "Incumbent" : names.baselines.join(), names.candidate];
  return table(
    labels,
    ["Fixed", "Regressed", "Latency"],
    jobs.map((job) => [
      job.job,
      verdictCell(job),
      standing(job.baseline, job.cases, incumbentOf(job.job)),
      standing(job.candidate, job.cases),
      String(job.fixed.length),
      String(job.regressed.length),
      job.latency ? `${job.latency.ratio.value.toFixed(2)}×` : NONE,
    ]),
  );
}

function verdictCell(job: JobComparison): Exclude<Cell, string> {
  const { verdict } = job;
  return isNoLoss(job)
    ? { tone: "caution", text: "neither" }
    : { tone: VERDICT_TONES[verdict], text: verdict };
}

function jobEntry(job: JobComparison): Entry {
  const settle = job.to_settle.map((remedy) => `To settle it: ${remedy}`);
  return {
    tone: verdictCell(job).tone,
    title: `${job.job}: ${job.reasons[0]}`,
    lines: [...job.reasons.slice(1), ...settle, ...(job.verdict === "swap" ? worthOf(job) : [])],
  };
}

function changesOf({ jobs }: Comparison): Map<string, string> {
  const changes = ["regressed", "fixed", "drifted", "missing"] as const;
  return new Map(
    jobs.flatMap((job) => changes.flatMap((change) => job[change].map((id) => [id, change] as const))),
  );
}
