import type { Tally } from "../../../records/votes.js";
import type { Block, Cell, Entries, Report, Table, Tone } from "../../../report/document.js";
import type { SwapVerdict } from "../../../stats/verdict.js";
import { countOf } from "../../../support/text.js";
import type { GateRecord } from "../record.js";
import { gateCharts } from "../view/charts.js";
import { gateSheet } from "../view/exports.js";
import { gateGrid } from "../view/grid.js";
import { labelAmong } from "../view/labels.js";
import type { Comparison } from "./compare.js";
import type { JobComparison, Standing } from "./job.js";
import type { Match } from "./match.js";
import { changedCases, differenceBlocks, repeatBlocks, reviewBlocks, worthOf } from "./view/evidence.js";
import { comparisonSheet, comparisonTests } from "./view/exports.js";

const TONES: Record<SwapVerdict, Tone> = { swap: "good", keep: "bad", undecided: "unknown" };
const STANDING_TONES: Record<Standing["verdict"], Tone> = {
  usable: "good",
  blocked: "bad",
  undecided: "unknown",
};

interface Names {
  candidate: string;
  /** In the order of the matches. */
  baselines: string[];
}

/** `review` is the tally of the blind votes, if there were any. */
export function comparisonReport(
  comparison: Comparison,
  matches: readonly Match[],
  review: Tally | null = null,
): Report {
  const candidate = wholeCandidate(matches);
  const records = [...matches.map(({ baseline }) => baseline), ...candidate];
  const labels = records.map((record) => labelAmong(records, record));
  const names = { candidate: labels.at(-1) ?? "", baselines: labels.slice(0, -1) };
  return {
    title: `swapgate compare: ${names.baselines.join(" and ")} → ${names.candidate}`,
    json: { ...comparison, review },
    blocks: [
      verdictOf(comparison, names),
      jobTable(comparison, names),
      { type: "entries", entries: comparison.jobs.map(jobEntry), shownInText: comparison.jobs.length },
      ...comparison.notes.map((text): Block => ({ type: "paragraph", tone: "caution", text })),
      gateGrid(records, changesOf(comparison)),
      ...changedCases(comparison, matches),
      ...repeatBlocks(comparison),
      ...reviewBlocks(review),
      ...differenceBlocks(comparison, names.baselines, names.candidate),
      ...gateCharts(records),
      { type: "facts", rows: records.map(({ path }, index) => [labels[index] ?? "", path]) },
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

function verdictOf({ verdict, cleared, jobs, left_out, baselines }: Comparison, names: Names): Block {
  const counted = jobs.filter(({ job }) => !left_out.includes(job));
  const listed = (wanted: SwapVerdict): string =>
    counted.flatMap((each) => (each.verdict === wanted ? [each.job] : [])).join(", ");
  const noneUsable = jobs.every(({ neither_usable }) => neither_usable);
  const kept = baselines.length === 1 ? names.baselines.join() : "the incumbents";
  const text = {
    swap: `Swap to ${names.candidate} for ${listed("swap")}.`,
    keep: noneUsable
      ? `Keep ${kept}: neither model is usable for ${listed("keep")}.`
      : `Keep ${kept} for ${listed("keep")}.`,
    undecided: `Undecided for ${listed("undecided")}.`,
  }[verdict];
  const deciding = counted.filter((job) => job.verdict === verdict && !job.neither_usable);
  const reasons = [
    ...deciding.slice(0, 1).map(({ job, reasons }) => verdict !== "swap" && `${job}: ${reasons[0]}`),
    verdict === "swap" && totalOf(counted),
    verdict === "keep" && listed("undecided") !== "" && `Undecided for ${listed("undecided")}.`,
    verdict !== "swap" && listed("swap") !== "" && `${names.candidate} can take ${listed("swap")}.`,
    left_out.length > 0 && `Left out, since neither model is usable: ${left_out.join(", ")}.`,
    verdict === "swap" && !cleared && "Some cases there had errors, so the gate is not cleared.",
  ];
  return {
    type: "verdict",
    tone: TONES[verdict],
    text,
    reasons: reasons.filter((reason) => reason !== false),
  };
}

function totalOf(jobs: JobComparison[]): string {
  const compared = jobs.reduce((sum, job) => sum + job.compared, 0);
  const [fixed, regressed] = [jobs.flatMap((job) => job.fixed), jobs.flatMap((job) => job.regressed)];
  return `Of ${countOf(compared, "case")}, ${fixed.length} fixed and ${regressed.length} regressed.`;
}

function jobTable({ jobs, baselines }: Comparison, names: Names): Table {
  const standing = ({ verdict, passing }: Standing, cases: number, name?: string): Cell => ({
    tone: STANDING_TONES[verdict],
    text: `${name ? `${name}: ` : ""}${verdict} ${passing}/${cases}`,
  });
  const several = baselines.length > 1;
  const incumbentOf = (job: string): string | undefined =>
    several ? names.baselines[baselines.findIndex((baseline) => baseline.jobs.includes(job))] : undefined;
  return {
    type: "table",
    columns: [
      ...["Job", "Verdict", several ? "Incumbent" : names.baselines.join(), names.candidate].map((title) => ({
        title,
      })),
      ...["Fixed", "Regressed", "Latency"].map((title) => ({ title, numeric: true })),
    ],
    rows: jobs.map((job) => [
      job.job,
      verdictCell(job),
      standing(job.baseline, job.cases, incumbentOf(job.job)),
      standing(job.candidate, job.cases),
      String(job.fixed.length),
      String(job.regressed.length),
      job.latency ? `${job.latency.ratio.value.toFixed(2)}×` : "–",
    ]),
  };
}

function verdictCell({ verdict, neither_usable }: JobComparison): Exclude<Cell, string> {
  return neither_usable ? { tone: "caution", text: "neither" } : { tone: TONES[verdict], text: verdict };
}

function jobEntry(job: JobComparison): Entries["entries"][number] {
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
