import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { countWords } from "../../support/text.js";
import type { Cell, Table } from "../document.js";
import { shortNames } from "../names.js";
import type { CaseLinks } from "./links.js";
import { Marked } from "./mark.js";

const TITLE_CHARACTERS = 28;
/** A phone has room for a row of this many characters. A wider one becomes a card, with every figure in view. */
const CHARACTERS_ON_A_PHONE = 36;
/** A longer value has a line of its card to itself. */
const CHARACTERS_IN_A_CARD_COLUMN = 20;

export function DataTable({ columns, rows, links }: Table & { links: CaseLinks }): JSX.Element {
  const short = shortNames(
    columns.map(({ title }) => title),
    TITLE_CHARACTERS,
  );
  const widths = columns.map(({ title }, column) =>
    rows.reduce((most, row) => Math.max(most, textOf(row[column]).length), short.get(title)?.length ?? 0),
  );
  const classes = columns.map(({ numeric }, column) => {
    const isProse = rows.some((row) => countWords(textOf(row[column])) > 4);
    const isLong = (widths[column] ?? 0) > CHARACTERS_IN_A_CARD_COLUMN;
    return (
      [numeric ? "numeric" : isProse && "prose", isLong && "whole"].filter(Boolean).join(" ") || undefined
    );
  });
  const fitsAPhone = widths.reduce((sum, width) => sum + width + 2, 0) <= CHARACTERS_ON_A_PHONE;
  const contentOf = (cell: Cell, column: number): Child => {
    if (typeof cell !== "string") return <Marked {...cell} />;
    return columns[column]?.numeric ? cell : links.in(cell);
  };
  return (
    <div class={fitsAPhone ? "table" : "table cards"} tabindex={0}>
      <table>
        <thead>
          <tr>
            {columns.map(({ title }, column) => (
              <th scope="col" class={classes[column]} title={short.get(title) === title ? undefined : title}>
                {short.get(title)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {row.map((cell, column) => (
                <td class={classes[column]} data-label={short.get(columns[column]?.title ?? "")}>
                  {contentOf(cell, column)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function textOf(cell: Cell = ""): string {
  return typeof cell === "string" ? cell : cell.text;
}
