import { raw } from "hono/html";
import type { JSX } from "hono/jsx/jsx-runtime";
import { VERSION } from "../../support/version.js";
import type { Chart, Report } from "../document.js";
import { renderBlock } from "./blocks.js";
import { drawChart } from "./chart.js";
import { htmlPage } from "./shell.js";

/** A wider chart would be illegible if it shrank to half a page or to a phone, so it scrolls instead. */
const WIDEST_SHRINKING_CHART = 600;

export async function renderHtml({ title, blocks }: Report): Promise<string> {
  const parts = await Promise.all(
    blocks.map((block) => (block.type === "chart" ? renderFigure(block) : renderBlock(block))),
  );
  return htmlPage(
    "report",
    title,
    <>
      <header>
        <span class="brand">swapgate</span>
        <h1>{title}</h1>
      </header>
      <main>{parts}</main>
      <footer>Made by swapgate {VERSION}. This file loads nothing from the network.</footer>
    </>,
  );
}

async function renderFigure({ title, spec }: Chart): Promise<JSX.Element> {
  const svg = await drawChart(spec);
  const width = Number(/ width="(\d+)/.exec(svg)?.[1]);
  return (
    <figure class={width > WIDEST_SHRINKING_CHART ? "wide" : undefined}>
      <figcaption>{title}</figcaption>
      <div role="img" aria-label={title}>
        {raw(svg)}
      </div>
    </figure>
  );
}
