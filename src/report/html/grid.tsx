import type { JSX } from "hono/jsx/jsx-runtime";
import { isPassing } from "../../checks/status.js";
import { countOf } from "../../support/text.js";
import { type Grid, type GridCell, type GridRow, STATUS_TONES } from "../document.js";
import { duration } from "../units.js";
import { highlight } from "./highlight.js";
import { Marked } from "./mark.js";

const NOT_RUN = "not run";
/** A longer grid scrolls by itself, so that the charts below it stay in reach. */
const ROWS_IN_FULL = 60;

/** Rows are `details` elements, so that they open by keyboard, and in viewers that block scripts. */
export function CaseGrid({ models, rows }: Grid): JSX.Element {
  return (
    <section class="grid">
      <h2>Every case</h2>
      <Filters rows={rows} />
      <div class={`rows models-${Math.min(models.length, 3)}${rows.length > ROWS_IN_FULL ? " long" : ""}`}>
        <div class="line head" aria-hidden="true">
          <span>Case</span>
          <span class="cells">
            {models.map((model) => (
              <span title={model}>{model}</span>
            ))}
          </span>
        </div>
        {rows.map((row) => (
          <Row row={row} models={models} />
        ))}
        <p class="nothing" hidden>
          No case matches.
        </p>
      </div>
    </section>
  );
}

/** Hidden until the script that works them has run. */
function Filters({ rows }: { rows: GridRow[] }): JSX.Element {
  const jobs = [...new Set(rows.map(({ job }) => job))];
  const changes = rows.filter(({ change }) => change).length;
  return (
    <form class="filters" autocomplete="off" hidden>
      <input
        type="search"
        name="search"
        aria-label="Search"
        placeholder="Search cases, prompts and answers"
      />
      <label>
        <input type="checkbox" name="failures" /> Failures <small>{rows.filter(hasFailure).length}</small>
      </label>
      <label hidden={changes === 0}>
        <input type="checkbox" name="changes" /> Changes <small>{changes}</small>
      </label>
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

function hasFailure({ cells }: GridRow): boolean {
  return cells.some((cell) => cell && !isPassing(cell.status));
}

function Row({ row, models }: { row: GridRow; models: string[] }): JSX.Element {
  return (
    <details
      class="row"
      data-job={row.job}
      data-failure={hasFailure(row) ? "" : undefined}
      data-change={row.change}
    >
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
        <h3>Prompt</h3>
        <div class="text prompt">{row.prompt}</div>
        <div class="answers">
          {row.cells.map((cell, column) => (
            <article>
              <h3>{models[column]}</h3>
              {cell ? <Answer {...cell} /> : <p class="quiet">{NOT_RUN}</p>}
            </article>
          ))}
        </div>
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

function Answer({ answer, reasoning, findings, measures }: GridCell): JSX.Element {
  const segments = highlight(
    answer,
    findings.flatMap(({ quote }) => quote ?? []),
  );
  return (
    <>
      <div class="text answer">
        {segments.map(({ text, marked }) => (marked ? <mark>{text}</mark> : text))}
      </div>
      {findings.map(({ code, explanation }) => (
        <p class="finding">
          <code>{code}</code> {explanation}
        </p>
      ))}
      {reasoning && (
        <details class="reasoning">
          <summary>Reasoning</summary>
          <div class="text">{reasoning}</div>
        </details>
      )}
      <p class="quiet">{measures.join(" · ")}</p>
    </>
  );
}
