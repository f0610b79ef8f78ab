import { cautions, conclusion, entryList, paragraphs, section, table } from "../../report/blocks.js";
import type { Block, Cell, Entry, Report } from "../../report/document.js";
import { recordFacts } from "../../report/identity.js";
import { memory, NONE, percent, speed, UNMEASURED } from "../../report/units.js";
import { groupBy } from "../../support/collections.js";
import { countOf } from "../../support/text.js";
import type { QuantRecord } from "./record.js";
import {
  answersIn,
  type Generating,
  type Measure,
  type ModelCost,
  type QuantSummary,
  runOf,
  summarizeQuant,
} from "./summary.js";
import { quantCharts } from "./view/charts.js";
import { quantSheets, quantTests } from "./view/exports.js";

/** With fewer passages, a bootstrap's interval is clearly too narrow. */
const FEWEST_PASSAGES = 10;
const CHANGES_IN_TEXT = 10;
const LEGEND =
  "Divergence (KL, in nats) is how far a model's odds for the next token are from the reference's: 0 is identical. Same top is how often both favour the same token.";

export function quantReport(record: QuantRecord): Report {
  const summary = summarizeQuant(record);
  const labels = labelsOf(summary);
  return {
    title: `swapgate quant: ${summary.reference.model}`,
    json: summary,
    blocks: [
      verdictOf(summary, labels),
      ...tables(summary, labels),
      ...paragraphs([LEGEND]),
      ...caveats(summary, record),
      ...quantCharts(summary, labels),
      ...changes(summary, record, labels),
      ...recordFacts(record, ["Scored", scoredText(summary, record)]),
    ],
    sheets: quantSheets(summary, record),
    tests: quantTests(summary, record),
  };
}

function nats(kl: number): string {
  return Math.abs(kl) < 5e-5 ? "0" : kl.toFixed(kl < 0.1 ? 4 : 3);
}

function verdictOf({ reference, models, finished }: QuantSummary, labels: string[]): Block {
  const sentence = (cost: ModelCost, index: number): string => {
    const { kl, same_top, regressed, fixed, size_mb } = cost;
    const parts = [
      size_mb !== null && reference.size_mb && `${percent(size_mb / reference.size_mb, 0)} of the size`,
      kl.value === null
        ? "not scored yet"
        : `divergence ${cost.scoring === "bounded" ? "at least " : ""}${nats(kl.value)}`,
      same_top.value !== null && `the same top token at ${percent(same_top.value)} of the positions`,
      regressed && fixed && `${countOf(regressed.length, "case")} regressed and ${fixed.length} fixed`,
    ];
    return `${labels[index + 1]}: ${parts.filter(Boolean).join(", ")}.`;
  };
  const losing = models.filter(({ regressed }) => regressed?.length).length;
  const isJudged = finished && [reference, ...models].every(({ errors }) => errors?.length === 0);
  const reasons = [...models.map(sentence), !finished && "This run is unfinished."];
  const against = `against ${labels[0]}`;
  if (losing > 0) {
    const text = `${losing} of ${countOf(models.length, "model")} ${losing === 1 ? "loses" : "lose"} cases ${against}.`;
    return conclusion("caution", text, reasons);
  }
  if (isJudged) return conclusion("good", `No case is lost ${against}.`, reasons);
  return conclusion("unknown", `Divergence ${against}, with no verdict on cases.`, reasons);
}

