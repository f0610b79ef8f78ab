import { cautions, table } from "../../report/blocks.js";
import type { Block, Cell, Entries, Report, Sheet, Table, Test } from "../../report/document.js";
import { VERDICT_TONES } from "../../report/document.js";
import { formOnlyCaution } from "../../report/form-only.js";
import { duration, memory, orNone, percent } from "../../report/units.js";
import { MEBIBYTE } from "../../support/limits.js";
import { countOf } from "../../support/text.js";
import { pickCharts } from "./charts.js";
import type { PickRecord } from "./record.js";
import { type JobPick, outcomeOfPick, type PickSummary, summarizePick } from "./summary.js";

const TONES = { ...VERDICT_TONES, skipped: "caution" } as const;
const BEST = { size: "smallest", speed: "fastest" };

export function pickReport(record: PickRecord): Report {
  const summary = summarizePick(record);
  return {
    title: `swapgate pick: the ${BEST[summary.by]} of ${countOf(summary.models.length, "model")}`,
    json: summary,
    blocks: [
      verdictOf(summary),
      candidateTable(summary),
      { type: "entries", entries: summary.jobs.map(jobEntry), shownInText: summary.jobs.length },
      ...cautions(summary.notes),
      ...withoutVerdict(summary),
      ...pickCharts(summary),
      {
        type: "facts",
        rows: [
          ...summary.models.flatMap(({ model, record: path }): [string, string][] =>
            path ? [[model, path]] : [],
          ),
          ["Record", summary.record],
        ],
      },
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
  return {
    type: "verdict",
    tone: outcome === "blocked" && picked.length > 0 ? "caution" : TONES[outcome],
    text: isOnePick
      ? `Use ${all_jobs}: it is the ${BEST[by]} usable model for ${jobs.length > 1 ? "every job" : jobs[0]?.job}.`
      : `There is a usable model for ${picked.length === jobs.length ? "every job" : `${picked.length} of ${countOf(jobs.length, "job")}`}.`,
    reasons: [
      ...(isOnePick ? [] : jobs.map(({ job, pick }) => `${job}: ${pick ?? "none"}`)),
      ...(!isOnePick && jobs.length > 1 ? forAll : []),
      outcome === "undecided" && finished && "Some candidates are undecided, and might do better.",
      ...formOnlyCaution(jobs),
      !finished && "This search is unfinished.",
    ].filter((reason) => reason !== false),
  };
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
    tone: TONES[verdict],
    text: passing === null ? verdict : `${model === pick ? "pick" : verdict} ${passing}/${cases}`,
  };
}

function jobEntry(job: JobPick): Entries["entries"][number] {
  const { pick, pass_rate: rate, margin, ties, tried, open, cases, candidates } = job;
  const doubt = open.length > 0 && `Undecided, and so not ruled out: ${open.join(", ")}.`;
  const winner = candidates.find(({ model }) => model === pick);
  if (!winner || !rate) {
    const nearest = candidates.findLast(({ verdict }) => verdict === "blocked");
    const lines = [nearest !== undefined && `${nearest.model} is blocked: ${nearest.reason}.`, doubt];
    return {
      tone: doubt ? "unknown" : "bad",
      title: `${job.job}: no usable model among ${tried} tried.`,
      lines: lines.filter((line) => line !== false),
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
  return {
    tone: doubt ? "unknown" : "good",
    title: `${job.job}: ${pick}`,
    lines: lines.filter((line) => line !== false),
  };
}

/** Each reason once for a model, since most hold for all of its jobs. */
function withoutVerdict({ jobs, models }: PickSummary): Block[] {
  const rows = models.flatMap(({ model, record }, index): [string, string][] => {
    const standings = jobs.flatMap(({ candidates }) => candidates[index] ?? []);
    const shown = standings.filter(
      ({ verdict }) => verdict === "undecided" || (verdict === "skipped" && record === null),
    );
    return [...new Set(shown.flatMap(({ reason }) => reason ?? []))].map((reason) => [model, reason]);
  });
  return rows.length > 0
    ? [
        { type: "heading", text: "Without a verdict" },
        { type: "facts", rows },
      ]
    : [];
}

function sheetOf({ jobs, models }: PickSummary): Sheet {
  const ofCandidate = ["model", "verdict", "cases_run", "passing", "mean_ms", "reason"] as const;
  const ofModel = ["size_bytes", "estimate_mb", "peak_memory_mb", "record"] as const;
  return {
    name: "candidates",
    columns: ["job", "cases", "pick", ...ofCandidate, ...ofModel],
    rows: jobs.flatMap(({ job, cases, pick, candidates }) =>
      candidates.map((candidate, index) => [
        job,
        cases,
        candidate.model === pick,
        ...ofCandidate.map((field) => candidate[field]),
        ...ofModel.map((field) => models[index]?.[field] ?? null),
      ]),
    ),
  };
}

function testOf(job: JobPick): Test {
  const { title, lines } = jobEntry(job);
  const settled = job.pick === null ? "failure" : "passed";
  return {
    suite: "pick",
    name: job.job,
    outcome: job.open.length > 0 ? "error" : settled,
    message: [title, ...lines].join("\n"),
  };
}
