import type { Config } from "../config/config.js";
import { compareBench } from "../evals/bench/compare.js";
import { BENCH_RECORD } from "../evals/bench/record.js";
import { benchComparisonReport } from "../evals/bench/view/comparison.js";
import type { Match } from "../evals/gate/compare/match.js";
import { comparisonReport } from "../evals/gate/compare/view.js";
import { modelsReport } from "../evals/gate/view/models.js";
import { readFinished, readHeader, readRecord } from "../records/read.js";
import { readTally, type Tally } from "../records/votes.js";
import type { Report } from "../report/document.js";
import type { SwapVerdict } from "../stats/verdict.js";
import { InputError } from "../support/errors.js";
import type { Control } from "../support/progress.js";
import { type Compared, compareSources } from "./compare.js";
import { readRunsAmong } from "./list-runs.js";

/** One record of any kind, two as a comparison, or more runs as a table. The configuration is read only if needed. */
export async function reportOfRecords(
  paths: readonly string[],
  readConfig: () => Config,
  control: Control,
): Promise<Report> {
  const [first = "", second = ""] = paths;
  if (paths.length === 1) return singleReport(first);
  if (paths.length > 2 || (await isSearchAndRun(paths)))
    return modelsReport(await readRunsAmong(paths, control));
  if ((await commonKind(paths)) === "bench") return (await compareBenchRecords(first, second)).report;
  return reportOfComparison(
    await compareSources({ record: first }, { record: second }, {}, readConfig(), {}),
  );
}

export function reportOfComparison({ comparison, matches, reuses }: Compared): Report {
  return comparisonReport(comparison, matches, tallyOf(matches), reuses);
}

export async function compareBenchRecords(
  baseline: string,
  candidate: string,
  margin?: number,
): Promise<{ report: Report; verdict: SwapVerdict }> {
  const before = await readFinished(baseline, BENCH_RECORD);
  const after = await readFinished(candidate, BENCH_RECORD);
  const comparison = compareBench(before, after, margin);
  return { report: benchComparisonReport(comparison, before, after), verdict: comparison.verdict };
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

/** What `runs/*.jsonl` matches after a pick that needed only one candidate. */
async function isSearchAndRun(paths: readonly string[]): Promise<boolean> {
  const headers = await Promise.all(paths.map(readHeader));
  return ["pick", "run"].every((kind) => headers.some(({ command }) => command === kind));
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

async function singleReport(path: string): Promise<Report> {
  const header = await readHeader(path);
  // Imported late: the views load every eval, which a comparison does not need.
  const { VIEWS } = await import("./views.js");
  const view = VIEWS.find(({ kind }) => kind.command === header.command);
  if (!view) {
    throw new InputError(
      `${path} is a record of "${header.command}", which this swapgate cannot show.`,
      "Upgrade swapgate.",
    );
  }
  return view.report(await readRecord(path, view.kind));
}
