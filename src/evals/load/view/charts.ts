import type { Chart } from "../../../report/document.js";
import { color } from "../../../report/html/palette.js";
import type { CellSummary } from "../cell-summary.js";
import { type Cell, levelOf, scenarioOf } from "../plan.js";
import type { FinishedCell } from "../record.js";

const TIMELINE_REQUESTS = 32;
const TIMELINE_HEIGHT = 220;

export function levelName(cells: readonly Cell[]): string {
  return cells.some(({ rate }) => rate !== null) ? "Rate" : "Concurrency";
}

export function loadCharts(cells: readonly CellSummary[], finished: readonly FinishedCell[]): Chart[] {
  const hasBothCaches = new Set(cells.map(({ cache }) => cache)).size > 1;
  const [busiest] = finished.toSorted((a, b) => levelOf(b.cell) - levelOf(a.cell));
  return [
    againstLevel(cells, "latency", "Total time", "Seconds, median", (cell) => seconds(cell.elapsed_p50_ms)),
    againstLevel(cells, "ttft", "Time to first token", "Seconds, median", (cell) =>
      seconds(cell.ttft_p50_ms),
    ),
    againstLevel(
      cells,
      "throughput",
      "Total throughput",
      "Tokens a second",
      (cell) => cell.total_tokens_per_second,
    ),
    ...(hasBothCaches ? [coldAgainstWarm(cells)] : []),
    ...(busiest ? [timeline(busiest)] : []),
  ];
}

function againstLevel(
  cells: readonly CellSummary[],
  name: string,
  title: string,
  unit: string,
  measure: (cell: CellSummary) => number | null,
): Chart {
  const values = cells.map((cell) => ({ ...labelsOf(cell), level: levelOf(cell), value: measure(cell) }));
  const ticks = [...new Set(cells.map(levelOf))];
  return {
    type: "chart",
    name,
    title: `${title} against ${levelName(cells).toLowerCase()}`,
    spec: {
      data: { values },
      encoding: {
        x: {
          field: "level",
          type: "quantitative",
          title: levelName(cells),
          axis: { values: ticks, format: "~g" },
          scale: { zero: false, nice: false, padding: 16 },
        },
        y: { field: "value", type: "quantitative", title: unit },
        color: { field: "prompt", type: "nominal", title: "Prompt", legend: { columns: 2 } },
      },
      layer: [
        { mark: "line", encoding: { strokeDash: { field: "cache", type: "nominal", title: "Cache" } } },
        {
          mark: { type: "point", filled: true, size: 60, opacity: 1 },
          encoding: { shape: { field: "prompt", type: "nominal", title: "Prompt" } },
        },
      ],
    },
  };
}

function coldAgainstWarm(cells: readonly CellSummary[]): Chart {
  const level = Math.min(...cells.map(levelOf));
  const values = cells
    .filter((cell) => levelOf(cell) === level)
    .map((cell) => ({ ...labelsOf(cell), value: seconds(cell.ttft_p50_ms) }));
  return {
    type: "chart",
    name: "cold-warm",
    title: `Cold against warm cache, at ${levelName(cells).toLowerCase()} ${level}`,
    spec: {
      data: { values },
      mark: "bar",
      encoding: {
        x: { field: "value", type: "quantitative", title: "Seconds to first token, median" },
        y: { field: "prompt", type: "nominal", title: null },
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
        from: seconds(start_ms + from),
        to: seconds(start_ms + to),
      });
      if (status === "error") return [bar("failed", 0, elapsed_ms)];
      const firstMs = ttft_ms ?? elapsed_ms;
      return [bar("waiting", 0, firstMs), bar("streaming", firstMs, elapsed_ms)];
    });
  const scale = {
    domain: ["waiting", "streaming", "failed"],
    range: [color("orange"), color("blue"), color("bad")],
  };
  return {
    type: "chart",
    name: "timeline",
    title: `Requests at ${levelName([cell]).toLowerCase()} ${levelOf(cell)} (${scenarioOf(cell)})`,
    spec: {
      data: { values },
      height: TIMELINE_HEIGHT,
      mark: { type: "bar", minBandSize: 2 },
      encoding: {
        x: { field: "from", type: "quantitative", title: "Seconds" },
        x2: { field: "to" },
        y: { field: "request", type: "ordinal", title: "Request", axis: { labelOverlap: true } },
        color: { field: "phase", type: "nominal", title: null, scale },
      },
    },
  };
}

function labelsOf({ prompt, stop, cache }: Cell): { prompt: string; cache: string } {
  return { prompt: stop ? `${prompt}, stop` : prompt, cache };
}

function seconds(ms: number | null): number | null {
  return ms === null ? null : ms / 1000;
}
