import { chart } from "../../../report/blocks.js";
import type { Chart } from "../../../report/document.js";
import { color } from "../../../report/html/palette.js";
import { inSeconds, percent } from "../../../report/units.js";
import { groupBy, sum } from "../../../support/collections.js";
import type { CellSummary } from "../cell-summary.js";
import { type Cell, levelOf, scenarioOf } from "../plan.js";
import type { FinishedCell, LoadHeader } from "../record.js";
import { SHARE_TO_MEET } from "../summary.js";

const TIMELINE_REQUESTS = 32;
const TIMELINE_HEIGHT = 220;
/** Longer, the labels of the levels would touch on a phone unless they were turned. */
const CHARACTERS_ACROSS = 32;
/** These labels are short, and stand beside their rows on a phone too. */
const LABELS_BESIDE = {
  labelAlign: "right",
  labelBaseline: "middle",
  labelOffset: 0,
  labelPadding: 6,
  grid: false,
} as const;

export function levelName(cells: readonly Cell[]): string {
  return cells.some(({ rate }) => rate !== null) ? "Rate" : "Concurrency";
}

interface Measure {
  name: string;
  title: string;
  unit: string;
  of: (cell: CellSummary) => number | null;
  limitMs?: number | null;
}

export function loadCharts(
  cells: readonly CellSummary[],
  finished: readonly FinishedCell[],
  limits: LoadHeader["limits"],
): Chart[] {
  const hasBothCaches = new Set(cells.map(({ cache }) => cache)).size > 1;
  const [busiest] = finished.toSorted((a, b) => levelOf(b.cell) - levelOf(a.cell));
  const unit = "Seconds, median";
  const measures: Measure[] = [
    {
      name: "latency",
      title: "Total time",
      unit,
      of: (cell) => inSeconds(cell.elapsed_p50_ms),
      limitMs: limits.elapsed_ms,
    },
    {
      name: "ttft",
      title: "Time to first token",
      unit,
      of: (cell) => inSeconds(cell.ttft_p50_ms),
      limitMs: limits.ttft_ms,
    },
    {
      name: "throughput",
      title: "Total throughput",
      unit: "Tokens a second",
      of: (cell) => cell.total_tokens_per_second,
    },
  ];
  return [
    ...measures.map((measure) => againstLevel(cells, measure)),
    ...(hasBothCaches ? [coldAgainstWarm(cells)] : []),
    ...(busiest ? [timeline(busiest)] : []),
  ];
}

/** Each level at which requests failed, with how many; empty if none did. */
export function describeFailures(cells: readonly CellSummary[]): string {
  const failing = [...groupBy(cells, levelOf)]
    .sort(([a], [b]) => a - b)
    .flatMap(([level, some]) => {
      const errors = sum(some.map((cell) => cell.errors));
      return errors > 0 ? `${level} (${errors} of ${sum(some.map(({ n }) => n))})` : [];
    });
  return failing.length > 0
    ? `Requests failed at ${levelName(cells).toLowerCase()} ${failing.join(", ")}.`
    : "";
}

