import type { JSX } from "hono/jsx/jsx-runtime";
import { withCommas } from "../../support/text.js";
import { type Block, type Chart, type Entries, TONE_SYMBOLS } from "../document.js";
import { Answers } from "./answers.js";
import { CaseGrid } from "./grid.js";
import type { CaseLinks } from "./links.js";
import { Marked } from "./mark.js";
import type { Pictures } from "./pictures.js";
import { DataTable } from "./table.js";

const QUOTATIONS_SHOWN = 3;

/** What the blocks of one page share. */
interface Shared {
  links: CaseLinks;
  pictures: Pictures;
}

export function renderBlock(block: Exclude<Block, Chart>, { links, pictures }: Shared): JSX.Element {
  switch (block.type) {
    case "verdict":
      return (
        <section class={`verdict ${block.tone}`}>
          <span class="symbol">{TONE_SYMBOLS[block.tone]}</span>
          <h2>{block.text}</h2>
          {block.reasons.map((reason) => (
            <p>{links.in(reason)}</p>
          ))}
        </section>
      );
    case "heading":
      return <h2>{block.text}</h2>;
    case "paragraph":
      return (
        <p>{block.tone ? <Marked tone={block.tone} text={links.in(block.text)} /> : links.in(block.text)}</p>
      );
    case "facts":
      return (
        <dl class="facts">
          {block.rows.map(([label, value]) => (
            <>
              <dt>{links.in(label)}</dt>
              <dd>{links.in([value].flat().join(", "))}</dd>
            </>
          ))}
        </dl>
      );
    case "table":
      return <DataTable {...block} links={links} />;
    case "entries":
      return <EntryList {...block} links={links} />;
    case "grid":
      return <CaseGrid {...block} pictures={pictures} />;
  }
}

/** A long list is folded, so that what follows it stays in reach. One with quotations grows long soonest. */
function EntryList({ entries, shownInText, links }: Entries & { links: CaseLinks }): JSX.Element {
  const items = entries.map(({ tone, title, lines, quote, whole }) => (
    <li>
      <Marked tone={tone} text={links.in(title)} />
      {lines.map((line) => (
        <p>{links.in(line)}</p>
      ))}
      {quote && <div class="text">{quote}</div>}
      {whole && (
        <details class="whole">
          <summary>The whole answers</summary>
          <div class="text">{whole.question}</div>
          <Answers
            answers={whole.answers.map(({ label, text }) => ({
              label,
              turns: [{ speaker: label, text, isAnswer: true }],
            }))}
          />
        </details>
      )}
    </li>
  ));
  const shown = entries.some(({ quote }) => quote) ? Math.min(shownInText, QUOTATIONS_SHOWN) : shownInText;
  const rest = items.slice(shown);
  return (
    <div class="entries">
      <ul>{items.slice(0, shown)}</ul>
      {rest.length > 0 && (
        <details>
          <summary>{withCommas(rest.length)} more</summary>
          <ul>{rest}</ul>
        </details>
      )}
    </div>
  );
}
