import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { htmlPage } from "../report/html/shell.js";

export const NOTE_CHARACTERS = 2000;

/** An empty frame, the same for every review. Its script fills it with text. */
export function reviewPage(): string {
  return htmlPage(
    "review",
    "swapgate review",
    <>
      <header>
        <h1>swapgate review</h1>
        <nav id="steps" aria-label="Cases">
          <progress id="progress" aria-labelledby="judged" />
          <span id="judged" class="quiet" role="status" />
          <Button id="undo" label="Undo" shortcut="U" />
          <Button id="previous" label="Previous" shortcut="K" />
          <Button id="next" label="Next" shortcut="J" />
          <Button id="finish" label="Finish" />
        </nav>
      </header>
      <main>
        <p id="problem" role="alert" />
        <PairScreen />
        <ClosingScreen />
        <NamesScreen />
      </main>
    </>,
  );
}

function Button({ id, label, shortcut }: { id: string; label: Child; shortcut?: string }): JSX.Element {
  return (
    <button type="button" id={id}>
      {label} {shortcut && <kbd>{shortcut}</kbd>}
    </button>
  );
}

/** On a phone, one answer stands above the other. */
function Side({ beside, stacked }: { beside: string; stacked: string }): JSX.Element {
  return (
    <>
      <span class="beside">{beside}</span>
      <span class="stacked">{stacked}</span>
    </>
  );
}

function PairScreen(): JSX.Element {
  return (
    <section id="pair" hidden>
      <div class="card">
        <h2 aria-live="polite">
          <span id="id" /> <small id="job" /> <small id="place" />
        </h2>
        <div id="images" />
        <div id="prompt" class="text" tabindex={0} />
      </div>
      <div class="sides">
        <article class="card">
          <h3>
            <Side beside="Left" stacked="Top" />
          </h3>
          <div id="left" class="text" />
        </article>
        <article class="card">
          <h3>
            <Side beside="Right" stacked="Bottom" />
          </h3>
          <div id="right" class="text" />
        </article>
      </div>
      <p id="identical" class="quiet">
        The two answers are identical.
      </p>
      <p id="final" class="quiet">
        This vote is final, because its names have been shown.
      </p>
      <div class="ballot">
        <label>
          <span>
            Note <kbd>N</kbd>
          </span>
          <textarea
            id="note"
            rows={1}
            maxlength={NOTE_CHARACTERS}
            placeholder="Optional; saved with the vote"
          />
          <small id="note-state" role="status" />
        </label>
        <Button
          id="vote-left"
          label={<Side beside="Left is better" stacked="Top is better" />}
          shortcut="←"
        />
        <Button id="vote-tie" label="Tie" shortcut="T" />
        <Button
          id="vote-right"
          label={<Side beside="Right is better" stacked="Bottom is better" />}
          shortcut="→"
        />
      </div>
    </section>
  );
}

function ClosingScreen(): JSX.Element {
  return (
    <section id="closing" class="card" hidden>
      <h2 id="ready" tabindex={-1}>
        Ready to see the names?
      </h2>
      <p id="saved">Your votes are saved. Revealing the names makes them final and ends this review.</p>
      <p id="unjudged">Some cases have no vote yet; they stay blind for another time.</p>
      <div class="actions">
        <Button id="resume" label="Judge them now" />
        <Button id="reveal" label="Reveal the names" />
      </div>
    </section>
  );
}

function NamesScreen(): JSX.Element {
  return (
    <section id="names" hidden>
      <h2>You preferred</h2>
      <ul id="counts" />
      <div class="card scrolling">
        <table>
          <thead>
            <tr>
              {["Case", "Preferred", "Left", "Right", "Note"].map((title) => (
                <th scope="col">{title}</th>
              ))}
            </tr>
          </thead>
          <tbody id="votes" />
        </table>
      </div>
      <p class="quiet">
        swapgate compare shows this tally beside its verdict, which the votes do not change. You can close
        this page.
      </p>
    </section>
  );
}
