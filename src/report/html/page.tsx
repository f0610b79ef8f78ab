import { raw } from "hono/html";
import type { JSX } from "hono/jsx/jsx-runtime";
import { VERSION } from "../../support/version.js";
import type { Chart, Report } from "../document.js";
import { renderBlock } from "./blocks.js";
import { drawChart } from "./chart.js";
import { htmlPage } from "./shell.js";

/** A wider chart would be illegible if it shrank to half a page or to a phone, so it scrolls instead. */
const WIDEST_SHRINKING_CHART = 600;
/** Beside a taller chart there is room for two others. */
const TALLEST_IN_ONE_ROW = 400;

export async function renderHtml({ title, blocks }: Report): Promise<string> {
  const parts = await Promise.all(
    blocks.map((block) => (block.type === "chart" ? renderFigure(block) : renderBlock(block))),
  );
  return htmlPage(
    "report",
    title,
    <>
      <header>
        <h1>{title}</h1>
      </header>
      <main>{parts}</main>
      <footer>Made by swapgate {VERSION}. This file loads nothing from the network.</footer>
    </>,
  );
}

async function renderFigure({ title, spec }: Chart): Promise<JSX.Element> {
  const svg = await drawChart(spec);
  const [, width, height] = / width="([\d.]+)" height="([\d.]+)"/.exec(svg) ?? [];
  const tall = Number(height) > TALLEST_IN_ONE_ROW ? "tall" : undefined;
  return (
    <figure class={Number(width) > WIDEST_SHRINKING_CHART ? "wide" : tall}>
      <figcaption>{title}</figcaption>
      <div role="img" aria-label={title}>
        {raw(svg)}
      </div>
    </figure>
  );
}
