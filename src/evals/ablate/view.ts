import { chart, errorEntries, type Fact, facts, paragraphs, section, table } from "../../report/blocks.js";
import type { Block, Cell, Chart, Report, Table, Test } from "../../report/document.js";
import { benchmarkFacts, dataOrigin, identityFacts } from "../../report/identity.js";
import { intervalChart, intervalText, pText, valueText } from "../../report/metrics.js";
import { duration, percent, points, UNMEASURED } from "../../report/units.js";
import type { Range } from "../../stats/difference.js";
import { countOf, excerpt } from "../../support/text.js";
import type { AblateHeader, AblateRecord, Design } from "./record.js";
import { type AblateSummary, summarizeAblation, type VariantSummary } from "./summary.js";
import { flipBlocks } from "./view/flips.js";
import { ablationSheets } from "./view/sheets.js";
import { caveats, methodNote, nounOf, sentence, toneOf, verdictOf } from "./view/words.js";

export function ablationReport(record: AblateRecord): Report {
  const summary = summarizeAblation(record);
  const { model, task, variants } = summary;
  const others = variants.slice(1);
  const accuracies = variants.map(({ name, acc }) => ({ label: name, ...acc }));
  const changes = others.map(({ name, delta }) => ({ label: name, ...delta }));
  return {
    title: `Prompt variants of ${model} on ${task ?? "your cases"}`,
    json: summary,
    blocks: [
      verdictOf(summary, record.path),
      variantsTable(summary),
      ...paragraphs([methodNote(summary)]),
      ...caveats(summary),
      ...errorEntries(record.results),
      chart("accuracy", "Accuracy", intervalChart(accuracies, "With its 95% interval")),
      changeChart("change", "Change from the baseline", changes),
      ...costBlocks(summary),
      ...subjectBlocks(summary),
      ...others.flatMap(({ name }) => flipBlocks(record, name, nounOf(summary))),
      ...section("How it was measured", facts(methodFacts(record.header))),
    ],
    sheets: ablationSheets(summary, record),
    tests: others.map((variant) => testOf(variant, summary)),
  };
}

function changeChart(name: string, title: string, rows: (Partial<Range> & { label: string })[]): Chart {
  return chart(name, title, intervalChart(rows, "Change in points, with its 95% interval", "points"));
}

function rangeCells(range: Range | null, format: (rate: number) => string): string[] {
  return [valueText, intervalText].map((text) => text("acc", range ?? undefined, format));
}

function variantsTable({ variants, until_decided }: AblateSummary): Table {
  const evidence = until_decided ? ["Saved"] : ["p", "Adjusted p"];
  const rows = variants.map((variant, index): Cell[] => {
    const { name, n, acc, delta, fixed, broken, p_value, p_holm, items_saved } = variant;
    const change = [...rangeCells(delta, points), String(fixed), String(broken)];
    return [
      index === 0 ? name : { text: name, tone: toneOf(variant) },
      String(n),
      ...rangeCells(acc, percent),
      ...change.map((cell) => (index === 0 ? "" : cell)),
      ...(until_decided ? [String(items_saved)] : [p_value, p_holm].map((p) => (p === null ? "" : pText(p)))),
    ];
  });
  return table(
    ["Variant"],
    ["n", "Accuracy", "95% interval", "Change", "95% interval", "Fixed", "Broken", ...evidence],
    rows,
  );
}

function costBlocks(summary: AblateSummary): Block[] {
  const noun = nounOf(summary);
  const whole = (amount: number | null): string => amount?.toFixed(0) ?? UNMEASURED;
  const rows = summary.variants.map(({ name, cost }) => [
    name,
    whole(cost.prompt_tokens_per_item),
    whole(cost.requests),
    duration(cost.time_ms),
    duration(cost.ms_per_item),
  ]);
  const cached = summary.variants
    .filter(({ cost }) => cost.cached > 0)
    .map(({ name, n, cost }) => `${cost.cached} of ${countOf(n, noun)} of ${name}`);
  const text = `The cache answered ${cached.join(", ")}. That time is no variant's cost; --no-cache measures it all.`;
  return section("Cost", [
    table(["Variant"], [`Prompt tokens per ${noun}`, "Requests", "Time", `Time per ${noun}`], rows),
    ...paragraphs([cached.length > 0 && text]),
  ]);
}

function subjectBlocks({ task, variants: [baseline, ...others] }: AblateSummary): Block[] {
  if (!baseline || baseline.subjects.length < 2) return [];
  const [group, title] = task === null ? ["job", "Job"] : ["subject", "Subject"];
  const rows = baseline.subjects.map(({ subject, n, acc }) => [
    subject,
    String(n),
    valueText("acc", acc ?? undefined),
    ...others.map(({ subjects }) => {
      const delta = subjects.find((each) => each.subject === subject)?.delta;
      return delta
        ? `${valueText("acc", delta, points)} (${intervalText("acc", delta, points)})`
        : UNMEASURED;
    }),
  ]);
  const text = `Among this many comparisons some stand out by chance. Confirm one on other ${task === null ? "cases" : "items"} before you act on it.`;
  return section(`Change by ${group} (exploratory)`, [
    ...paragraphs([text]),
    table([title], ["n", baseline.name, ...others.map(({ name }) => name)], rows),
    ...others.map(({ name, subjects }, index) =>
      changeChart(
        `${group}s-${index + 1}`,
        `${name}: change by ${group} (exploratory)`,
        subjects.map(({ subject, delta }) => ({ label: subject, ...delta })),
      ),
    ),
  ]);
}

function methodFacts(header: AblateHeader): Fact[] {
  const { design } = header;
  const variants = design.variants.map(({ name, changes }): Fact => [name, changesText(changes)]);
  if (design.on === "cases") return [...variants, ...identityFacts(header)];
  const { scoring, metric, data } = design;
  return [
    ...variants,
    ["Scoring", `${metric}, ${scoring.method}: ${scoring.source}`],
    ["Data", dataOrigin(data)],
    ...benchmarkFacts(header),
  ];
}

function changesText({ settings, ...wording }: Design["variants"][number]["changes"]): string {
  const parts = Object.entries({ ...wording, ...settings }).map(
    ([key, value]) => `${key} ${excerpt(JSON.stringify(value), 120)}`,
  );
  return parts.join(", ") || "as written";
}

/** A variant fails when it is shown to be worse. */
function testOf(variant: VariantSummary, summary: AblateSummary): Test {
  const { name, verdict, errors } = variant;
  const isMeasured = verdict !== null && errors === 0 && summary.variants[0]?.errors === 0;
  const outcome = verdict === "worse" ? "failure" : isMeasured ? "passed" : "error";
  const message = sentence(variant, summary);
  return { suite: "ablate", name, outcome, message, output: message };
}
