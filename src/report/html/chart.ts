import * as vega from "vega";
import { type Config, compile, type TopLevelSpec } from "vega-lite";
import { printableLine } from "../../support/printable.js";
import type { Chart } from "../document.js";
import { color, DARK_CHART_CSS, SERIES_COLORS } from "./palette.js";

const LABELS = {
  labelColor: color("muted"),
  labelFontSize: 12,
  titleColor: color("muted"),
  titleFontSize: 12,
  titleFontWeight: 500,
} as const;

/** Sized so that a chart is still legible when it is shrunk to a phone's width. */
const THEME: Config = {
  // One label for the whole picture serves a screen reader better than one for each of a thousand points.
  aria: false,
  background: color("paper"),
  font: "system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif",
  padding: 8,
  view: { stroke: null, continuousWidth: 340, continuousHeight: 210, step: 24 },
  axis: {
    ...LABELS,
    domainColor: color("line"),
    gridColor: color("line"),
    tickColor: color("line"),
    titlePadding: 8,
    labelLimit: 190,
  },
  axisX: { labelAngle: 0 },
  legend: { ...LABELS, orient: "bottom", labelLimit: 300 },
  header: { ...LABELS, labelColor: color("ink") },
  title: { color: color("ink"), subtitleColor: color("muted"), anchor: "start", fontSize: 14, offset: 12 },
  range: { category: SERIES_COLORS },
  mark: { color: color("blue") },
  rule: { color: color("muted") },
  text: { color: color("ink"), fontSize: 12 },
  errorbar: { rule: { color: color("ink") }, ticks: false },
};

// Without a canvas, Vega takes each character as 0.8 em, and so cuts labels that fit and leaves wide margins.
(vega as unknown as { textMetrics: { width: typeof textWidth } }).textMetrics.width = textWidth;

/** Alphabets need about 0.6 em in system fonts, and ideographs a whole one. A label is cut at its `limit`. */
function textWidth({ fontSize = 11, limit }: { fontSize?: number; limit?: number }, text: unknown): number {
  const ems = [...String(text ?? "")].reduce((sum, character) => sum + (character < "\u2e80" ? 0.6 : 1), 0);
  return Math.min(ems * fontSize, limit || Number.POSITIVE_INFINITY);
}

/** An SVG file that stands alone: it has its title, and follows the reader's light or dark setting. */
export async function renderChart({ title, spec }: Chart): Promise<string> {
  const svg = await drawChart({ ...spec, title });
  return `${svg.replace(/<\/svg>$/, `<style>${DARK_CHART_CSS}</style></svg>`)}\n`;
}

/** The picture alone, for a page that supplies the caption and the style sheet. */
export async function drawChart(spec: TopLevelSpec): Promise<string> {
  const view = new vega.View(vega.parse(compile(withPrintableText(spec), { config: THEME }).spec), {
    renderer: "none",
  });
  try {
    return await view.toSVG();
  } finally {
    view.finalize();
  }
}

/** Vega escapes markup but passes control characters through, and XML forbids them. */
function withPrintableText(spec: TopLevelSpec): TopLevelSpec {
  return JSON.parse(JSON.stringify(spec), (_key, value: unknown) =>
    typeof value === "string" ? printableLine(value) : value,
  );
}
