import type { Tally } from "../../../../records/votes.js";
import {
  entryList,
  type Fact,
  facts,
  paragraphs,
  section,
  table,
  textsIn,
} from "../../../../report/blocks.js";
import type { Block, Entry } from "../../../../report/document.js";
import { duration, memory, percent, points } from "../../../../report/units.js";
import { outcomesOf } from "../../../../runner/outcome.js";
import { countOf, excerpt } from "../../../../support/text.js";
import { traitsOf } from "../../view/labels.js";
import type { Comparison } from "../compare.js";
import type { JobComparison } from "../job.js";
import type { Match } from "../match.js";
import type { Names } from "./verdict.js";

const CHANGES_IN_TEXT = 20;
/** A bootstrap over fewer cases gives an interval far too narrow to show. */
const CASES_FOR_AN_INTERVAL = 5;

/** What a swap is worth, and how little so few cases can promise. */
export function worthOf(job: JobComparison): string[] {
  const { delta, regression_bound, compared } = job;
  const quality = delta && [
    `Pass rate ${points(delta.value)} points (95% interval ${points(delta.low)} to ${points(delta.high)}).`,
    `${countOf(compared, "case")} can only bound the regression rate below ${percent(regression_bound)}.`,
  ];
  return [...(quality ? [quality.join(" ")] : []), `${latencyText(job)} ${memoryText(job)}`];
}

function latencyText({ latency }: JobComparison): string {
  if (!latency) return "Latency was not compared.";
  const { ratio, mean_ratio, cases, baseline_ms, candidate_ms } = latency;
  const range =
    cases < CASES_FOR_AN_INTERVAL
      ? `from only ${countOf(cases, "case")}`
      : `95% interval ${ratio.low.toFixed(2)} to ${ratio.high.toFixed(2)}`;
  return `Median latency ${duration(baseline_ms)} → ${duration(candidate_ms)}, ${ratio.value.toFixed(2)}× (${range}); the mean, ${mean_ratio.toFixed(2)}×.`;
}

function memoryText({ memory_difference_mb: difference, candidate }: JobComparison): string {
  if (difference === null) return "Memory was not measured on both sides.";
  return `Peak memory ${memory(candidate.peak_memory_mb)}, ${memory(Math.abs(difference))} ${difference < 0 ? "less" : "more"}.`;
}

export function changedCases({ jobs }: Comparison, matches: readonly Match[]): Block[] {
  const regressed = new Set(jobs.flatMap((job) => job.regressed));
  const entries = outcomesOf(matches.flatMap(({ candidate }) => candidate.results))
    .filter(({ id }) => regressed.has(id))
    .sort((a, b) => Number(b.case.critical) - Number(a.case.critical))
    .map(
      (outcome): Entry => ({
        tone: "bad",
        title: `${outcome.id} regressed (${traitsOf(outcome)})`,
        lines: outcome.findings
          .filter(({ severity }) => severity === "fail")
          .slice(0, 1)
          .map(({ code, explanation }) => `${excerpt(code, 70)} – ${explanation}`),
        quote: excerpt(outcome.worst.output, 90),
      }),
    );
  return section("Cases that changed", [
    ...entryList(entries, CHANGES_IN_TEXT),
    ...facts([
      ["Fixed", jobs.flatMap(({ fixed }) => fixed)],
      ["Drifted", jobs.flatMap(({ drifted }) => drifted)],
    ]),
  ]);
}

/** Counts the flips between attempts: flips between the models that are no more frequent are likely to be noise. */
export function repeatBlocks({ jobs }: Comparison): Block[] {
  const repeated = jobs.filter(({ attempts }) => attempts > 1);
  if (repeated.length === 0) return [];
  const titles = [
    "Attempts",
    "Baseline against itself",
    "Candidate against itself",
    "Candidate against baseline",
  ];
  const rows = repeated.map(({ job, attempts, cases, compared, baseline, candidate, fixed, regressed }) => [
    job,
    String(attempts),
    `${baseline.flaky.length}/${cases}`,
    `${candidate.flaky.length}/${cases}`,
    `${fixed.length + regressed.length}/${compared}`,
  ]);
  return section("Cases that flip between pass and fail", [table(["Job"], titles, rows)]);
}

export function reviewBlocks(tally: Tally | null): Block[] {
  if (!tally) return [];
  const blind = tally.votes.filter(({ preferred }) => preferred === null).length;
  const counts = textsIn([
    blind < tally.votes.length &&
      `${countOf(tally.candidate, "vote")} for the candidate, ${tally.baseline} for the baseline, ${countOf(tally.ties, "tie")}.`,
    blind > 0 &&
      `${countOf(blind, "vote")} still blind, and not counted until you reveal the names in swapgate review.`,
  ]).join(" ");
  const notes = tally.votes
    .filter(({ preferred, note }) => preferred !== null && note !== "")
    .map(({ id, preferred, note }): Fact => [`${id} (${preferred})`, note]);
  return section("Blind review", [
    ...paragraphs([`${counts} Votes do not change the verdict.`]),
    ...facts(notes),
  ]);
}

export function differenceBlocks({ baselines }: Comparison, names: Names): Block[] {
  const blocks = baselines.flatMap(({ differences }, index) => {
    const label = names.baselines[index] ?? "";
    const rows = differences.map(({ what, baseline, candidate }) => [
      what,
      baseline ?? "unknown",
      candidate ?? "unknown",
    ]);
    return rows.length > 0
      ? table(["What", label, names.candidate], [], rows)
      : paragraphs([`Nothing that the records show sets ${label} apart from the candidate.`]);
  });
  return section("What differs between the runs", blocks);
}
