import type { TopLevelSpec } from "vega-lite";
import { isRate, type Metric } from "../tasks/metrics.js";
import { percent, UNMEASURED } from "./units.js";

type Format = (amount: number) => string;

function formatOf(name: string): Format {
  return isRate(name) ? percent : (amount) => amount.toFixed(Math.abs(amount) < 100 ? 3 : 1);
}

export function valueText(name: string, metric: Metric | undefined, format = formatOf(name)): string {
  if (typeof metric?.value === "number") return format(metric.value);
  const { min, max } = metric ?? {};
  const saysNothing = min === undefined || max === undefined || (min <= 0 && max === 1);
  return saysNothing ? UNMEASURED : `${format(min)} to ${format(max)}`;
}

export function intervalText(name: string, metric: Metric | undefined, format = formatOf(name)): string {
  const { low = null, high = null } = metric ?? {};
  return low === null || high === null ? UNMEASURED : `${format(low)} to ${format(high)}`;
}

/** To two digits, upwards, so that it never falls below the items already asked. */
export function roughly(count: number): number {
  const step = 10 ** Math.max(0, String(count).length - 2);
  return Math.ceil(count / step) * step;
}

export function pText(p: number): string {
  return p < 0.001 ? "< 0.001" : p.toFixed(3);
}

/** How a chart's axis writes each kind of figure. A difference between two rates is in points. */
const AXIS_LABELS = {
  percent: "format(datum.value, '~%')",
  points: "datum.value == 0 ? '0' : format(datum.value * 100, '+~r')",
  plain: "format(datum.value, '~r')",
};

/** One row for each label, highest first: a dot for the rate, a bar where it is a range, and the interval. */
export function intervalChart(
  points: (Partial<Metric> & { label: string })[],
  axisTitle: string,
  unit: keyof typeof AXIS_LABELS = "percent",
): TopLevelSpec {
  const middle = ({ low, high }: Partial<Metric>): number => (low ?? 0) + (high ?? 0);
  const x = { type: "quantitative", title: axisTitle, axis: { labelExpr: AXIS_LABELS[unit] } } as const;
  const y = { field: "label", type: "nominal", sort: null, title: null } as const;
  return {
    data: { values: points.toSorted((a, b) => middle(b) - middle(a)) },
    layer: [
      {
        data: { values: [{ zero: 0 }] },
        mark: { type: "rule", strokeDash: [3, 3] },
        encoding: { x: { ...x, field: "zero" } },
      },
      { mark: "rule", encoding: { y, x: { ...x, field: "low" }, x2: { field: "high" } } },
      { mark: { type: "bar", height: 6 }, encoding: { y, x: { ...x, field: "min" }, x2: { field: "max" } } },
      {
        mark: { type: "point", filled: true, size: 60, opacity: 1 },
        encoding: { y, x: { ...x, field: "value" } },
      },
    ],
  };
}
