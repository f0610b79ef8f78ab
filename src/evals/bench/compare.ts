import type { Method } from "../../scoring/scorer.js";
import { DEFAULT_MARGIN, decisionOf } from "../../stats/difference.js";
import { ALPHA } from "../../stats/interval.js";
import { holm, itemsToSettle } from "../../stats/paired.js";
import type { Decision } from "../../stats/sequential.js";
import type { SwapVerdict } from "../../stats/verdict.js";
import { groupBy } from "../../support/collections.js";
import { InputError } from "../../support/errors.js";
import { sha256OfJson } from "../../support/hash.js";
import { countOf } from "../../support/text.js";
import { isRate, lossDifference, type Metric, metricOf } from "../../tasks/metrics.js";
import { type ItemPair, pairUp, rateDifference } from "./difference.js";
import { type BenchRecord, type PlannedTask, resultsOf } from "./record.js";

export interface BenchComparison {
  baseline: string;
  candidate: string;
  verdict: SwapVerdict;
  margin: number;
  /** The candidate stopped once it had decided, and the intervals allow for that. */
  until_decided: boolean;
  /** One for each task of the candidate that the baseline can be paired with. */
  jobs: TaskComparison[];
  unpaired_tasks: string[];
}

export interface MetricComparison {
  baseline: Metric;
  candidate: Metric;
  delta: Metric;
  p_value: number | null;
}

export interface TaskComparison {
  job: string;
  verdict: SwapVerdict;
  difference: Decision | null;
  /** What limits the comparison. */
  reasons: string[];
  /** The baseline's method, then the candidate's. */
  scoring: Method[];
  n: number;
  items_saved: number;
  items_to_settle: number | null;
  /** The one that decides. */
  metric: string;
  metrics: Record<string, MetricComparison>;
  /** Adjusted for the number of tasks. */
  p_holm: number | null;
  subjects: (MetricComparison & { subject: string; n: number })[];
  regressed: string[];
  fixed: string[];
  /** Wrong on both sides, with another answer. */
  drifted: string[];
}

interface Pairing {
  before: PlannedTask;
  after: PlannedTask;
  metric: string;
  pairs: ItemPair[];
}

/** Pairs two benchmark records item by item. A difference inside `margin` counts as none. */
export function compareBench(
  baseline: BenchRecord,
  candidate: BenchRecord,
  margin?: number,
): BenchComparison {
  const { until_decided, tasks } = candidate.header;
  const limit = margin ?? until_decided?.margin ?? DEFAULT_MARGIN;
  const stopped = Boolean(until_decided ?? baseline.header.until_decided);
  const pairings = tasks.flatMap((task) => pairTask(baseline, candidate, task) ?? []);
  if (pairings.length === 0) {
    throw new InputError(
      `${baseline.path} and ${candidate.path} have no item and metric in common.`,
      "Run the same task on the same data. Generated answers cannot be compared with likelihoods.",
    );
  }
  const looks = stopped
    ? Math.max(...[baseline, candidate].map(({ header }) => (header.until_decided ? header.tasks.length : 1)))
    : null;
  const measured = pairings.map((pairing) => ({
    pairing,
    main: compareMetric(pairing, pairing.metric, looks),
  }));
  const adjusted = holm(measured.map(({ main }) => main.p_value ?? 1));
  const jobs = measured.map(({ pairing, main }, index): TaskComparison => {
    const p_holm = main.p_value === null ? null : (adjusted[index] ?? null);
    const obstacle = obstacleTo(pairing.metric, baseline, candidate);
    const difference = obstacle ? null : judge(pairing.metric, main.delta, p_holm, limit);
    const reasons = [...(obstacle ? [obstacle] : []), ...caveats(pairing, stopped)];
    return {
      job: pairing.after.task,
      verdict: verdictOf(difference),
      difference,
      reasons,
      p_holm,
      ...details(pairing, looks, pairings.length),
    };
  });
  const unpaired_tasks = [...new Set([...baseline.header.tasks, ...tasks].map(({ task }) => task))].filter(
    (task) => !jobs.some(({ job }) => job === task),
  );
  // Naming tasks beside --baseline narrows the comparison on purpose.
  const expected = candidate.header.invocation?.options.baseline ? [] : baseline.header.tasks;
  const isPartial = expected.some(({ task }) => unpaired_tasks.includes(task));
  const verdicts = [...jobs.map((job) => job.verdict), ...(isPartial ? ["undecided"] : [])];
  const verdict = (["keep", "undecided"] as const).find((worst) => verdicts.includes(worst)) ?? "swap";
  const names = { baseline: baseline.header.model.name, candidate: candidate.header.model.name };
  return { ...names, verdict, margin: limit, until_decided: stopped, jobs, unpaired_tasks };
}

