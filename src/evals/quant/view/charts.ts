import { chart } from "../../../report/blocks.js";
import type { Chart } from "../../../report/document.js";
import { intervalChart } from "../../../report/metrics.js";
import type { QuantSummary } from "../summary.js";

export function quantCharts({ models }: QuantSummary, labels: string[]): Chart[] {
  const scored = models
    .map((cost, index) => ({ ...cost, label: labels[index + 1] ?? "" }))
    .filter(({ positions }) => positions > 0);
  if (scored.length === 0) return [];
  const values = scored.map(({ label, scoring, size_mb, kl }) => ({
    label: scoring === "bounded" ? `${label} (at least)` : label,
    size_mb,
    ...kl,
  }));
  const hasSizes = values.every(({ size_mb }) => size_mb !== null);
  // Quantizations differ by factors of a hundred, but a logarithm has no place for an identical model.
  const isPositive = values.every(({ value, low }) => (low ?? value ?? 0) > 0);
  const kl = {
    type: "quantitative",
    title: "Mean KL divergence, nats",
    scale: { type: isPositive ? "log" : "linear" },
    axis: { format: ",.6~r", tickCount: 4 },
  } as const;
  const x = hasSizes
    ? ({
        field: "size_mb",
        type: "quantitative",
        title: "Size, MB",
        axis: { format: ",.6~r" },
        scale: { zero: false, padding: 40 },
      } as const)
    : ({ field: "label", type: "nominal", title: null, sort: null } as const);
  const y = { ...kl, field: "value" };
  const sameTop = scored.map(({ label, same_top }) => ({ label, ...same_top }));
  return [
    chart("divergence", hasSizes ? "Divergence against size" : "Divergence", {
      data: { values },
      encoding: { x },
      layer: [
        { mark: "rule", encoding: { y: { ...kl, field: "low" }, y2: { field: "high" } } },
        { mark: { type: "point", filled: true, size: 60, opacity: 1 }, encoding: { y } },
        { mark: { type: "text", align: "left", dx: 8 }, encoding: { y, text: { field: "label" } } },
      ],
    }),
    chart(
      "same-top",
      "The same top token as the reference",
      intervalChart(sameTop, "Share of the positions"),
    ),
  ];
}
