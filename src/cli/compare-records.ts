import type { Config, Thresholds } from "../config/config.js";
import { openChecker } from "../config/project.js";
import { compareBench } from "../evals/bench/compare.js";
import { BENCH_RECORD } from "../evals/bench/record.js";
import { benchComparisonReport } from "../evals/bench/view/comparison.js";
import { type Comparison, compareMatches } from "../evals/gate/compare/compare.js";
import { type Match, matchRuns } from "../evals/gate/compare/match.js";
import { comparisonReport } from "../evals/gate/compare/view.js";
import { GATE_RECORD } from "../evals/gate/record.js";
import { readFinished, readHeader } from "../records/read.js";
import { readTally, type Tally } from "../records/votes.js";
import type { Report } from "../report/document.js";
import { InputError } from "../support/errors.js";
import { EXIT, VERDICT_EXITS } from "./exit.js";

export interface Judged {
  report: Report;
  exitCode: number;
}

/** Two records of one kind, as they stand. */
export async function compareRecords(baseline: string, candidate: string, config: Config): Promise<Judged> {
  if ((await commonKind([baseline, candidate])) === "bench") return compareBenchRecords(baseline, candidate);
  const match = await matchRuns(
    await readFinished(baseline, GATE_RECORD),
    await readFinished(candidate, GATE_RECORD),
    {
      checker: await openChecker({}, config),
    },
  );
  return judge([match], config.compare);
}

export async function compareBenchRecords(
  baseline: string,
  candidate: string,
  margin?: number,
): Promise<Judged> {
  const before = await readFinished(baseline, BENCH_RECORD);
  const after = await readFinished(candidate, BENCH_RECORD);
  const comparison = compareBench(before, after, margin);
  return {
    report: benchComparisonReport(comparison, before, after),
    exitCode: VERDICT_EXITS[comparison.verdict],
  };
}

export function judge(matches: Match[], thresholds: Partial<Thresholds> = {}, notes: string[] = []): Judged {
  const comparison = compareMatches(matches, thresholds);
  const noted = { ...comparison, notes: [...notes, ...comparison.notes] };
  return { report: comparisonReport(noted, matches, tallyOf(matches)), exitCode: exitCodeOf(comparison) };
}

/** The command that wrote all of these records, if it is one whose records can be compared. */
export async function commonKind(paths: readonly string[]): Promise<"run" | "bench"> {
  const kinds: string[] = [];
  for (const path of paths) kinds.push((await readHeader(path)).command);
  const [kind = "run", other = kind] = kinds;
  if (kind !== other) {
    throw new InputError(
      `${paths[0]} is a record of "${kind}" and ${paths[1]} one of "${other}", so they measure different things.`,
      'Compare two records of "run", or two of "bench".',
    );
  }
  if (kind === "run" || kind === "bench") return kind;
  throw new InputError(
    `${paths[0]} is a record of "${kind}", but only those of "run" and "bench" can be compared.`,
    "Show it alone with swapgate report.",
  );
}

function exitCodeOf({ verdict, jobs }: Comparison): number {
  const hasErrors = jobs.some(({ baseline, candidate }) => baseline.errors + candidate.errors > 0);
  return verdict === "swap" && hasErrors ? EXIT.noVerdict : VERDICT_EXITS[verdict];
}

/** The votes on each baseline's own jobs, together. */
function tallyOf(matches: Match[]): Tally | null {
  const tallies = matches.flatMap(({ baseline, candidate }) => readTally(baseline, candidate) ?? []);
  if (tallies.length === 0) return null;
  return tallies.reduce((sum, tally) => ({
    baseline: sum.baseline + tally.baseline,
    candidate: sum.candidate + tally.candidate,
    ties: sum.ties + tally.ties,
    votes: [...sum.votes, ...tally.votes],
  }));
}