function tables({ reference, models, cases }: QuantSummary, labels: string[]): Block[] {
  const shown = (amount: number | null, show: (amount: number) => string): string =>
    amount === null ? UNMEASURED : show(amount);
  const interval = ({ low, high }: Measure, show: (amount: number) => string): string =>
    low === null || high === null ? NONE : `${show(low)} to ${show(high)}`;
  const divergence = models.map((cost, index) => {
    const kl = (amount: number): string => (cost.scoring === "bounded" ? "≥ " : "") + nats(amount);
    return [
      labels[index + 1] ?? "",
      shown(cost.kl.value, kl),
      interval(cost.kl, nats),
      shown(cost.kl_p99, kl),
      shown(cost.same_top.value, percent),
      interval(cost.same_top, percent),
    ];
  });
  const count = (ids: string[] | null | undefined, tone: "bad" | "good"): Cell =>
    ids?.length ? { tone, text: String(ids.length) } : ids ? "0" : NONE;
  const generating = [reference, ...models].map((each: Generating & Partial<ModelCost>, index) => [
    labels[index] ?? "",
    memory(each.size_mb),
    memory(each.peak_memory_mb),
    speed(each.tokens_per_second),
    ...(cases === null
      ? []
      : [
          shown(each.passed, (passed) => `${passed}/${cases}`),
          count(each.regressed, "bad"),
          count(each.fixed, "good"),
        ]),
  ]);
  return [
    table(["Model"], ["Divergence", "95% interval", "Worst 1% from", "Same top", "95% interval"], divergence),
    table(
      ["Model"],
      ["Size", "Peak memory", "Speed", ...(cases === null ? [] : ["Passed", "Regressed", "Fixed"])],
      generating,
    ),
  ];
}

function caveats({ reference, models, left_out, text }: QuantSummary, record: QuantRecord): Block[] {
  const reasons = new Set(models.flatMap(({ scoring_reason }) => scoring_reason ?? []));
  const passages = Math.min(...models.map((cost) => cost.passages));
  return cautions([
    reasons.size > 0 &&
      `A divergence marked ≥ is a lower bound, read from lists of the likeliest tokens: it can show that a model is far from the reference, never that it is close. ${[...reasons].join("; ")}.`,
    passages > 0 &&
      passages < FEWEST_PASSAGES &&
      `With only ${countOf(passages, text === null ? "prompt" : "chunk")}, the intervals are ${passages === 1 ? "unknown" : "too narrow"}. Give ${FEWEST_PASSAGES} or more.`,
    answersIn(record)?.templated === false &&
      "The server does not show its chat template, so the answers were scored after the bare messages.",
    ...[...groupBy(left_out, ({ reason }) => reason)].map(
      ([reason, cases]) => `${countOf(cases.length, "case")} not scored, first ${cases[0]?.id}: ${reason}.`,
    ),
    ...[reference, ...models].map(
      ({ model, errors, run_record }) =>
        errors?.length &&
        `${countOf(errors.length, "case")} had an error with ${model}, and count as neither regressed nor fixed. See ${run_record}.`,
    ),
  ]);
}

function changes({ models }: QuantSummary, record: QuantRecord, labels: string[]): Block[] {
  const entries = models.flatMap(({ regressed, fixed }, index) => {
    const reasons = new Map(runOf(record, index + 1)?.cases.map(({ id, reason }) => [id, reason]));
    const label = labels[index + 1];
    return [
      ...(regressed ?? []).map(
        (id): Entry => ({
          tone: "bad",
          title: `${id} regressed with ${label}`,
          lines: [reasons.get(id) ?? ""],
        }),
      ),
      ...(fixed ?? []).map(
        (id): Entry => ({ tone: "good", title: `${id} was fixed with ${label}`, lines: [] }),
      ),
    ];
  });
  return section("Cases that changed", entryList(entries, CHANGES_IN_TEXT));
}

function scoredText({ models }: QuantSummary, { header: { text } }: QuantRecord): string {
  const amounts = models.map(
    ({ positions, passages }) =>
      `${countOf(positions, "position")} in ${countOf(passages, text ? "chunk" : "answer")}`,
  );
  return `${[...new Set(amounts)].join("; ")} of ${text ? `${text.path}, at a context of ${text.context}` : "the reference"}`;
}

/** Short names, the reference's first. File names differ only at their ends, which a chart would cut off. */
function labelsOf({ reference, models }: QuantSummary): string[] {
  const all = [reference, ...models];
  const names = all.map(({ model }) => model);
  const choices = [
    all.map(({ quantization }) => quantization ?? ""),
    names.map((name) => name.replace(/^.*[/\\]|\.gguf$/gi, "")),
    names,
  ];
  const distinct = choices.find((labels) => !labels.includes("") && new Set(labels).size === all.length);
  return distinct ?? names.map((name, index) => (index === 0 ? name : `${name} (${index})`));
}
