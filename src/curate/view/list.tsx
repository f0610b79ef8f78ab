import type { JSX } from "hono/jsx/jsx-runtime";
import { questionOf } from "../../cases/request.js";
import { groupBy, sum } from "../../support/collections.js";
import { countOf, excerpt } from "../../support/text.js";
import type { Row } from "../curation.js";

/** How many rows are listed on each side of the current case. A longer list would make every key slow. */
const ROWS_AROUND = 150;

interface Rows {
  rows: readonly Row[];
}

export function ProgressView({ rows }: Rows): JSX.Element {
  const kept = rows.filter((row) => row.kept).length;
  return (
    <>
      <progress max={rows.length} value={kept} aria-label="Cases kept" /> {kept} of {rows.length} kept
    </>
  );
}

export function JobOptions({ rows }: Rows): JSX.Element {
  return (
    <>
      {[...byJob(rows).keys()].map((job) => (
        <option value={job} />
      ))}
    </>
  );
}

export function ListView({ rows, current }: Rows & { current: string }): JSX.Element {
  const start = Math.max(0, rows.findIndex(({ key }) => key === current) - ROWS_AROUND);
  const shown = rows.slice(start, start + 2 * ROWS_AROUND);
  const sizes = byJob(rows);
  return (
    <>
      {[...byJob(shown)].map(([job, members]) => (
        <section>
          <h3>
            <bdi>{job}</bdi> <span>{sizes.get(job)?.length}</span>
          </h3>
          {members.map((row) => (
            <RowView row={row} isCurrent={row.key === current} />
          ))}
        </section>
      ))}
      {rows.length === 0 && <p class="quiet">No case matches.</p>}
      {shown.length < rows.length && (
        <p class="quiet">
          {countOf(rows.length - shown.length, "more case")}. Move on or search to see them.
        </p>
      )}
    </>
  );
}

function RowView({ row, isCurrent }: { row: Row; isCurrent: boolean }): JSX.Element {
  const { key, filed, kept, answers, passing, contradictions } = row;
  const [mark, state] =
    contradictions > 0 ? ["!", "contradicted"] : kept ? ["✓", "kept"] : ["○", "undecided"];
  return (
    <button type="button" class="row" data-case={key} aria-current={isCurrent} tabindex={isCurrent ? 0 : -1}>
      <span class={`state ${state}`} role="img" aria-label={state} title={state}>
        {mark}
      </span>
      <bdi>{excerpt(questionOf(filed.testCase) || filed.testCase.id, 80)}</bdi>
      {answers > 0 && (
        <small
          class={passing < answers ? "bad" : ""}
          title={`${passing} of ${countOf(answers, "answer")} pass`}
        >
          {passing}/{answers}
        </small>
      )}
    </button>
  );
}

export function DoneView({ rows }: Rows): JSX.Element {
  const open = rows.filter(({ kept }) => !kept).length;
  const contradicted = rows.filter(({ contradictions }) => contradictions > 0).length;
  return (
    <section class="card closing">
      <h2>
        {open === 0 ? "Every case is decided" : `${countOf(open, "case")} undecided outside this search`}
      </h2>
      <table>
        <tr>
          {["Job", "Cases", "Critical", "Answers that pass"].map((title) => (
            <th scope="col">{title}</th>
          ))}
        </tr>
        {[...byJob(rows)].map(([job, members]) => {
          const total = (count: (row: Row) => number): number => sum(members.map(count));
          return (
            <tr>
              <td>{job}</td>
              <td>{members.length}</td>
              <td>{total(({ filed }) => Number(filed.testCase.critical))}</td>
              <td>
                {total(({ passing }) => passing)} of {total(({ answers }) => answers)}
              </td>
            </tr>
          );
        })}
      </table>
      {contradicted > 0 && (
        <p class="caution">
          Checks and samples disagree in {countOf(contradicted, "case")}, marked ! in the list. swapgate
          validate refuses that.
        </p>
      )}
      <p class="quiet">Everything is saved. Finish ends the command.</p>
    </section>
  );
}

function byJob(rows: readonly Row[]): Map<string, Row[]> {
  return groupBy(rows, ({ filed }) => filed.testCase.job);
}
