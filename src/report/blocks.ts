import { groupBy } from "../support/collections.js";
import type { Block, Cell, Chart, Entry, Facts, Sheet, SheetValue, Table, Tone } from "./document.js";
import { someOf } from "./names.js";

/** A text, or what is left of `condition && text` where the condition does not hold. */
type MaybeText = string | false | 0 | null | undefined;

/** A row of `facts`. One without a value is left out. */
export type Fact = [label: string, value: Facts["rows"][number][1] | false | null];

const ERRORS_SHOWN = 5;
const IDS_SHOWN = 10;

export function textsIn(list: readonly MaybeText[]): string[] {
  return list.flatMap((text) => text || []);
}

export function conclusion(tone: Tone, text: string, reasons: readonly MaybeText[] = []): Block {
  return { type: "verdict", tone, text, reasons: textsIn(reasons) };
}

export function paragraphs(texts: readonly MaybeText[], tone?: Tone): Block[] {
  return textsIn(texts).map((text) => ({ type: "paragraph", tone, text }));
}

export function cautions(texts: readonly MaybeText[]): Block[] {
  return paragraphs(texts, "caution");
}

/** Blocks under a heading, or nothing if there are none. */
export function section(heading: string, blocks: readonly Block[]): Block[] {
  return blocks.length > 0 ? [{ type: "heading", text: heading }, ...blocks] : [];
}

export function facts(all: readonly Fact[]): Block[] {
  const rows = all.flatMap(([label, value]): Facts["rows"] =>
    value && value.length > 0 ? [[label, value]] : [],
  );
  return rows.length > 0 ? [{ type: "facts", rows }] : [];
}

export function entryList(entries: Entry[], shownInText = entries.length): Block[] {
  return entries.length > 0 ? [{ type: "entries", entries, shownInText }] : [];
}

/** One entry for each distinct error, with the ids of the items that had it. */
export function errorEntries(results: readonly { id: string; error?: string | null }[]): Block[] {
  const failed = results.filter(({ error }) => error);
  const entries = [...groupBy(failed, ({ error }) => error ?? "")].map(([title, items]): Entry => {
    const ids = items.map(({ id }) => id);
    return { tone: "unknown", title, lines: [someOf(ids, IDS_SHOWN)] };
  });
  return entryList(entries, ERRORS_SHOWN);
}

/** Columns of text, then columns of figures, and last a column of text if `remark` names one. */
export function table(
  labels: readonly string[],
  figures: readonly string[],
  rows: Cell[][],
  remark?: string,
): Table {
  const columns = [
    ...labels.map((title) => ({ title })),
    ...figures.map((title) => ({ title, numeric: true })),
    ...(remark ? [{ title: remark }] : []),
  ];
  return { type: "table", columns, rows };
}

export function chart(name: string, title: string, spec: Chart["spec"]): Chart {
  return { type: "chart", name, title, spec };
}

/** The fields `columns` of each row, by default all. A list shares one cell. */
export function sheet<Row extends { [Field in Key]?: SheetValue | string[] }, Key extends keyof Row & string>(
  name: string,
  rows: readonly Row[],
  columns: readonly Key[] = Object.keys(rows[0] ?? {}) as Key[],
): Sheet {
  const cellOf = (value: SheetValue | string[] = null): SheetValue =>
    Array.isArray(value) ? value.join("; ") : value;
  return { name, columns: [...columns], rows: rows.map((row) => columns.map((key) => cellOf(row[key]))) };
}
