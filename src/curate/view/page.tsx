import { htmlPage } from "../../report/html/shell.js";
import { Button } from "./button.js";

const KEYS = [
  ["J, K", "Next case, previous case"],
  ["Enter, D", "Keep or drop the case, and go to the next undecided one"],
  ["M, C", "Move it to a job; mark it critical"],
  ["1 to 9", "Accept a suggestion"],
  ["R, F", "Require or forbid words: those selected in an answer, or typed"],
  ["L, H", "Next answer, previous answer"],
  ["Y, N", "This answer is right; it is wrong"],
  ["W", "Widen the checks so that a right answer passes"],
  ["A", "Add a right answer's own wording to the point that it misses"],
  ["T", "Next turn of a conversation"],
  ["U", "Undo"],
  ["/", "Search"],
];

/** An empty frame, the same for any cases. Its script fills it with the parts of a screen. */
export function curatePage(): string {
  return htmlPage(
    "curate",
    "swapgate curate",
    <>
      <header>
        <h1>swapgate curate</h1>
        <span id="notice" class="quiet" role="status" />
        <nav aria-label="Sitting">
          <span id="progress" class="quiet" />
          <Button id="undo" shortcut="u">
            Undo
          </Button>
          <Button id="help" shortcut="?">
            Keys
          </Button>
          <Button id="finish">Finish</Button>
        </nav>
      </header>
      <p id="problem" role="alert" />
      <div id="desk">
        <aside class="card" aria-label="Cases">
          <input id="filter" type="search" placeholder="Search cases" aria-label="Search cases" />
          <div id="list" />
        </aside>
        <main id="case" />
      </div>
      <section id="finished" class="card closing" hidden>
        <h2>Every decision is saved</h2>
        <p>You can close this page. To see which model has earned these jobs, run:</p>
        <div class="text">swapgate compare OLD NEW</div>
      </section>
      <dialog id="question" class="card" aria-labelledby="asked">
        <label id="asked" for="typed">
          Words
        </label>
        <input id="typed" autocomplete="off" spellcheck={false} />
        <datalist id="jobs" />
        <div class="actions">
          <Button id="cancel">Cancel</Button>
          <Button id="save" class="primary">
            Save
          </Button>
        </div>
      </dialog>
      <dialog id="keys" class="card" aria-label="Keys">
        <table>
          {KEYS.map(([keys, meaning]) => (
            <tr>
              <th scope="row">{keys}</th>
              <td>{meaning}</td>
            </tr>
          ))}
        </table>
        <div class="actions">
          <Button id="close">Close</Button>
        </div>
      </dialog>
    </>,
  );
}
