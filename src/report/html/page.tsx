import { VERSION } from "../../support/version.js";
import type { Report } from "../document.js";
import { renderBlock } from "./blocks.js";
import { renderFigure } from "./figure.js";
import { CaseLinks } from "./links.js";
import { Pictures } from "./pictures.js";
import { htmlPage } from "./shell.js";

export async function renderHtml({ title, blocks }: Report): Promise<string> {
  const ids = blocks.flatMap((block) => (block.type === "grid" ? block.rows.map(({ id }) => id) : []));
  const shared = { links: new CaseLinks(ids), pictures: new Pictures() };
  const parts = [];
  for (const block of blocks)
    parts.push(block.type === "chart" ? await renderFigure(block, shared.links) : renderBlock(block, shared));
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
