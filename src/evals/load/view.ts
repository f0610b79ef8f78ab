import { cautions, conclusion, entryList, paragraphs, section, table, textsIn } from "../../report/blocks.js";
import type { Block, Cell, Report, Table } from "../../report/document.js";
import { recordFacts } from "../../report/identity.js";
import { duration, memory, orNone, percent } from "../../report/units.js";
import { highest } from "../../stats/percentile.js";
import { groupBy } from "../../support/collections.js";
import { countOf } from "../../support/text.js";
import { type CellSummary, FEWEST_FOR, type Rank } from "./cell-summary.js";
import { cellId, levelOf } from "./plan.js";
import { finishedCells, type LoadRecord } from "./record.js";
import { type LoadSummary, SHARE_TO_MEET, summarizeLoad } from "./summary.js";
import { describeFailures, levelName, loadCharts } from "./view/charts.js";
import { loadSheets, loadTests } from "./view/exports.js";

const RANKS: Rank[] = ["p50", "p95", "p99"];

type Column = [title: string, show: (cell: CellSummary) => Cell];

export function loadReport(record: LoadRecord): Report {
  const summary = summarizeLoad(record);
  const { cells } = summary;
  const finished = finishedCells(record);
  return {
    title: `swapgate load: ${summary.model}`,
    json: summary,
    blocks: [
      verdictOf(summary, record),
      ...caveats(cells),
      ...(cells.length > 0 ? [...loadCharts(cells, finished, record.header.limits), ...tables(cells)] : []),
      ...errorBlocks(finished.flatMap(({ results }) => results)),
      ...recordFacts(record),
    ],
    sheets: loadSheets(cells, finished),
    tests: loadTests(cells, record.header.cells),
  };
}

function verdictOf(summary: LoadSummary, { header }: LoadRecord): Block {
  const { behaviour, cells, errors, throughput_gain: gain } = summary;
  const [text, evidence] = describeBehaviour(summary);
  const requests = countOf(cells.length * header.requests, "request");
  const missesLimits = cells.some(({ within_limits }) => (within_limits ?? 1) < SHARE_TO_MEET);
  const isGood = behaviour === "parallel" && errors === 0 && !missesLimits;
  return conclusion(behaviour === "unknown" ? "unknown" : isGood ? "good" : "caution", text, [
    evidence,
    gain !== null && `Total throughput at the highest load is ${gain.toFixed(1)} times that at the lowest.`,
    describeLimits(summary, header.limits),
    errors > 0 && `${errors} of ${requests} failed. ${describeFailures(cells)} Times are of the others.`,
    summary.advice,
    !summary.finished && `This run is unfinished: ${cells.length} of ${header.cells.length} cells are done.`,
  ]);
}

function describeBehaviour({ behaviour, most_in_flight, most_streaming }: LoadSummary): [string, string] {
  const inFlight = `With up to ${most_in_flight} in flight,`;
  if (behaviour === "queues")
    return ["This server queues requests.", `${inFlight} no two replies ever streamed at the same time.`];
  if (behaviour === "refuses")
    return ["This server refuses requests while it is busy.", "No two replies streamed at the same time."];
  if (behaviour === "parallel")
    return [
      "This server runs requests in parallel.",
      `${inFlight} ${most_streaming} streamed at the same time.`,
    ];
  return [
    "This run cannot tell whether the server queues requests or runs them in parallel.",
    "That takes a concurrency of 2 or more, and replies that stream for longer than a prompt takes to read (--prompt short, in place of any --cases).",
  ];
}

function describeLimits(
  { cells, highest_within_limits: best }: LoadSummary,
  limits: LoadRecord["header"]["limits"],
): string {
  if (cells.every(({ within_limits }) => within_limits === null))
    return "Set --max-ttft or --max-elapsed to learn the highest load that meets your limits.";
  const rule = `${percent(SHARE_TO_MEET, 0)} of the requests in every cell`;
  const name = levelName(cells).toLowerCase();
  const stated = textsIn([
    limits.ttft_ms !== null && `${limits.ttft_ms} ms to the first token`,
    limits.elapsed_ms !== null && `${limits.elapsed_ms} ms for the whole reply`,
    limits.elapsed_ms === null &&
      (limits.ttft_ms === null || cells.some(({ prompt }) => prompt === "cases")) &&
      "a case's own limit_ms",
  ]).join(", and ");
  const finding =
    best === null
      ? `No ${name} was seen to meet the limits for ${rule}.`
      : `The highest ${name} that meets the limits, for ${rule}, is ${best}.`;
  return `${finding} The limits: ${stated}.`;
}

