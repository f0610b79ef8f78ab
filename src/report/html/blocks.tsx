import type { JSX } from "hono/jsx/jsx-runtime";
import { countWords } from "../../support/text.js";
import { type Block, type Cell, type Chart, type Entries, type Table, TONE_SYMBOLS } from "../document.js";
import { CaseGrid } from "./grid.js";
import { Marked } from "./mark.js";

const QUOTATIONS_SHOWN = 3;

export function renderBlock(block: Exclude<Block, Chart>): JSX.Element {
  switch (block.type) {
    case "verdict":
      return (
        <section class={`verdict ${block.tone}`}>
          <span class="symbol">{TONE_SYMBOLS[block.tone]}</span>
          <h2>{block.text}</h2>
          {block.reasons.map((reason) => (
            <p>{reason}</p>
          ))}
        </section>
      );
    case "heading":
      return <h2>{block.text}</h2>;
    case "paragraph":
      return <p>{block.tone ? <Marked tone={block.tone} text={block.text} /> : block.text}</p>;
    case "facts":
      return (
        <dl class="facts">
          {block.rows.map(([label, value]) => (
            <>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </>
          ))}
        </dl>
      );
    case "table":
      return <DataTable {...block} />;
    case "entries":
      return <EntryList {...block} />;
    case "grid":
      return <CaseGrid {...block} />;
  }
}

function DataTable({ columns, rows }: Table): JSX.Element {
  const classes = columns.map(({ numeric }, column) => {
    if (numeric) return "numeric";
    return rows.some((row) => isProse(row[column])) ? "prose" : undefined;
  });
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map(({ title }, column) => (
              <th scope="col" class={classes[column]}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {row.map((cell, column) => (
                <td class={classes[column]}>{contentOf(cell)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** On a phone, a column of sentences scrolls into view rather than breaking at every word. */
function isProse(cell: Cell = ""): boolean {
  return countWords(typeof cell === "string" ? cell : cell.text) > 4;
}

function contentOf(cell: Cell): JSX.Element | string {
  return typeof cell === "string" ? cell : <Marked {...cell} />;
}

/** A long list is folded, so that what follows it stays in reach. One with quotations grows long soonest. */
function EntryList({ entries, shownInText }: Entries): JSX.Element {
  const items = entries.map(({ tone, title, lines, quote }) => (
    <li>
      <Marked tone={tone} text={title} />
      {lines.map((line) => (
        <p>{line}</p>
      ))}
      {quote && <div class="text">{quote}</div>}
    </li>
  ));
  const shown = entries.some(({ quote }) => quote) ? Math.min(shownInText, QUOTATIONS_SHOWN) : shownInText;
  const rest = items.slice(shown);
  return (
    <div class="entries">
      <ul>{items.slice(0, shown)}</ul>
      {rest.length > 0 && (
        <details>
          <summary>{rest.length.toLocaleString("en-US")} more</summary>
          <ul>{rest}</ul>
        </details>
      )}
    </div>
  );
}
