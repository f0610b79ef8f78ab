/** Charts are drawn in the first colour of each pair; a style sheet swaps in the second on a dark screen. */
const PAIRS = {
  paper: ["#ffffff", "#171b21"],
  ink: ["#1b2128", "#e6eaef"],
  muted: ["#59636f", "#9ba6b3"],
  line: ["#e4e7eb", "#2c333c"],
  good: ["#17753a", "#5fcf86"],
  caution: ["#8a5c00", "#e5b549"],
  unknown: ["#7040c0", "#bda0f7"],
  bad: ["#c0262d", "#ff8a85"],
  blue: ["#2667c9", "#6aa8ff"],
  orange: ["#d9730d", "#f5a54a"],
  teal: ["#0d8f87", "#45cfc4"],
  pink: ["#c2479b", "#ee8fd0"],
  olive: ["#7a8a12", "#bccb52"],
  slate: ["#64748b", "#a9b6c9"],
  brown: ["#8c5a3c", "#cfa083"],
  sky: ["#3aa5d9", "#a5dcf7"],
} as const;

/** For a chart's marks. Any other colour stays the same on a dark screen. */
export function color(name: keyof typeof PAIRS): string {
  return PAIRS[name][0];
}

export const SERIES_COLORS = (
  ["blue", "orange", "teal", "pink", "olive", "slate", "brown", "sky"] as const
).map(color);

export const DARK_CHART_CSS = `@media screen and (prefers-color-scheme:dark){${Object.values(PAIRS)
  .map(([light, dark]) => `[fill="${light}"]{fill:${dark}}[stroke="${light}"]{stroke:${dark}}`)
  .join("")}}`;
