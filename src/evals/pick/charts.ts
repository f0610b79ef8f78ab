import { chart } from "../../report/blocks.js";
import type { Chart } from "../../report/document.js";
import { inSeconds } from "../../report/units.js";
import { MEBIBYTE } from "../../support/limits.js";
import type { PickSummary } from "./summary.js";

const MARKS = ["pick", "usable", "blocked"];

/** A blocked candidate was stopped at its hardest cases, so it has a size but no pass rate or time. */
export function pickCharts({ jobs, models }: PickSummary): Chart[] {
  const sizes = new Map(models.map(({ model, size_bytes }) => [model, size_bytes]));
  const points = jobs.flatMap(({ job, cases, pick, candidates }) =>
    candidates.flatMap(({ model, verdict, passing, mean_ms }) => {
      const bytes = sizes.get(model);
      if (!bytes || !MARKS.includes(verdict)) return [];
      return {
        job,
        model,
        mark: model === pick ? "pick" : verdict,
        gigabytes: bytes / MEBIBYTE / 1024,
        passes: passing === null ? null : passing / cases,
        seconds: inSeconds(mean_ms),
      };
    }),
  );
  if (points.length === 0) return [];
  const usable = points.filter(({ passes }) => passes !== null);
  const domain = [0, 1.05 * Math.max(...points.map(({ gigabytes }) => gigabytes))];
  const x = {
    field: "gigabytes",
    type: "quantitative",
    title: "Weights, GB",
    scale: { domain },
    axis: { tickCount: 5 },
  } as const;
  const scale = { domain: MARKS, range: ["diamond", "circle", "cross"] };
  const shape = { field: "mark", scale, legend: { title: null } };
  const color = {
    field: "job",
    scale: { domain: jobs.map(({ job }) => job) },
    legend: { title: null, direction: "vertical" as const },
  };
  const mark = { type: "point", filled: true, size: 110, opacity: 0.8 } as const;

  const verdicts = chart("verdicts", "Where each job is first cleared", {
    data: { values: points },
    mark,
    encoding: { x, y: { field: "job", sort: null, title: null }, shape, color: { ...color, legend: null } },
  });
  const against = (field: "passes" | "seconds", title: string, axis: string, format?: string): Chart => {
    const scale = field === "passes" ? { domain: [0, 1] } : {};
    const y = { field, type: "quantitative" as const, title: axis, scale, axis: { format, tickCount: 5 } };
    const encoding = { x, y, shape: { ...shape, legend: null }, color };
    return chart(field, title, { data: { values: usable }, mark, encoding });
  };
  if (usable.length === 0) return [verdicts];
  return [
    verdicts,
    against("passes", "Size against passes, where usable", "Cases passed", ".0%"),
    against("seconds", "Size against speed, where usable", "Mean seconds for a case"),
  ];
}
