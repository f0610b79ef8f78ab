import { raw } from "hono/html";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { Chart } from "../document.js";
import { type Drawing, drawChart } from "./chart.js";
import { anchorOf, type CaseLinks } from "./links.js";

/** A chart taller than this gets two rows of the page, with room for two others beside it. */
const TALLEST_IN_ONE_ROW = 480;
/** Matches the labels of rows alone, since those of the x axis are centred. */
const ROW_LABEL = /<text text-anchor="(?:start|end)"[^>]*>([^<]*)<\/text>/g;

/** The style sheet shows whichever of the two drawings fits. */
export async function renderFigure(chart: Chart, links: CaseLinks): Promise<JSX.Element> {
  const { name, title, note, spec, rowsAreCases } = chart;
  const drawings = { roomy: await drawChart(spec, "roomy"), narrow: await drawChart(spec, "narrow") };
  const height = Number(/ height="([\d.]+)"/.exec(drawings.roomy.svg)?.[1]);
  return (
    <figure class={height > TALLEST_IN_ONE_ROW ? "tall" : undefined} data-name={name}>
      <figcaption>
        {title} {note && <small>{note}</small>}
      </figcaption>
      {Object.entries(drawings).map(([layout, drawing]) => (
        // biome-ignore lint/a11y/useAriaPropsSupportedByRole: both roles take a label.
        <div class={layout} role={rowsAreCases ? "group" : "img"} aria-label={title}>
          {raw(rowsAreCases ? withLinks(drawing, links) : drawing.svg)}
        </div>
      ))}
    </figure>
  );
}

/** Makes a link of each row's label. The links stay out of the tab order, since the grid leads to the same cases. */
function withLinks({ svg, names }: Drawing, links: CaseLinks): string {
  const escaped = (text: string): string =>
    text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const ids = new Map([...names].filter(([id]) => links.has(id)).map(([id, short]) => [escaped(short), id]));
  return svg.replace(ROW_LABEL, (label, text: string) => {
    const id = ids.get(text);
    return id === undefined ? label : `<a href="#${anchorOf(id)}" tabindex="-1">${label}</a>`;
  });
}