function caveats(cells: CellSummary[]): Block[] {
  const strained = cells.filter(({ client_is_bottleneck }) => client_is_bottleneck);
  const lag = duration(highest(strained.map(({ client_lag_ms }) => client_lag_ms)));
  const busy = percent(highest(strained.map(({ client_busy }) => client_busy)), 0);
  const unheld = cells.find(({ level_held }) => !level_held);
  const paged = cells.find(({ paging }) => paging);
  return cautions([
    strained.length > 0 &&
      `swapgate itself was a bottleneck in ${countOf(strained.length, "cell")} (up to ${lag} late, ${busy} busy), so times there are too high. Give it a free core, or run it on another machine.`,
    unheld && describeUnheld(unheld),
    paged && `In ${cellId(paged)}: ${paged.paging}`,
  ]);
}

function describeUnheld({ rate, concurrency, n }: CellSummary): string {
  const requests = `${countOf(n, "request")} a cell`;
  return rate === null
    ? `A concurrency of ${concurrency} is never reached with ${requests}. Raise --requests.`
    : `Replies went on long after the last arrival at a rate of ${rate}, so that rate is not shown to be sustainable: the server fell behind, or ${requests} are too few.`;
}

function tables(cells: CellSummary[]): Block[] {
  const times = (name: "ttft" | "elapsed", title: string): Column[] =>
    RANKS.map((rank) => [
      rank === "p50" ? `${title} ${rank}` : rank,
      (cell) =>
        orNone(
          cell[`${name}_${rank}_ms`],
          (ms) => duration(ms) + (cell.too_few_for.includes(rank) ? "*" : ""),
        ),
    ]);
  const perSecond = (amount: number | null): string => orNone(amount, (value) => value.toFixed(1));
  const notes = [
    "p50 is the median. p95 and p99 are the times that 95% and 99% of the requests stayed within.",
    cells.some(({ too_few_for }) => too_few_for.length > 0) &&
      `* Too few requests to trust: p95 needs ${FEWEST_FOR.p95} and p99 needs ${FEWEST_FOR.p99} (--requests).`,
    ...new Set(cells.map(({ memory_note }) => memory_note && `Memory: ${memory_note}`)),
  ];
  return [
    { type: "heading", text: "Latency" },
    tableOf(cells, [
      ...times("ttft", "First token"),
      ...times("elapsed", "Total"),
      ["In limits", ({ within_limits }) => orNone(within_limits, (share) => percent(share, 0))],
    ]),
    { type: "heading", text: "Throughput" },
    tableOf(cells, [
      ["Errors", ({ errors, n }) => (errors > 0 ? { tone: "bad", text: `${errors}/${n}` } : `0/${n}`)],
      ["Tokens/s each", (cell) => perSecond(cell.tokens_per_second)],
      ["Tokens/s in all", (cell) => perSecond(cell.total_tokens_per_second)],
      ["Between tokens", (cell) => orNone(cell.inter_token_p50_ms, duration)],
      ["Longest gap", (cell) => orNone(cell.longest_gap_ms, duration)],
      [
        "Output tokens",
        ({ output_tokens_min: min, output_tokens_max: max }) =>
          orNone(min, () => (min === max ? `${min}` : `${min}–${max}`)),
      ],
      ["Peak memory", (cell) => orNone(cell.peak_memory_mb, memory)],
    ]),
    ...paragraphs(notes),
  ];
}

function tableOf(cells: CellSummary[], measures: Column[]): Table {
  const figures = [levelName(cells), ...measures.map(([title]) => title)];
  return table(
    ["Prompt", "Stop", "Cache"],
    figures,
    cells.map((cell) => [
      cell.prompt,
      cell.stop ? "on" : "off",
      cell.cache,
      String(levelOf(cell)),
      ...measures.map(([, show]) => show(cell)),
    ]),
  );
}

function errorBlocks(results: LoadRecord["results"]): Block[] {
  const failed = results.filter(({ status }) => status === "error");
  const entries = [...groupBy(failed, ({ error }) => error)].map(([kind, group]) => ({
    tone: "bad" as const,
    title: `${kind}: ${countOf(group.length, "request")}, first in ${group[0]?.cell}`,
    lines: [group[0]?.error_detail ?? ""],
  }));
  return section("Errors", entryList(entries));
}
