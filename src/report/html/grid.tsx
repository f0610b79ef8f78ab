import type { JSX } from "hono/jsx/jsx-runtime";
import { isPassing } from "../../checks/status.js";
import { countOf, withCommas } from "../../support/text.js";
import { type Grid, type GridCell, type GridRow, STATUS_TONES } from "../document.js";
import { shortNames } from "../names.js";
import { duration } from "../units.js";
import { type Answer, Answers, Turns } from "./answers.js";
import { anchorOf } from "./links.js";
import { Marked } from "./mark.js";
import type { Pictures } from "./pictures.js";

const NOT_RUN = "not run";
/** A longer grid scrolls by itself, so that the charts below it stay in reach. */
const ROWS_IN_FULL = 60;
/** A model's name is shortened to fill two lines of the narrowest column. */
const NAME_CHARACTERS = 20;

/** By the name of each filter, the rows that it keeps. */
const FILTERS: Record<string, { label: string; keeps: (row: GridRow) => boolean }> = {
  failures: {
    label: "Failures",
    keeps: ({ cells }) => cells.some((cell) => cell && !isPassing(cell.status)),
  },
  changes: { label: "Changes", keeps: ({ change }) => change !== undefined },
  critical: { label: "Critical", keeps: ({ critical }) => critical },
};

/** Rows are `details` elements, so that they open by keyboard, and in viewers that block scripts. */
export function CaseGrid({ models, rows, pictures }: Grid & { pictures: Pictures }): JSX.Element {
  const short = shortNames(models, NAME_CHARACTERS);
  const columns = models.length > 2 ? "many" : `models-${models.length}`;
  return (
    <section class="grid">
      <h2>Every case</h2>
      <Filters rows={rows} />
      <p class="printed" />
      <div class={`rows ${columns}${rows.length > ROWS_IN_FULL ? " long" : ""}`}>
        <div>
          <div class="line head" aria-hidden="true">
            <span>Case</span>
            <span class="cells">
              {models.map((model) => (
                <span title={model}>{short.get(model)}</span>
              ))}
            </span>
          </div>
          {rows.map((row) => (
            <Row row={row} models={models} pictures={pictures} />
          ))}
        </div>
        <p class="nothing" hidden>
          No case matches.
        </p>
      </div>
    </section>
  );
}

/** The filters are hidden until the page's script, which they need, has run. */
function Filters({ rows }: { rows: GridRow[] }): JSX.Element {
  const jobs = [...new Set(rows.map(({ job }) => job))];
  return (
    <form class="filters" autocomplete="off" hidden>
      <input
        type="search"
        name="search"
        aria-label="Search"
        placeholder="Search cases, prompts and answers"
      />
      {Object.entries(FILTERS).map(([name, { label, keeps }]) => (
        <label hidden={name === "changes" && !rows.some(keeps)}>
          {label}
          <input type="checkbox" name={name} />
          <small>{withCommas(rows.filter(keeps).length)}</small>
        </label>
      ))}
      <select name="job" aria-label="Job" hidden={jobs.length < 2}>
        <option value="">All jobs</option>
        {jobs.map((job) => (
          <option value={job}>{job}</option>
        ))}
      </select>
      <output name="count">{countOf(rows.length, "case")}</output>
    </form>
  );
}

function Row({ row, models, pictures }: { row: GridRow; models: string[]; pictures: Pictures }): JSX.Element {
  const keptBy = Object.entries(FILTERS).flatMap(([name, { keeps }]) =>
    keeps(row) ? [[`data-${name}`, ""]] : [],
  );
  return (
    <details class="row" id={anchorOf(row.id)} data-job={row.job} {...Object.fromEntries(keptBy)}>
      <summary class="line">
        <span class="case">
          <b>{row.id}</b> <small>{row.critical ? row.job : `${row.job}, not critical`}</small>{" "}
          {row.change && <em>{row.change}</em>}
        </span>
        <span class="cells">
          {row.cells.map((cell, column) => (
            <Outcome cell={cell} model={models[column]} />
          ))}
        </span>
      </summary>
      <div class="opened">
        {row.prompts.map(({ sentTo, turns }) => (
          <>
            <h3>{row.prompts.length > 1 ? `Prompt sent to ${sentTo.join("; ")}` : "Prompt"}</h3>
            <Turns turns={turns} pictures={pictures} />
          </>
        ))}
        <Answers
          answers={row.cells.map((cell, column) => answerOf(cell, models[column]))}
          pictures={pictures}
        />
      </div>
    </details>
  );
}

function Outcome({ cell, model }: { cell: GridCell | null; model?: string }): JSX.Element {
  return (
    <span class={cell ? `cell ${cell.status}` : "cell quiet"}>
      <span class="spoken">{model} </span>
      {cell ? <Marked tone={STATUS_TONES[cell.status]} text={cell.status} /> : NOT_RUN}{" "}
      <code>{cell?.findings.map(({ code }) => code).join(" ")}</code>{" "}
      {cell && cell.elapsedMs !== null && <small>{duration(cell.elapsedMs)}</small>}
    </span>
  );
}

function answerOf(cell: GridCell | null, label = ""): Answer {
  if (!cell) return { label, turns: null, footer: <p class="quiet">{NOT_RUN}</p> };
  const { answer, reasoning, findings, measures } = cell;
  const footer = (
    <>
      {findings.map(({ code, explanation }) => (
        <p class="finding">
          <code>{code}</code> {explanation}
        </p>
      ))}
      {reasoning && (
        <details class="reasoning">
          <summary>Reasoning</summary>
          <Turns turns={[{ speaker: label, text: reasoning }]} />
        </details>
      )}
      <p class="quiet">{measures.join(" · ")}</p>
    </>
  );
  return { label, turns: answer, quotes: findings.flatMap(({ quote }) => quote ?? []), footer };
}
