import type { Config, TopLevelSpec } from "vega-lite";
import { forXml, printableLine } from "../../support/printable.js";
import type { Chart } from "../document.js";
import { shortNames } from "../names.js";
import { color, DARK_CHART_CSS, SERIES_COLORS } from "./palette.js";
import { vega, vegaLite } from "./vega.js";

const LABELS = {
  labelColor: color("muted"),
  labelFontSize: 12,
  titleColor: color("muted"),
  titleFontSize: 12,
  titleFontWeight: 500,
} as const;

/** Vega-Lite hands this on to Vega, but has no type for it. */
const STACKED_LEGENDS: object = { layout: { bottom: { direction: "vertical", margin: 8 } } };

/** Vega cuts no label, since it would cut off the end that tells two names apart. */
const THEME: Config = {
  // One label for the whole picture serves a screen reader better than one for each of a thousand points.
  aria: false,
  background: color("paper"),
  font: "system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif",
  padding: 8,
  axis: {
    ...LABELS,
    domainColor: color("line"),
    gridColor: color("line"),
    tickColor: color("line"),
    titlePadding: 8,
    labelLimit: 0,
    labelFlush: false,
    labelSeparation: 6,
  },
  axisX: { labelAngle: 0 },
  axisXQuantitative: { tickCount: 4 },
  legend: {
    ...LABELS,
    orient: "bottom",
    labelLimit: 0,
    ...STACKED_LEGENDS,
  },
  header: { ...LABELS, labelColor: color("ink") },
  title: { color: color("ink"), subtitleColor: color("muted"), anchor: "start", fontSize: 14, offset: 12 },
  range: { category: SERIES_COLORS },
  mark: { color: color("blue") },
  rule: { color: color("muted") },
  text: { color: color("ink"), fontSize: 12 },
  errorbar: { rule: { color: color("ink") }, ticks: false },
};

/** A chart is drawn for each width, and never shrunk until its text is too small. On a phone, a row's name stands above it. */
const LAYOUTS = {
  roomy: {
    width: 520,
    nameLength: 34,
    step: 22,
    axisYDiscrete: { grid: true, ticks: false, labelPadding: 8 },
  },
  narrow: {
    width: 330,
    nameLength: 38,
    step: 36,
    axisYDiscrete: {
      grid: true,
      ticks: false,
      domain: false,
      labelAlign: "left",
      labelBaseline: "bottom",
      labelOffset: -8,
      labelPadding: -4,
    },
  },
} as const;

/** Vega gives each group of marks a role, even when told to give it no name. */
const UNNAMED_ROLE = /(<g class="[^"]*") role="graphics-\w+" aria-roledescription="[^"]*"/g;

export interface Drawing {
  svg: string;
  /** By each text of the chart's data, what stands for it in the picture. */
  names: Map<string, string>;
}

// Without a canvas, Vega takes each character as 0.8 em, and so leaves wide margins.
(vega as unknown as { textMetrics: { width: typeof textWidth } }).textMetrics.width = textWidth;

/** Alphabets need about 0.6 em in system fonts, and ideographs a whole one. A label is cut at its `limit`. */
function textWidth({ fontSize = 11, limit }: { fontSize?: number; limit?: number }, text: unknown): number {
  const ems = [...String(text ?? "")].reduce((sum, character) => sum + (character < "\u2e80" ? 0.6 : 1), 0);
  return Math.min(ems * fontSize, limit || Number.POSITIVE_INFINITY);
}

/** An SVG file that stands alone: it has its title, and follows the reader's light or dark setting. */
export async function renderChart({ title, note, spec }: Chart): Promise<string> {
  const room = LAYOUTS.roomy.width - 16;
  const lines = (text: string, fontSize: number): string[] =>
    text.match(new RegExp(`\\S.{0,${Math.floor(room / (0.6 * fontSize)) - 1}}(?=\\s|$)|\\S+`, "g")) ?? [];
  const heading = { text: lines(title, 14), subtitle: note === undefined ? undefined : lines(note, 12) };
  const { svg } = await drawChart({ ...spec, title: heading }, "roomy");
  return `${svg.replace(/<\/svg>$/, `<style>${DARK_CHART_CSS}</style></svg>`)}\n`;
}

/** The picture alone, for a page that supplies the caption and the style sheet. */
export async function drawChart(spec: TopLevelSpec, layout: keyof typeof LAYOUTS): Promise<Drawing> {
  const { width, nameLength, step, axisYDiscrete } = LAYOUTS[layout];
  const config: Config = { ...THEME, axisYDiscrete, view: { stroke: null, continuousHeight: 210, step } };
  const names = shortNames(namesIn(spec), nameLength);
  // Vega escapes markup but passes control characters through, and XML forbids them.
  const fitted = JSON.parse(JSON.stringify({ ...spec, width }), (_key, value: unknown) =>
    typeof value === "string" ? forXml(printableLine(names.get(value) ?? value)) : value,
  );
  // Set on Vega-Lite's own spec, this would print a warning for each chart with rows.
  const autosize = { type: "fit-x", contains: "padding" } as const;
  const view = new vega.View(vega.parse({ ...vegaLite.compile(fitted, { config }).spec, autosize }), {
    renderer: "none",
  });
  try {
    return { svg: (await view.toSVG()).replace(UNNAMED_ROLE, "$1"), names };
  } finally {
    view.finalize();
  }
}

function namesIn({ data }: TopLevelSpec): string[] {
  const rows = data && "values" in data && Array.isArray(data.values) ? data.values : [];
  return rows.flatMap(Object.values).filter((value) => typeof value === "string");
}
