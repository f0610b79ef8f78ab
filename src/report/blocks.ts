import type { Block, Cell, Entries, Sheet, Table } from "./document.js";

type SheetValue = Sheet["rows"][number][number];

/** A warning for each text. What is no text is left out, so that a list can hold conditions. */
export function cautions(texts: readonly unknown[]): Block[] {
  return texts.flatMap((text) =>
    typeof text === "string" && text ? { type: "paragraph", tone: "caution", text } : [],
  );
}

/** Entries under a heading, or nothing if there are none. */
export function entrySection(
  heading: string,
  entries: Entries["entries"],
  shownInText = entries.length,
): Block[] {
  if (entries.length === 0) return [];
  return [
    { type: "heading", text: heading },
    { type: "entries", entries, shownInText },
  ];
}

/** Columns of text, and then columns of figures. */
export function table(labels: readonly string[], figures: readonly string[], rows: Cell[][]): Table {
  const columns = [
    ...labels.map((title) => ({ title })),
    ...figures.map((title) => ({ title, numeric: true })),
  ];
  return { type: "table", columns, rows };
}

/** A row for each item, with a column for each way of reading one. */
export function sheet<Item>(
  name: string,
  items: readonly Item[],
  columns: Record<string, (item: Item) => SheetValue | undefined>,
): Sheet {
  const readers = Object.values(columns);
  return {
    name,
    columns: Object.keys(columns),
    rows: items.map((item) => readers.map((read) => read(item) ?? null)),
  };
}
