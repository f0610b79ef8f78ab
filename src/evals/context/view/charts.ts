import { chart } from "../../../report/blocks.js";
import type { Chart } from "../../../report/document.js";
import { color } from "../../../report/html/palette.js";
import { inSeconds } from "../../../report/units.js";
import type { Trial } from "../record.js";
import type { JobLimit } from "../summary.js";

const LENGTH = {
  field: "tokens",
  type: "quantitative",
  title: "Prompt, tokens",
  scale: { type: "log", base: 2 },
  axis: { format: ",d", labelOverlap: true },
} as const;

/** One word for how a trial ended. */
export function resultOf({ cause, verdict }: Pick<Trial, "cause" | "verdict">): string {
  return cause ?? (verdict === "usable" ? "cleared" : "undecided");
}

export function contextCharts(jobs: readonly JobLimit[]): Chart[] {
  const points = jobs.flatMap(({ job, trials }) =>
    trials
      .filter(({ decisive }) => decisive)
      .map((trial) => ({
        job,
        tokens: trial.room === null ? (trial.longest_tokens ?? trial.target) : trial.window,
        result: resultOf(trial),
        seconds: inSeconds(trial.median_ttft_ms),
        megabytes: trial.peak_memory_mb,
      }))
      .filter(({ tokens }) => tokens),
  );
  if (points.length === 0) return [];
  const tones = {
    cleared: "good",
    answers: "bad",
    time: "orange",
    memory: "pink",
    window: "slate",
    undecided: "unknown",
  } as const;
  const seen = Object.entries(tones).filter(([name]) => points.some(({ result }) => result === name));
  const result = { field: "result", type: "nominal", title: null, legend: { columns: 3 } } as const;
  const domain = seen.map(([name]) => name);

  const againstLength = (
    name: string,
    title: string,
    field: "seconds" | "megabytes",
    unit: string,
  ): Chart[] => {
    const values = points.filter((point) => point[field] !== null);
    const encoding = {
      x: LENGTH,
      y: { field, type: "quantitative", title: unit },
      color: { field: "job", type: "nominal", title: null, legend: { columns: 2 } },
    } as const;
    const mark = { type: "line", point: true } as const;
    return values.length > 0 ? [chart(name, title, { data: { values }, mark, encoding })] : [];
  };

  return [
    chart("limits", "Each job at each length", {
      data: { values: points },
      mark: { type: "point", filled: true, size: 90, opacity: 1 },
      encoding: {
        x: LENGTH,
        y: { field: "job", type: "nominal", title: null, sort: null },
        color: { ...result, scale: { domain, range: seen.map(([, tone]) => color(tone)) } },
        shape: { ...result, scale: { domain } },
      },
    }),
    ...againstLength("first-token", "Time to first token against length", "seconds", "Seconds, median"),
    ...againstLength("memory", "Memory against length", "megabytes", "Peak, MB"),
  ];
}
