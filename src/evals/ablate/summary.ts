import { bootstrap, mean } from "../../stats/bootstrap.js";
import {
  decisionOf,
  fixedDifference,
  inDrawingOrder,
  type Outcomes,
  type Range,
  type RateDifference,
  sequentialDifference,
  spanning,
} from "../../stats/difference.js";
import { ALPHA, type Estimate } from "../../stats/interval.js";
import { holm, itemsToSettle } from "../../stats/paired.js";
import { wilson } from "../../stats/rate.js";
import type { Decision } from "../../stats/sequential.js";
import { groupBy } from "../../support/collections.js";
import { type Cost, costOf } from "./cost.js";
import {
  type AblateHeader,
  type AblateRecord,
  type AblateResult,
  BASELINE,
  isRight,
  resultId,
} from "./record.js";

export interface AblateSummary extends Pick<AblateHeader, "interval" | "until_decided"> {
  model: string;
  /** Null for the user's own cases. */
  task: string | null;
  finished: boolean;
  /** How many were selected. */
  items: number;
  /** Of the variants shown to be better, the one that gains most. */
  winner: string | null;
  /** The baseline is first. */
  variants: VariantSummary[];
}

export interface VariantSummary extends Comparison {
  name: string;
  n: number;
  /** Null when nothing has been answered. */
  acc: Range | null;
  /** Adjusted for the number of variants. It decides the verdict. */
  p_holm: number | null;
  /** Null for the baseline, and until the run is finished. */
  verdict: Decision | "not_distinguishable" | null;
  items_to_settle: number | null;
  /** Left unasked by stopping early. */
  items_saved: number;
  errors: number;
  undecided: number;
  truncated: number;
  cost: Cost;
  /** Exploratory: not adjusted for their number, nor for stopping early. */
  subjects: (Comparison & { subject: string; n: number; acc: Range | null })[];
}

interface Comparison {
  /** Null until the baseline has answered the same items. */
  delta: Range | null;
  p_value: number | null;
  fixed: number;
  broken: number;
}

export type VariantPair = readonly [baseline: AblateResult, variant: AblateResult];

/** The baseline's comparison with itself. */
const SAME: Comparison = { delta: { value: 0, low: 0, high: 0 }, p_value: null, fixed: 0, broken: 0 };

export function summarizeAblation(record: AblateRecord): AblateSummary {
  const { header, finished } = record;
  const { design, interval, until_decided } = header;
  const measured = design.variants.map(({ name }) => measureVariant(name, record));
  const adjusted = holm(measured.slice(1).map(({ p_value }) => p_value ?? 1));
  const variants = measured.map((variant, index): VariantSummary => {
    const { n, fixed, broken, delta, p_value } = variant;
    const p_holm = p_value === null ? null : (adjusted[index - 1] ?? null);
    const verdict =
      finished && index > 0 && delta ? (decide(delta, p_holm, header) ?? "not_distinguishable") : null;
    const isOpen = verdict === "not_distinguishable" && delta?.value !== null;
    const items_to_settle = isOpen ? itemsToSettle({ n, fixed, broken }) : null;
    return { ...variant, p_holm, verdict, items_to_settle };
  });
  return {
    model: header.model.name,
    task: design.on === "task" ? design.task : null,
    finished,
    items: design.items,
    interval,
    until_decided,
    winner: leaderOf(variants.filter(({ verdict }) => verdict === "better"))?.name ?? null,
    variants,
  };
}

/** The variant that gains most over the baseline, if any gains; of equals, the first. */
export function leaderOf(variants: readonly VariantSummary[]): VariantSummary | undefined {
  const gain = ({ delta }: VariantSummary): number => delta?.value ?? delta?.min ?? 0;
  return variants.filter((variant) => gain(variant) > 0).sort((a, b) => gain(b) - gain(a))[0];
}

/** In the order of their ids, whichever order they were answered in. */
function answersOf({ results }: AblateRecord, variant: string): AblateResult[] {
  const { compare } = new Intl.Collator("en", { numeric: true });
  return results.filter((result) => result.variant === variant).sort((a, b) => compare(a.item, b.item));
}

export function pairsOf(record: AblateRecord, variant: string): VariantPair[] {
  const before = new Map(record.results.map((answer) => [answer.id, answer]));
  return answersOf(record, variant).flatMap((answer): VariantPair[] => {
    const match = before.get(resultId(BASELINE, answer.item));
    return match ? [[match, answer]] : [];
  });
}

export function flipsOf(pairs: readonly VariantPair[]): Record<"fixed" | "broken", VariantPair[]> {
  const turned = (right: boolean): VariantPair[] =>
    pairs.filter(([before, after]) => isRight(before) === !right && isRight(after) === right);
  return { fixed: turned(true), broken: turned(false) };
}

function measureVariant(
  name: string,
  record: AblateRecord,
): Omit<VariantSummary, "p_holm" | "verdict" | "items_to_settle"> {
  const { design, interval, until_decided } = record.header;
  const [answers, pairs] = [answersOf(record, name), pairsOf(record, name)];
  const watched = until_decided ? design.variants.length - 1 : undefined;
  const pairsBySubject = groupBy(pairs, ([{ subject }]) => subject);
  const compared = (some: readonly VariantPair[] = [], looks?: number): Comparison =>
    name === BASELINE ? SAME : compare(some, looks);
  return {
    name,
    n: answers.length,
    acc: accuracy(answers, interval),
    ...compared(pairs, watched),
    items_saved: record.finished ? design.items - answers.length : 0,
    errors: answers.filter(({ status }) => status === "error").length,
    undecided: answers.filter(({ status }) => status === "undecided").length,
    truncated: answers.filter(({ truncated }) => truncated).length,
    cost: costOf(answers),
    subjects: [...groupBy(answers, ({ subject }) => subject)].flatMap(([subject, some]) => {
      const acc = accuracy(some, interval);
      return subject === null
        ? []
        : { subject, n: some.length, acc, ...compared(pairsBySubject.get(subject)) };
    }),
  };
}

function accuracy(answers: readonly AblateResult[], interval: AblateHeader["interval"]): Range | null {
  if (answers.length === 0) return null;
  function estimate(unknown: boolean): Estimate {
    const scores = answers.map((answer) => Number(isRight(answer) ?? unknown));
    return interval === "wilson"
      ? wilson(scores.filter(Boolean).length, scores.length)
      : bootstrap(scores, mean);
  }
  return spanning(estimate(false), estimate(true));
}

/** `watched` is how many variants were watched for a chance to stop, if any were. */
function compare(pairs: readonly VariantPair[], watched: number | undefined): Comparison {
  if (pairs.length === 0) return { ...SAME, delta: null };
  const outcomes = (ordered: readonly VariantPair[]): Outcomes[] =>
    ordered.map(([before, after]) => [isRight(before), isRight(after)]);
  const difference: RateDifference = watched
    ? sequentialDifference(outcomes(inDrawingOrder(pairs, ([{ item }]) => item)), watched)
    : fixedDifference(outcomes(pairs));
  const { fixed, broken } = flipsOf(pairs);
  return { ...difference, fixed: fixed.length, broken: broken.length };
}

function decide(delta: Range, p_holm: number | null, { until_decided }: AblateHeader): Decision | null {
  if (until_decided) return decisionOf(delta, until_decided.margin);
  return p_holm !== null && p_holm < ALPHA ? decisionOf(delta, 0) : null;
}
