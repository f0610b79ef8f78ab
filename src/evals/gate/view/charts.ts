import { chart } from "../../../report/blocks.js";
import type { Chart } from "../../../report/document.js";
import { color } from "../../../report/html/palette.js";
import { shortNames } from "../../../report/names.js";
import { memory, speed } from "../../../report/units.js";
import { outcomesOf } from "../../../runner/outcome.js";
import { repliesByTurn } from "../../../runner/result.js";
import { highest, median } from "../../../stats/percentile.js";
import { groupBy } from "../../../support/collections.js";
import { parseSize } from "../../../support/quantities.js";
import { countOf } from "../../../support/text.js";
import type { GateRecord } from "../record.js";
import { type LabelledRun, labelled } from "./labels.js";

/** A chart of more cases than this is hard to read, and the grid has the rest. */
const CASES_DRAWN = 30;
const NAME_BESIDE_A_FIGURE = 26;
const LIMIT_MARK = { type: "tick", color: color("ink"), thickness: 2, opacity: 1 } as const;

interface CaseTime {
  id: string;
  model: string;
  seconds: number;
  limit: number | null;
}

interface Bar {
  model: string;
  amount: number | null;
  text: string;
  ceilings: number[];
}

/** A chart is left out when no record measured what it shows. */
export function gateCharts(records: readonly GateRecord[]): Chart[] {
  const runs = labelled(records);
  return [...latencyChart(runs), ...speedChart(runs), ...memoryChart(runs)];
}

function latencyChart(runs: LabelledRun[]): Chart[] {
  const timings = runs.flatMap(timingsOf).sort(byUrgency);
  const cases = [...groupBy(timings, ({ id }) => id).values()];
  if (cases.length === 0) return [];
  const values = cases.slice(0, CASES_DRAWN).flat();
  const hasLimits = values.some(({ limit }) => limit !== null);
  const subject = hasLimits ? "Latency against each case's limit" : "Latency";
  const chosen = `the ${CASES_DRAWN} ${hasLimits ? "tightest" : "slowest"} of ${countOf(cases.length, "case")}`;
  const time = runs.some(({ header }) => header.repeat > 1) ? "Seconds, slowest attempt" : "Seconds";
  const title = hasLimits ? `${time} (│ is the limit)` : time;
  const model = {
    field: "model",
    scale: { domain: runs.map((run) => run.label) },
    legend: runs.length > 1 ? { title: null, direction: "vertical" as const } : null,
  };
  const spec: Chart["spec"] = {
    data: { values },
    encoding: { y: { field: "id", sort: null, title: null } },
    layer: [
      { mark: { ...LIMIT_MARK, size: 14 }, encoding: { x: { field: "limit", type: "quantitative" } } },
      {
        mark: { type: "point", filled: true, size: 60, opacity: 0.85 },
        encoding: {
          x: { field: "seconds", type: "quantitative", title },
          color: model,
          shape: model,
        },
      },
    ],
  };
  const heading = cases.length > CASES_DRAWN ? `${subject}: ${chosen}` : subject;
  return [{ ...chart("latency", heading, spec), rowsAreCases: true }];
}

/** A case's slowest attempt, and of a conversation its slowest turn, since one over the limit fails it. */
function timingsOf({ label: model, results }: LabelledRun): CaseTime[] {
  return outcomesOf(results).flatMap(({ id, attempts, case: { limit_ms } }) => {
    const slowest = highest(attempts.flatMap(repliesByTurn).map(({ elapsed_ms }) => elapsed_ms));
    if (slowest === null) return [];
    return [{ id, model, seconds: slowest / 1000, limit: limit_ms === undefined ? null : limit_ms / 1000 }];
  });
}

/** By the share of the limit that was used, and then by time. */
function byUrgency(a: CaseTime, b: CaseTime): number {
  const share = ({ seconds, limit }: CaseTime): number => (limit === null ? 0 : seconds / limit);
  return share(b) - share(a) || b.seconds - a.seconds;
}

function speedChart(runs: LabelledRun[]): Chart[] {
  const bars = runs.map(({ label: model, results }) => {
    const amount = median(results.map(({ tokens_per_second }) => tokens_per_second));
    return { model, amount, text: speed(amount), ceilings: [] };
  });
  return barChart("speed", "Speed", "Median tokens a second", bars);
}

function memoryChart(runs: LabelledRun[]): Chart[] {
  const bars = runs.map(({ label: model, results }) => {
    const peak = highest(results.map(({ peak_memory_mb }) => peak_memory_mb));
    // Each job can have a ceiling of its own.
    const ceilings = new Set(results.flatMap((result) => parseSize(result.case.max_memory ?? "") ?? []));
    return {
      model,
      amount: peak === null ? null : peak / 1024,
      text: memory(peak),
      ceilings: [...ceilings].map((megabytes) => megabytes / 1024),
    };
  });
  return bars.some(({ ceilings }) => ceilings.length > 0)
    ? barChart("memory", "Memory against the ceiling", "Peak resident GB (│ is the ceiling)", bars)
    : barChart("memory", "Memory", "Peak resident GB (no ceiling was set)", bars);
}

/** Each bar has its name above it, where a long one takes no width from the picture. */
function barChart(name: string, title: string, axis: string, bars: Bar[]): Chart[] {
  if (bars.every(({ amount }) => amount === null)) return [];
  const models = bars.map(({ model }) => model);
  const names = shortNames(models, NAME_BESIDE_A_FIGURE);
  const spec: Chart["spec"] = {
    data: { values: bars.map((bar) => ({ ...bar, name: names.get(bar.model) })) },
    height: { step: 44 },
    encoding: { y: { field: "model", scale: { domain: models }, axis: null } },
    layer: [
      {
        mark: { type: "bar", size: 14, yOffset: 8, cornerRadiusEnd: 2 },
        encoding: {
          x: { field: "amount", type: "quantitative", title: axis, axis: { grid: false } },
          color: { field: "model", scale: { domain: models }, legend: null },
        },
      },
      {
        transform: [{ calculate: "datum.name + ': ' + datum.text", as: "label" }],
        mark: { type: "text", align: "left", x: 0, dy: -10 },
        encoding: { text: { field: "label" } },
      },
      {
        transform: [{ flatten: ["ceilings"] }],
        mark: { ...LIMIT_MARK, size: 22, yOffset: 8 },
        encoding: { x: { field: "ceilings", type: "quantitative" } },
      },
    ],
  };
  return [chart(name, title, spec)];
}