function pairTask(baseline: BenchRecord, candidate: BenchRecord, after: PlannedTask): Pairing | undefined {
  const before = baseline.header.tasks.find(({ task }) => task === after.task);
  const metric = before && decidingMetric(before.metrics, after.metrics);
  const pairs = pairUp(resultsOf(baseline, after.task), resultsOf(candidate, after.task));
  return before && metric && pairs.length > 0 ? { before, after, metric, pairs } : undefined;
}

export function decidingMetric(
  baseline: readonly string[],
  candidate: readonly string[],
): string | undefined {
  const shared = candidate.filter((metric) => baseline.includes(metric));
  return shared.find(isRate) ?? shared[0];
}

/** `looks` is how many comparisons were watched for a chance to stop; null when the length was fixed. */
function compareMetric(
  { before, after, pairs }: Pairing,
  metric: string,
  looks: number | null,
): MetricComparison {
  const side = (task: PlannedTask, index: 0 | 1): Metric =>
    metricOf(
      metric,
      task.scoring,
      pairs.map((pair) => pair[index]),
    );
  const sides = { baseline: side(before, 0), candidate: side(after, 1) };
  if (!isRate(metric)) return { ...sides, delta: lossDifference(metric, pairs), p_value: null };
  return { ...sides, ...rateDifference(pairs, metric, looks) };
}

/** Why no verdict can be given, whatever the numbers say. */
function obstacleTo(metric: string, ...records: BenchRecord[]): string | undefined {
  if (records.some(({ finished }) => !finished)) return "A run is unfinished; continue it with --resume.";
  const contexts = [...new Set(records.map(({ header }) => header.settings.context))];
  return !isRate(metric) && contexts.length > 1
    ? `Perplexity falls as the context grows, and these runs had ${contexts.join(" and ")} tokens. Use one --context.`
    : undefined;
}

function judge(metric: string, { low, high }: Metric, p: number | null, margin: number): Decision | null {
  if (low === null || high === null) return null;
  // A perplexity is better when lower, and the margin, in points of accuracy, says nothing about it.
  if (!isRate(metric)) return decisionOf({ low: -high, high: -low }, 0);
  const shown = p === null || p < ALPHA ? decisionOf({ low, high }, margin) : null;
  return shown !== "better" && low > -margin && high < margin ? "equivalent" : shown;
}

function verdictOf(difference: Decision | null): SwapVerdict {
  if (difference === null) return "undecided";
  return difference === "worse" ? "keep" : "swap";
}

function caveats({ before, after, metric, pairs }: Pairing, stopped: boolean): string[] {
  const unknown = pairs.filter((pair) =>
    pair.some(({ status, correct }) => status === "error" || correct[metric] === null),
  );
  const unpaired = before.items + after.items - 2 * pairs.length;
  const cut = pairs.filter((pair) => pair.some(({ truncated }) => truncated));
  return [
    cut.length > 0 &&
      `${countOf(cut.length, "item")} lost the beginning to fit the context, on one side or both. Raise --context.`,
    unknown.length > 0 &&
      `${countOf(unknown.length, "item")} failed or stayed undecided; the interval allows for either outcome.`,
    !stopped &&
      unpaired > 0 &&
      `Left out: ${countOf(unpaired, "result")} for items that the other run lacks or words differently.`,
    sha256OfJson(before.style) !== sha256OfJson(after.style) &&
      "The two runs differ in their prompts or generation settings.",
  ].filter((reason) => reason !== false);
}

function details(
  pairing: Pairing,
  looks: number | null,
  comparisons: number,
): Omit<TaskComparison, "job" | "verdict" | "difference" | "reasons" | "p_holm"> {
  const { before, after, metric, pairs } = pairing;
  const thatWent = (was: boolean, is: boolean): ItemPair[] =>
    pairs.filter(([a, b]) => a.correct[metric] === was && b.correct[metric] === is);
  const ids = (some: ItemPair[]): string[] => some.map(([{ id }]) => id);
  const [regressed, fixed] = [ids(thatWent(true, false)), ids(thatWent(false, true))];
  const shared = after.metrics.filter((name) => before.metrics.includes(name));
  const metrics = Object.fromEntries(shared.map((name) => [name, compareMetric(pairing, name, looks)]));
  return {
    scoring: [before.scoring, after.scoring],
    n: pairs.length,
    items_saved: looks ? Math.min(before.items, after.items) - pairs.length : 0,
    items_to_settle:
      metrics[metric]?.delta.value === null
        ? null
        : itemsToSettle({ n: pairs.length, broken: regressed.length, fixed: fixed.length }, comparisons),
    metric,
    metrics,
    subjects: [...groupBy(pairs, ([{ subject }]) => subject)].flatMap(([subject, some]) =>
      subject === null
        ? []
        : { subject, n: some.length, ...compareMetric({ ...pairing, pairs: some }, metric, null) },
    ),
    regressed,
    fixed,
    drifted: ids(thatWent(false, false).filter(([a, b]) => a.prediction !== b.prediction)),
  };
}
