// Inlined in the review page, so it can import nothing but types.
import type { Ballot, BlindPair, Choice, Reveal } from "./review-messages.js";

const CHOICES: Choice[] = ["left", "tie", "right"];
const KEYS: Record<string, string> = {
  arrowleft: "vote-left",
  arrowright: "vote-right",
  t: "vote-tie",
  k: "previous",
  j: "next",
};

const note = element<HTMLTextAreaElement>("note");
let pairs: BlindPair[] = [];
/** One past the last pair is the closing screen. */
let position = 0;
let queue = Promise.resolve();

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

function showProblem(text: string): void {
  element("problem").textContent = text;
}

function showScreen(name: string): void {
  for (const screen of document.querySelectorAll<HTMLElement>("main > section")) {
    screen.hidden = screen.id !== name;
  }
}

function show(index: number): void {
  position = Math.max(0, Math.min(index, pairs.length));
  const pair = pairs[position];
  const judged = pairs.filter(({ choice }) => choice).length;
  Object.assign(element("progress"), { max: pairs.length, value: judged });
  element("judged").textContent = `${judged} of ${pairs.length} judged`;
  element("previous").disabled = position === 0;
  element("next").disabled = !pair;
  element("finish").disabled = !pair;
  element("reveal").disabled = judged === 0;
  element("saved").hidden = judged === 0;
  element("unjudged").hidden = judged === pairs.length;
  element("resume").hidden = judged === pairs.length;
  showScreen(pair ? "pair" : "closing");
  if (pair) showPair(pair);
  else element(judged === pairs.length ? "reveal" : "resume").focus();
  scrollTo(0, 0);
}

function showPair(pair: BlindPair): void {
  for (const part of ["id", "job", "prompt", "left", "right"] as const) {
    element(part).textContent = pair[part];
    element(part).scrollTop = 0;
  }
  for (const choice of CHOICES) {
    element(`vote-${choice}`).ariaPressed = String(pair.choice === choice);
    element(`vote-${choice}`).disabled = pair.final;
  }
  Object.assign(note, { value: pair.note, disabled: pair.final });
  element("place").textContent = `${position + 1} of ${pairs.length}`;
  element("identical").hidden = pair.left !== pair.right;
  element("final").hidden = !pair.final;
}

/** The first pair without a vote from `start` on, or else the closing screen. */
function showUnjudged(start: number): void {
  const index = pairs.findIndex(({ choice }, at) => at >= start && !choice);
  show(index === -1 ? pairs.length : index);
}

async function vote(choice: Choice): Promise<void> {
  const pair = pairs[position];
  if (!pair) return;
  await request("/vote", { index: position, choice, note: pair.note } satisfies Ballot);
  pair.choice = choice;
  showUnjudged(position + 1);
}

/** A note is saved with its vote: at once if there is one already. */
function editNote(): void {
  const index = position;
  const pair = pairs[index];
  if (!pair) return;
  pair.note = note.value;
  const { choice } = pair;
  if (choice) act(() => request("/vote", { index, choice, note: pair.note } satisfies Ballot));
}

async function reveal(): Promise<void> {
  const { counts, votes } = await request<Reveal>("/reveal", {});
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

function onKey(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const key = event.key.toLowerCase();
  if (event.target === note) {
    if (key !== "escape" && (key !== "enter" || event.shiftKey)) return;
    note.blur();
  } else {
    const button = KEYS[key];
    // A held key would otherwise vote on answers that nobody read.
    if (event.repeat || (!button && key !== "n")) return;
    if (!button) note.focus();
    else if (element(button).offsetParent) element(button).click();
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
onClick("previous", () => show(position - 1));
onClick("next", () => show(position + 1));
onClick("finish", () => show(pairs.length));
onClick("resume", () => showUnjudged(0));
onSingleClick("reveal", reveal);
note.addEventListener("input", editNote);
document.addEventListener("keydown", onKey);
act(async () => {
  pairs = await request<BlindPair[]>("/pairs");
  showUnjudged(0);
});
