// Inlined in the review page, so it can import nothing but types.
import type { Ballot, BlindPair, Choice, Reveal, Span, Stored } from "./review-messages.js";

const CHOICES: Choice[] = ["left", "tie", "right"];
const ARROWS: Record<string, string> = { ArrowLeft: "vote-left", ArrowRight: "vote-right" };
const LETTERS: Record<string, string> = { t: "vote-tie", u: "undo", k: "previous", j: "next" };
/** A letter waits this long, since another letter after it would show it to be the start of a note. */
const TYPING_MS = 350;

const note = element<HTMLTextAreaElement>("note");
let pairs: BlindPair[] = [];
/** One past the last pair is the closing screen. */
let position = 0;
let queue = Promise.resolve();
/** The places of the pairs whose note is not on disk. */
const unsaved = new Set<number>();
/** What each vote in this tab replaced, the last one last. */
const replaced: { index: number; choice: Choice | null }[] = [];
const waiting = { letters: "", timer: 0 };

function element<Kind extends HTMLElement = HTMLButtonElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

function create(tag: string, ...children: (string | Node)[]): HTMLElement {
  const created = document.createElement(tag);
  created.append(...children);
  return created;
}

async function request<Reply>(path: string, body?: object): Promise<Reply> {
  const options = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(path + location.search, options).catch(() => {
    throw new Error("swapgate review has stopped. Start it again to go on; earlier votes are kept.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Actions take turns, so that a quick second key acts on the pair after the one being saved. */
function act(action: () => Promise<void> | void): void {
  queue = queue.then(action).then(
    () => showProblem(""),
    (error: Error) => showProblem(`Nothing was saved. ${error.message}`),
  );
}

/** A note that could not be saved is named on every screen, until it is. */
function showProblem(text: string): void {
  const lost = [...unsaved].flatMap((index) => (pairs[index]?.choice ? pairs[index].id : []));
  const reminder = lost.length > 0 ? ` Not saved: the note on ${lost.join(", ")}.` : "";
  // While a note is typed, each key is saved in turn, which is no problem.
  const isTrouble = text !== "" || (reminder !== "" && element("problem").textContent !== "");
  element("problem").textContent = isTrouble ? (text + reminder).trim() : "";
  showNoteState();
}

function showNoteState(): void {
  const state = pairs[position]?.choice ? "Not saved" : "Not saved until you vote";
  element("note-state").textContent = unsaved.has(position) ? state : "";
}

function showScreen(name: string): void {
  for (const screen of document.querySelectorAll<HTMLElement>("main > section")) {
    screen.hidden = screen.id !== name;
  }
}

function show(index: number): void {
  position = Math.max(0, Math.min(index, pairs.length));
  const pair = pairs[position];
  showStanding();
  showScreen(pair ? "pair" : "closing");
  if (pair) showPair(pair);
  // Not a button, which a stray space would press.
  else element("ready").focus();
  scrollTo(0, 0);
}

function showStanding(): void {
  const pair = pairs[position];
  const judged = pairs.filter(({ choice }) => choice).length;
  Object.assign(element("progress"), { max: pairs.length, value: judged });
  element("judged").textContent = `${judged} of ${pairs.length} judged`;
  element("undo").ariaDisabled = String(replaced.length === 0);
  element("previous").disabled = position === 0;
  element("next").disabled = !pair;
  element("finish").disabled = !pair;
  element("reveal").disabled = judged === 0;
  element("saved").hidden = judged === 0;
  element("unjudged").hidden = judged === pairs.length;
  element("resume").hidden = judged === pairs.length;
  for (const choice of CHOICES) {
    element(`vote-${choice}`).ariaPressed = String(pair?.choice === choice);
    element(`vote-${choice}`).disabled = pair?.final ?? true;
  }
}

function showPair(pair: BlindPair): void {
  for (const part of ["id", "job", "prompt"] as const) element(part).textContent = pair[part];
  element("prompt").scrollTop = 0;
  for (const side of ["left", "right"] as const)
    element(side).replaceChildren(...marked(pair[side], pair.differences[side]));
  element("images").replaceChildren(
    ...pair.images.map(({ path, sha256 }) =>
      Object.assign(new Image(), {
        src: `/images/${sha256}${location.search}`,
        alt: `Sent to the models: ${path}`,
      }),
    ),
  );
  Object.assign(note, { value: pair.note, disabled: pair.final });
  element("place").textContent = `${position + 1} of ${pairs.length}`;
  element("identical").hidden = pair.left !== pair.right;
  element("final").hidden = !pair.final;
}

function marked(text: string, spans: Span[]): (string | Node)[] {
  const parts = spans.flatMap(([start, end], index) => [
    text.slice(spans[index - 1]?.[1] ?? 0, start),
    create("mark", text.slice(start, end)),
  ]);
  return [...parts, text.slice(spans.at(-1)?.[1] ?? 0)];
}

/** The first pair without a vote from `start` on, or else the closing screen. */
function showUnjudged(start: number): void {
  const index = pairs.findIndex(({ choice }, at) => at >= start && !choice);
  show(index === -1 ? pairs.length : index);
}

/** Sends only what was changed here, and learns the rest, which another tab may have changed. */
async function save(index: number, choice?: Choice | null): Promise<void> {
  const pair = pairs[index];
  if (!pair) return;
  const sent = unsaved.has(index) ? pair.note : undefined;
  const stored = await request<Stored>("/vote", { index, choice, note: sent } satisfies Ballot);
  pair.choice = stored.choice;
  if (stored.choice === null && pair.note !== "") unsaved.add(index);
  else if (pair.note === sent) unsaved.delete(index);
  else if (!unsaved.has(index)) pair.note = stored.note;
  showStanding();
}

async function saveNotes(): Promise<void> {
  for (const index of [...unsaved]) if (pairs[index]?.choice) await save(index);
}

async function vote(choice: Choice): Promise<void> {
  const index = position;
  const pair = pairs[index];
  if (!pair) return;
  const before = pair.choice;
  await save(index, choice);
  replaced.push({ index, choice: before });
  // A note that was begun in the meantime is about this pair.
  if (document.activeElement === note) showStanding();
  else showUnjudged(index + 1);
  await saveNotes();
}

async function undo(): Promise<void> {
  const last = replaced.at(-1);
  if (!last) return;
  await save(last.index, last.choice);
  replaced.pop();
  show(last.index);
}

/** A note is saved with its vote: at once if there is one already. */
function editNote(): void {
  const pair = pairs[position];
  if (!pair) return;
  pair.note = note.value;
  unsaved.add(position);
  act(saveNotes);
}

/** On the closing screen, a note is about the pair that was judged last. */
function startNote(typed: string): void {
  if (element("names").offsetParent) return;
  if (!pairs[position]) show(replaced.at(-1)?.index ?? pairs.length - 1);
  if (note.disabled) return;
  note.focus();
  if (typed === "") return;
  note.value += typed;
  editNote();
}

async function reveal(): Promise<void> {
  await saveNotes();
  const { counts, votes } = await request<Reveal>("/reveal", {});
  unsaved.clear();
  for (const { name, votes: count } of counts) {
    element("counts").append(create("li", create("b", String(count)), " ", name));
  }
  for (const { id, left, right, preferred, note: text } of votes) {
    const cells = Object.entries({ id, preferred, left, right, note: text }).map(([className, cell]) =>
      Object.assign(create("td", cell), { className }),
    );
    element("votes").append(create("tr", ...cells));
  }
  element("steps").hidden = true;
  showScreen("names");
}

function press(id: string | undefined): void {
  if (id && element(id).offsetParent) element(id).click();
}

function takeLetters(): string {
  const { letters, timer } = waiting;
  clearTimeout(timer);
  waiting.letters = "";
  return letters;
}

function pressLetters(): void {
  for (const letter of takeLetters()) press(LETTERS[letter.toLowerCase()]);
}

function onKey(event: KeyboardEvent): void {
  const { key, shiftKey, repeat } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const letter = shiftKey ? "" : key.toLowerCase();
  const isText = [...key].length === 1 && (key !== " " || waiting.letters !== "");
  if (event.target === note) {
    if (key !== "Escape" && (key !== "Enter" || shiftKey)) return;
    note.blur();
  } else if (repeat) {
    // A held key would otherwise vote on answers that nobody read.
    return;
  } else if (key in ARROWS && !shiftKey) {
    pressLetters();
    press(ARROWS[key]);
  } else if (letter in LETTERS) {
    waiting.letters = takeLetters() + key;
    waiting.timer = setTimeout(pressLetters, TYPING_MS);
  } else if (isText) {
    const typed = takeLetters() + key;
    startNote(typed === key && letter === "n" ? "" : typed);
  } else {
    return;
  }
  event.preventDefault();
}

function onClick(id: string, action: () => Promise<void> | void): void {
  element(id).addEventListener("click", () => act(action));
}

/** The second half of a double click would vote on answers that nobody read, or reveal twice. */
function onSingleClick(id: string, action: () => Promise<void>): void {
  element(id).addEventListener("click", ({ detail }) => detail < 2 && act(action));
}

for (const choice of CHOICES) onSingleClick(`vote-${choice}`, () => vote(choice));
onClick("undo", undo);
onClick("previous", () => show(position - 1));
onClick("next", () => show(position + 1));
onClick("finish", () => show(pairs.length));
onClick("resume", () => showUnjudged(0));
onSingleClick("reveal", reveal);
note.addEventListener("input", editNote);
document.addEventListener("keydown", onKey);
addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());
act(async () => {
  pairs = await request<BlindPair[]>("/pairs");
  showUnjudged(0);
});
