import { sheet } from "../../../report/blocks.js";
import type { Sheet, SheetValue } from "../../../report/document.js";
import type { Range } from "../../../stats/difference.js";
import type { AblateRecord } from "../record.js";
import { type AblateSummary, flipsOf, pairsOf } from "../summary.js";

export function ablationSheets({ variants }: AblateSummary, record: AblateRecord): Sheet[] {
  const totals = variants.map(({ name, n, acc, delta, cost, subjects: _, ...figures }) => ({
    variant: name,
    n,
    ...spread("acc", acc),
    ...spread("delta", delta),
    ...figures,
    ...cost,
  }));
  const subjects = variants.flatMap(({ name, subjects }) =>
    subjects.map(({ subject, n, acc, delta, fixed, broken }) => ({
      variant: name,
      subject,
      n,
      ...spread("acc", acc),
      ...spread("delta", delta),
      fixed,
      broken,
    })),
  );
  const flips = variants.flatMap(({ name }) =>
    Object.entries(flipsOf(pairsOf(record, name))).flatMap(([change, pairs]) =>
      pairs.map(([before, { item, subject, question, expected, prediction }]) => ({
        variant: name,
        change,
        item,
        subject,
        question,
        expected,
        baseline_prediction: before.prediction,
        prediction,
      })),
    ),
  );
  const sheets = [sheet("variants", totals), sheet("subjects", subjects), sheet("flips", flips)];
  return sheets.filter(({ rows }) => rows.length > 0);
}

function spread(name: string, range: Range | null): Record<string, SheetValue | undefined> {
  return { [name]: range?.value, [`${name}_low`]: range?.low, [`${name}_high`]: range?.high };
}
