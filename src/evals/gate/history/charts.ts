import type { Chart } from "../../../report/document.js";
import { modelLabel } from "../../../report/identity.js";
import { inSeconds } from "../../../report/units.js";
import type { HistoryJob, HistoryRun, Lines } from "./model.js";

const DAY_MS = 86_400_000;
/** Above this many runs the points of a line would merge, so only points without a line are drawn. */
const MOST_POINTS = 120;

interface Figure {
  name: string;
  title: string;
  axis: string;
  format?: string;
  line: keyof Lines;
  /** Where its line breaks. */
  note: string;
  of: (job: HistoryJob) => number | null;
}

const MEASURED_ALIKE = "A line breaks where the prompts, the machine or the way of timing changed.";

const FIGURES: Figure[] = [
  {
    name: "passes",
    title: "cases passed",
    axis: "Passed",
    format: "%",
    line: "passes",
    note: "A line breaks where the cases or the number of attempts changed.",
    of: ({ passing, cases }) => passing / cases,
  },
  {
    name: "latency",
    title: "time for a case",
    axis: "Seconds, median",
    line: "measures",
    note: MEASURED_ALIKE,
    of: ({ median_elapsed_ms }) => inSeconds(median_elapsed_ms),
  },
  {
    name: "memory",
    title: "peak memory",
    axis: "GB",
    line: "measures",
    note: MEASURED_ALIKE,
    of: ({ peak_memory_mb: megabytes }) => (megabytes === null ? null : megabytes / 1024),
  },
];

/** A job's figures over time, from the runs that answered all of it. `place` makes the names of its files. */
export function jobCharts(runs: readonly HistoryRun[], job: string, place: number): Chart[] {
  const models = [...new Set(runs.map(modelLabel))];
  return FIGURES.flatMap(({ name, title, axis, format, line, note, of }): Chart[] => {
    const points = runs.flatMap((run) => {
      const figures = run.jobs.find((each) => each.job === job);
      if (!figures || figures.lines[line] === null || of(figures) === null) return [];
      return {
        model: modelLabel(run),
        time: Date.parse(run.started_at),
        value: of(figures),
        line: figures.lines[line],
      };
    });
    const [first, last] = [points[0], points.at(-1)];
    if (!first || !last) return [];
    const model = {
      field: "model",
      title: null,
      scale: { domain: models },
      legend: { direction: "vertical" as const, values: [...new Set(points.map((point) => point.model))] },
    };
    const spec: Chart["spec"] = {
      data: { values: points },
      height: 150,
      encoding: {
        x: timeAxis(first.time, last.time),
        y: {
          field: "value",
          type: "quantitative",
          title: axis,
          scale: format ? { domain: [0, 1] } : {},
          axis: { format, tickCount: 4 },
        },
        color: model,
      },
      layer: [
        { mark: "line", encoding: { detail: { field: "line" } } },
        {
          transform: [
            { joinaggregate: [{ op: "count", as: "joined" }], groupby: ["model", "line"] },
            { filter: points.length > MOST_POINTS ? "datum.joined == 1" : "true" },
          ],
          mark: { type: "point", filled: true, size: 45, opacity: 1 },
          encoding: { shape: model },
        },
      ],
    };
    return [{ type: "chart", name: `job-${place}-${name}`, title: `${job}: ${title}`, note, spec }];
  });
}

/** Shows the time of day where dates alone would repeat, and leaves a margin around the first and last run. */
function timeAxis(from: number, to: number): object {
  const margin = Math.max((to - from) / 25, 120_000);
  const days = (to - from) / DAY_MS;
  const format = days < 4 ? "%b %-d|%H:%M" : "%b %-d|%Y";
  return {
    field: "time",
    type: "temporal",
    title: "UTC",
    scale: { type: "utc", domain: [from - margin, to + margin] },
    axis: { tickCount: 4, labelOverlap: true, labelExpr: `split(utcFormat(datum.value, '${format}'), '|')` },
  };
}
