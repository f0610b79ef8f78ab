import { createHash } from "node:crypto";
import { pathToFileURL } from "node:url";
import { source as axeSource } from "axe-core";
import Papa from "papaparse";
import { expect } from "vitest";
import { project } from "./cli.js";

const SIZES = { desktop: { width: 1200, height: 800 }, phone: { width: 390, height: 800 } };

export const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
export const PIXEL_IMAGE = {
  path: "dot.png",
  media_type: "image/png",
  sha256: createHash("sha256").update(PIXEL).digest("hex"),
};

export const resize = (page, size) => page.setViewportSize(SIZES[size]);

/** Runs a command with `--export`, and gives the page's address and the CSV files beside it. */
export async function exportOf(folder, args, out = "out") {
  const outcome = await folder.run([...args, "--export", out]);
  expect(outcome.stderr).toMatch(/^Exported .*\nNext: open .*\n$/);
  const csv = (name) =>
    Papa.parse(folder.read(`${out}/${name}.csv`).trimEnd(), { header: true, dynamicTyping: true }).data;
  return { ...folder, ...outcome, csv, url: pathToFileURL(folder.path(`${out}/report.html`)).href };
}

export function exported(...records) {
  const files = Object.fromEntries(records.map((lines, index) => [`${index}.jsonl`, lines]));
  return exportOf(project(files), ["report", ...Object.keys(files)]);
}

/** At both widths: no serious fault by axe-core, nothing off the screen, and legible charts. */
export async function expectUsable(page) {
  await page.evaluate(axeSource);
  for (const size of ["phone", "desktop"]) {
    await resize(page, size);
    const { violations } = await page.evaluate(() =>
      axe.run({ resultTypes: ["violations"], preload: false }),
    );
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(
      serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      size,
    ).toEqual([]);
    expect(await page.evaluate(layoutFaults, size), size).toEqual([]);
  }
}

/** Runs in the page. */
function layoutFaults(size) {
  const shown = (root, selector) =>
    [...root.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const overflows = (each) => each.scrollWidth > each.clientWidth + 1;
  const faults = shown(document, `html, .cell, .case b${size === "phone" ? ", .table" : ""}`)
    .filter(overflows)
    .map((each) => `clipped: ${each.className || each.tagName} ${each.textContent.slice(0, 40)}`);
  for (const svg of shown(document, "figure svg")) {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text:not([opacity='0'])")]
      .filter(({ textContent }) => textContent.length > 1 || /\d/.test(textContent))
      .map((text) => ({ text: text.textContent, box: text.getBoundingClientRect() }));
    if ((12 * frame.width) / svg.viewBox.baseVal.width < 11) faults.push(`small text: ${labels[0]?.text}`);
    for (const [index, { text, box }] of labels.entries()) {
      if (box.left < frame.left - 1 || box.right > frame.right + 1) faults.push(`outside its chart: ${text}`);
      if (/\de\+\d/.test(text)) faults.push(`exponent: ${text}`);
      // A line's box is taller than its letters.
      const touched = labels
        .slice(0, index)
        .find(
          ({ box: other }) =>
            box.left < other.right &&
            other.left < box.right &&
            box.top + 3 < other.bottom &&
            other.top + 3 < box.bottom,
        );
      if (touched) faults.push(`touching: ${touched.text} and ${text}`);
    }
  }
  return faults;
}

/**
 * Reads a chart as a person would: each axis's labels, and each mark's place between them.
 * A place is a number on an axis of numbers, and else the nearest label. On the `logarithmic` side it is the logarithm.
 */
export async function readChart(page, name, { logarithmic } = {}) {
  const { axes, marks, texts } = await page
    .locator(`figure[data-name="${name}"] svg:visible`)
    .evaluate((svg) => {
      const origin = (element) => {
        const { e: x, f: y } = element.getScreenCTM();
        return { x, y };
      };
      const all = (selector, read) => [...svg.querySelectorAll(selector)].map(read);
      const corners = (element) => {
        const { left, right, top, bottom } = element.getBoundingClientRect();
        return [
          { x: left, y: top },
          { x: right, y: bottom },
        ];
      };
      return {
        texts: all("text:not([opacity='0'])", (text) => text.textContent),
        axes: all(".role-axis-label", (group) =>
          [...group.querySelectorAll("text:not([opacity='0'])")].map((text) => {
            const [from, to] = corners(text);
            return { text: text.textContent, x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
          }),
        ),
        marks: {
          points: all(".role-mark.mark-symbol > path", origin),
          bars: all(".role-mark.mark-rect > path", (bar) => corners(bar)[1]),
          rules: all(".role-mark.mark-rule > line", origin),
          lines: all(
            ".role-mark.mark-line > path",
            (line) => line.getAttribute("d")?.match(/L/g)?.length ?? 0,
          ),
        },
      };
    });
  const [across = [], down = []] = axes;
  const place = ({ x, y }) => ({
    ...placeOn(across, "x", x, logarithmic),
    ...placeOn(down, "y", y, logarithmic),
  });
  return {
    texts,
    xLabels: across.map(({ text }) => text),
    yLabels: down.map(({ text }) => text),
    points: marks.points.map(place),
    bars: marks.bars.map(place),
    rules: marks.rules.map(place),
    /** How many strokes each line has. */
    lines: marks.lines,
  };
}

function placeOn(labels, side, at, logarithmic) {
  const [first, last] = [labels[0], labels.at(-1)];
  if (!first) return {};
  const [low, high] = [first, last]
    .map(({ text }) => Number(text.replace("−", "-").replace(/[,%]/g, "")))
    .map((amount) => (side === logarithmic ? Math.log(amount) : amount));
  const [nearest] = labels.toSorted((a, b) => Math.abs(a[side] - at) - Math.abs(b[side] - at));
  const amount = low + ((high - low) * (at - first[side])) / (last[side] - first[side]);
  return { [side]: amount, [`${side}Label`]: nearest.text, [`${side}Span`]: Math.abs(high - low) };
}

/** As near as a reader can tell: within a fiftieth of the axis. */
export function expectDrawn(marks, side, amounts) {
  expect(marks).toHaveLength(amounts.length);
  for (const [index, mark] of marks.entries())
    expect(Math.abs(mark[side] - amounts[index]), `${mark[side]} for ${amounts[index]}`).toBeLessThan(
      mark[`${side}Span`] / 50,
    );
}