/** The levels are evenly spaced, so that each has its label. A cell with failures is a cross, off the line. */
function againstLevel(
  cells: readonly CellSummary[],
  { name, title, unit, of, limitMs = null }: Measure,
): Chart {
  const values = cells.map((cell) => ({
    ...labelsOf(cell),
    level: levelOf(cell),
    value: cell.errors > 0 ? null : of(cell),
    failed: cell.errors > 0,
    survivors: cell.errors > 0 ? of(cell) : null,
  }));
  const levels = [...new Set(cells.map(levelOf))].sort((a, b) => a - b);
  const longest = Math.max(...levels.map((level) => String(level).length));
  const x = {
    field: "level",
    type: "ordinal",
    title: levelName(cells),
    scale: { type: "point", domain: levels, padding: 0.4 },
    axis: { labelAngle: levels.length * (longest + 1) > CHARACTERS_ACROSS ? -90 : 0 },
  } as const;
  const y = { field: "value", type: "quantitative", title: unit } as const;
  const prompt = { field: "prompt", type: "nominal", title: "Prompt", legend: { columns: 2 } } as const;
  const limit = {
    values: limitMs === null ? [] : [{ value: inSeconds(limitMs), text: `limit, ${limitMs} ms` }],
  };
  const failures = describeFailures(cells);
  const notes = [
    failures && `${failures} A red ✗ shows only the requests that got through.`,
    limitMs !== null &&
      `The limit is for ${percent(SHARE_TO_MEET, 0)} of the requests, so a median below it can still miss it.`,
  ];
  return {
    type: "chart",
    name,
    title: `${title} against ${levelName(cells).toLowerCase()}`,
    note: notes.filter(Boolean).join(" ") || undefined,
    spec: {
      data: { values },
      layer: [
        {
          transform: [{ filter: "datum.failed" }],
          mark: { type: "rule", color: color("bad"), strokeDash: [2, 3] },
          encoding: { x },
        },
        { data: limit, mark: { type: "rule", color: color("ink"), strokeDash: [6, 3] }, encoding: { y } },
        {
          data: limit,
          mark: { type: "text", align: "left", x: 4, dy: -8 },
          encoding: { y, text: { field: "text" } },
        },
        {
          mark: "line",
          encoding: { x, y, color: prompt, strokeDash: { field: "cache", type: "nominal", title: "Cache" } },
        },
        {
          mark: { type: "point", filled: true, size: 60, opacity: 1 },
          encoding: { x, y, color: prompt, shape: prompt },
        },
        {
          mark: { type: "text", text: "✗", color: color("bad"), fontSize: 18, fontWeight: "bold" },
          encoding: { x, y: { ...y, field: "survivors" } },
        },
      ],
    },
  };
}

function coldAgainstWarm(cells: readonly CellSummary[]): Chart {
  const level = Math.min(...cells.map(levelOf));
  const lightest = cells.filter((cell) => levelOf(cell) === level);
  const values = lightest.map((cell) => ({ ...labelsOf(cell), value: inSeconds(cell.ttft_p50_ms) }));
  return {
    type: "chart",
    name: "cold-warm",
    title: `Cold against warm cache, at ${levelName(cells).toLowerCase()} ${level}`,
    note: describeFailures(lightest) || undefined,
    spec: {
      data: { values },
      mark: "bar",
      encoding: {
        x: { field: "value", type: "quantitative", title: "Seconds to first token, median" },
        y: { field: "prompt", type: "nominal", title: null, axis: LABELS_BESIDE },
        yOffset: { field: "cache" },
        color: { field: "cache", type: "nominal", title: "Cache" },
      },
    },
  };
}

/** A queue shows as a staircase: each reply starts to stream where the one before it ends. */
function timeline({ cell, results }: FinishedCell): Chart {
  const values = results
    .slice(0, TIMELINE_REQUESTS)
    .flatMap(({ start_ms, ttft_ms, elapsed_ms, status }, index) => {
      const bar = (phase: string, from: number, to: number): object => ({
        request: index + 1,
        phase,
        from: inSeconds(start_ms + from),
        to: inSeconds(start_ms + to),
      });
      if (status === "error") return [bar("failed", 0, elapsed_ms)];
      const firstMs = ttft_ms ?? elapsed_ms;
      return [bar("waiting", 0, firstMs), bar("streaming", firstMs, elapsed_ms)];
    });
  const scale = {
    domain: ["waiting", "streaming", "failed"],
    range: [color("orange"), color("blue"), color("bad")],
  };
  return chart(
    "timeline",
    `Requests at ${levelName([cell]).toLowerCase()} ${levelOf(cell)} (${scenarioOf(cell)})`,
    {
      data: { values },
      height: TIMELINE_HEIGHT,
      mark: { type: "bar", minBandSize: 2 },
      encoding: {
        x: { field: "from", type: "quantitative", title: "Seconds" },
        x2: { field: "to" },
        y: {
          field: "request",
          type: "ordinal",
          title: "Request",
          axis: { ...LABELS_BESIDE, labelOverlap: true },
        },
        color: { field: "phase", type: "nominal", title: null, scale },
      },
    },
  );
}

function labelsOf({ prompt, stop, cache }: Cell): { prompt: string; cache: string } {
  return { prompt: stop ? `${prompt}, stop` : prompt, cache };
}
