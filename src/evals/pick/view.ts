import {
  cautions,
  conclusion,
  entryList,
  type Fact,
  facts,
  section,
  sheet,
  table,
  textsIn,
} from "../../report/blocks.js";
import {
  type Block,
  type Cell,
  type Entry,
  type Report,
  type Sheet,
  type Table,
  TEST_OUTCOMES,
  type Test,
  VERDICT_TONES,
} from "../../report/document.js";
import { formOnlyCaution } from "../../report/form-only.js";
import { duration, memory, orNone, percent } from "../../report/units.js";
import { MEBIBYTE } from "../../support/limits.js";
import { countOf } from "../../support/text.js";
import { pickCharts } from "./charts.js";
import type { PickRecord } from "./record.js";
import { type JobPick, outcomeOfPick, type PickSummary, summarizePick } from "./summary.js";

const BEST = { size: "smallest", speed: "fastest" };

export function pickReport(record: PickRecord): Report {
  const summary = summarizePick(record);
  return {
    title: `swapgate pick: the ${BEST[summary.by]} of ${countOf(summary.models.length, "model")}`,
    json: summary,
    blocks: [
      verdictOf(summary),
      candidateTable(summary),
      ...entryList(summary.jobs.map(jobEntry)),
      ...cautions(summary.notes),
      ...withoutVerdict(summary),
      ...pickCharts(summary),
      ...facts([
        ...summary.models.map(({ model, record: path }): Fact => [model, path]),
        ["Record", summary.record],
      ]),
    ],
    sheets: [sheetOf(summary)],
    tests: summary.jobs.map(testOf),
  };
}

function verdictOf(summary: PickSummary): Block {
  const { by, jobs, all_jobs, all_jobs_open, finished } = summary;
  const picked = jobs.filter(({ pick }) => pick !== null);
  const isOnePick = jobs.every(({ pick }) => pick === all_jobs) && all_jobs !== null;
  const outcome = outcomeOfPick(summary);
  const best = all_jobs !== null && `The ${BEST[by]} that clears every job is ${all_jobs}.`;
  const forAll =
    all_jobs_open.length > 0
      ? [best, `Undecided, and so not ruled out for every job: ${all_jobs_open.join(", ")}.`]
      : [best || "No one model clears every job."];
  const text = isOnePick
    ? `Use ${all_jobs}: it is the ${BEST[by]} usable model for ${jobs.length > 1 ? "every job" : jobs[0]?.job}.`
    : `There is a usable model for ${picked.length === jobs.length ? "every job" : `${picked.length} of ${countOf(jobs.length, "job")}`}.`;
  return conclusion(outcome === "blocked" && picked.length > 0 ? "caution" : VERDICT_TONES[outcome], text, [
    ...(isOnePick ? [] : jobs.map(({ job, pick }) => `${job}: ${pick ?? "none"}`)),
    ...(!isOnePick && jobs.length > 1 ? forAll : []),
    outcome === "undecided" && finished && "Some candidates are undecided, and might do better.",
    ...formOnlyCaution(jobs),
    !finished && "This search is unfinished.",
  ]);
}

function candidateTable({ jobs, models }: PickSummary): Table {
  const rows = models.map(({ model, size_bytes, estimate_mb, peak_memory_mb }, index) => [
    model,
    ...jobs.map((job) => cellOf(job, index)),
    ...[size_bytes && size_bytes / MEBIBYTE, estimate_mb, peak_memory_mb].map((each) => orNone(each, memory)),
  ]);
  return table(["Model", ...jobs.map(({ job }) => job)], ["Weights", "Estimate", "Peak"], rows);
}

function cellOf({ candidates, pick, cases }: JobPick, index: number): Cell {
  const { model, verdict = "skipped", passing = null } = candidates[index] ?? {};
  if (verdict === "skipped") return "skipped";
  return {
    tone: VERDICT_TONES[verdict],
    text: passing === null ? verdict : `${model === pick ? "pick" : verdict} ${passing}/${cases}`,
  };
}

function jobEntry(job: JobPick): Entry {
  const { pick, pass_rate: rate, margin, ties, tried, open, cases, candidates } = job;
  const doubt = open.length > 0 && `Undecided, and so not ruled out: ${open.join(", ")}.`;
  const winner = candidates.find(({ model }) => model === pick);
  if (!winner || !rate) {
    const nearest = candidates.findLast(({ verdict }) => verdict === "blocked");
    const lines = textsIn([nearest && `${nearest.model} is blocked: ${nearest.reason}.`, doubt]);
    return {
      tone: doubt ? "unknown" : "bad",
      title: `${job.job}: no usable model among ${tried} tried.`,
      lines,
    };
  }
  const others = candidates.filter(
    ({ model, verdict }) => verdict === "usable" && model !== pick && !ties.includes(model),
  );
  const lines = [
    `It passed ${winner.passing} of ${countOf(cases, "case")} (95% interval ${percent(rate.low, 0)} to ${percent(rate.high, 0)}), with ${margin ? countOf(margin, "failure") : "no failure"} to spare, in ${duration(winner.mean_ms)} a case.`,
    ties.length > 0 && `These cases cannot tell it from ${ties.join(", ")}.`,
    others.length > 0 && `Also usable: ${others.map(({ model }) => model).join(", ")}.`,
    tried > 1 && `${tried} models were tried, so it may have been lucky. Only new cases can confirm it.`,
    doubt,
  ];
  return { tone: doubt ? "unknown" : "good", title: `${job.job}: ${pick}`, lines: textsIn(lines) };
}

/** Each reason once for a model, since most hold for all of its jobs. */
function withoutVerdict({ jobs, models }: PickSummary): Block[] {
  const rows = models.flatMap(({ model, record }, index): Fact[] => {
    const standings = jobs.flatMap(({ candidates }) => candidates[index] ?? []);
    const shown = standings.filter(
      ({ verdict }) => verdict === "undecided" || (verdict === "skipped" && record === null),
    );
    return [...new Set(shown.flatMap(({ reason }) => reason ?? []))].map((reason) => [model, reason]);
  });
  return section("Without a verdict", facts(rows));
}

function sheetOf({ jobs, models }: PickSummary): Sheet {
  const ofCandidate = ["model", "verdict", "cases_run", "passing", "mean_ms", "reason"] as const;
  const ofModel = ["size_bytes", "estimate_mb", "peak_memory_mb", "record"] as const;
  const rows = jobs.flatMap(({ job, cases, pick, candidates }) =>
    candidates.map((each, index) => ({ job, cases, pick: each.model === pick, ...models[index], ...each })),
  );
  return sheet("candidates", rows, ["job", "cases", "pick", ...ofCandidate, ...ofModel]);
}

function testOf(job: JobPick): Test {
  const { tone, title, lines } = jobEntry(job);
  return {
    suite: "pick",
    name: job.job,
    outcome: TEST_OUTCOMES[tone],
    message: [title, ...lines].join("\n"),
  };
}
