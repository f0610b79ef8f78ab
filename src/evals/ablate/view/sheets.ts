import type { Sheet } from "../../../report/document.js";
import type { Range } from "../../../stats/difference.js";
import type { AblateRecord } from "../record.js";
import { type AblateSummary, flipsOf, pairsOf } from "../summary.js";

type Row = Record<string, Sheet["rows"][number][number]>;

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
  return Object.entries<Row[]>({ variants: totals, subjects, flips }).flatMap(([name, rows]) =>
    rows[0] ? { name, columns: Object.keys(rows[0]), rows: rows.map(Object.values) } : [],
  );
}

function spread(name: string, range: Range | null): Row {
  return {
    [name]: range?.value ?? null,
    [`${name}_low`]: range?.low ?? null,
    [`${name}_high`]: range?.high ?? null,
  };
}
