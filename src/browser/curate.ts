// Inlined in the curate page, so it can import nothing but types.
import type { Place, Screen } from "./curate-messages.js";

const WORD = /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{M}\p{N}]/u;
const MOVES: Record<string, () => Promise<void> | void> = {
  j: () => stepCase(1),
  k: () => stepCase(-1),
  l: () => stepAnswer(1),
  h: () => stepAnswer(-1),
};

const filter = element<HTMLInputElement>("filter");
const typed = element<HTMLInputElement>("typed");
const question = element<HTMLDialogElement>("question");
const keys = element<HTMLDialogElement>("keys");

let place: Omit<Place, "filter"> = { key: location.hash.slice(1), turn: 1, version: "" };
let shown: Partial<Screen["parts"]> = {};
let currentAnswer: string | undefined;
let queue = Promise.resolve();
/** Counts failures. Keys that were pressed ahead of one were meant for a screen that never came. */
let failures = 0;

function element<Kind extends HTMLElement = HTMLButtonElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

function all(selector: string): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>(selector)];
}

/** Actions take turns, so that a quick second key acts on the screen that the first one brings. */
function act(action: () => Promise<void> | void): void {
  const known = failures;
  queue = queue
    .then(() => (known === failures ? action() : undefined))
    .catch((error: Error) => {
      failures += 1;
      element("notice").textContent = "";
      element("problem").textContent = error.message;
    });
}

async function post<Reply>(path: string, body: object): Promise<Reply> {
  const response = await fetch(path + location.search, { method: "POST", body: JSON.stringify(body) }).catch(
    () => {
      throw new Error(
        "swapgate curate has stopped, so this was not saved. Start it again; earlier decisions are kept.",
      );
    },
  );
  if (!response.ok) throw new Error(`Nothing was saved. ${await response.text()}`);
  return response.json();
}

async function request(path: string, more: object = {}): Promise<void> {
  const screen = await post<Screen>(path, { ...place, filter: filter.value, ...more });
  const moved = screen.key !== place.key || screen.turn !== place.turn;
  place = { key: screen.key, turn: screen.turn, version: screen.version };
  history.replaceState(null, "", `#${screen.key}`);
  fill(screen.parts, moved);
  if (path !== "/show") element("notice").textContent = screen.notice;
  element("problem").textContent = screen.problem;
  element("undo").disabled = !screen.canUndo;
  if (screen.refused) failures += 1;
}

/** Within one case, what was open, focused and scrolled stays so. */
function fill(parts: Screen["parts"], moved: boolean): void {
  const focused = all("#case button").indexOf(document.activeElement as HTMLElement);
  const opened = all("#case details").map((details) => details.hasAttribute("open"));
  const scrolled = all("#case .text").map(({ scrollTop }) => scrollTop);
  for (const [id, markup] of Object.entries(parts)) {
    if (shown[id as keyof typeof parts] !== markup) element(id).innerHTML = markup;
  }
  shown = parts;
  if (moved) {
    currentAnswer = undefined;
    scrollTo(0, 0);
  } else {
    for (const [index, details] of all("#case details").entries())
      details.toggleAttribute("open", opened[index] ?? false);
    for (const [index, text] of all("#case .text").entries()) text.scrollTop = scrolled[index] ?? 0;
    all("#case button")[focused]?.focus();
  }
  chooseAnswer(all(".answer").find(({ dataset }) => dataset.answer === currentAnswer) ?? all(".answer")[0]);
  const [list, row] = [element("list"), all('.row[aria-current="true"]')[0]];
  const top = row ? row.offsetTop - list.scrollTop : 0;
  if (row && (top < 0 || top + row.offsetHeight > list.clientHeight))
    list.scrollTop += top - list.clientHeight / 2;
}

function chooseAnswer(chosen: HTMLElement | undefined): void {
  currentAnswer = chosen?.dataset.answer;
  for (const answer of all(".answer")) answer.ariaCurrent = String(answer === chosen);
}

function neighbour(selector: string, step: number): HTMLElement | undefined {
  const members = all(selector);
  const at = members.findIndex(({ ariaCurrent }) => ariaCurrent === "true");
  return at < 0 ? members.at(Math.min(step, 0)) : members[at + step];
}

async function stepCase(step: number): Promise<void> {
  const key = neighbour(".row", step)?.dataset.case;
  if (key) await request("/show", { key, turn: 1 });
}

function stepAnswer(step: number): void {
  const answer = neighbour(".answer", step);
  if (answer) chooseAnswer(answer);
  answer?.scrollIntoView({ block: "nearest" });
}

/** The words selected within one answer. A selection that ends inside a word takes the whole word. */
function selectedWords(): string {
  const selection = getSelection();
  const range = selection && !selection.isCollapsed ? selection.getRangeAt(0) : undefined;
  const [reply, second] = all(".reply").filter((each) => range?.intersectsNode(each));
  if (!range || !reply || second) return "";
  const offsetOf = (node: Node, offset: number): number => {
    const before = new Range();
    before.setStart(reply, 0);
    before.setEnd(node, offset);
    return before.toString().length;
  };
  const text = reply.textContent ?? "";
  const splitsWord = (at: number): boolean => WORD.test(text.charAt(at - 1)) && WORD.test(text.charAt(at));
  let [start, end] = [
    offsetOf(range.startContainer, range.startOffset),
    offsetOf(range.endContainer, range.endOffset),
  ];
  while (splitsWord(start)) start -= 1;
  while (splitsWord(end)) end += 1;
  return text.slice(start, end).trim();
}

/** Empty if the user cancels. */
function ask(text: string, listsJobs: boolean): Promise<string> {
  element("asked").textContent = text;
  typed.value = "";
  typed.setAttribute("list", listsJobs ? "jobs" : "");
  question.returnValue = "";
  question.showModal();
  return new Promise((resolve) =>
    question.addEventListener("close", () => resolve(question.returnValue.trim()), { once: true }),
  );
}

/** It asks at once, even while earlier actions wait, so that no letter of the reply is taken for a key. */
function textFor(button: HTMLElement | undefined): Promise<string> | string | undefined {
  const asked = button?.dataset.ask;
  if (!asked || button.matches(":disabled")) return undefined;
  return button.id === "move" ? ask(asked, true) : selectedWords() || ask(asked, false);
}

async function press(button: HTMLElement | undefined, text: string | undefined): Promise<void> {
  if (!button || button.matches(":disabled") || text === "") return;
  const { decision, case: key, turn } = button.dataset;
  if (key) return request("/show", { key, turn: 1 });
  if (turn) return request("/show", { turn: Number(turn) });
  if (button.id === "undo") return request("/undo");
  if (button.id === "help") return keys.showModal();
  if (button.id === "finish") return finish();
  if (!decision) return;
  const isOnAnswer = button.closest(".answer") !== null;
  await request("/decide", { decision: { ...JSON.parse(decision), text } });
  if (isOnAnswer) stepAnswer(0);
}

async function finish(): Promise<void> {
  await post("/finish", {});
  for (const part of all("nav, #desk, #notice")) part.hidden = true;
  element("finished").hidden = false;
}

/** An answer's keys belong to the current answer. */
function buttonFor(key: string): HTMLElement | undefined {
  return all("button[data-key]").find(
    (button) => button.dataset.key === key && button.closest(".answer")?.ariaCurrent !== "false",
  );
}

function onKey(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const key = event.key.toLowerCase();
  const target = event.target as HTMLElement;
  if (target === typed && key === "enter") question.close(typed.value);
  else if (target === filter && (key === "enter" || key === "escape")) {
    filter.blur();
    act(() =>
      request("/show", key === "enter" ? { key: all(".row")[0]?.dataset.case ?? place.key, turn: 1 } : {}),
    );
  } else if (target === filter || question.open || keys.open || element("desk").hidden) return;
  else if (key === "enter" && target.matches("button, summary")) return;
  else if (event.shiftKey && /^[a-z]+$/.test(key)) return;
  else if (key === "/") filter.focus();
  else if (Object.hasOwn(MOVES, key)) act(() => MOVES[key]?.());
  // A held key would otherwise decide on cases that nobody read.
  else if (event.repeat || !/^([a-z1-9?]|enter)$/.test(key)) return;
  else {
    // The screen that an earlier key is about to bring may have the button that this one lacks.
    const text = textFor(buttonFor(key)) ?? (selectedWords() || undefined);
    act(async () => press(buttonFor(key), await text));
  }
  event.preventDefault();
}

function onClick({ target, detail }: MouseEvent): void {
  const answer = (target as HTMLElement).closest<HTMLElement>(".answer");
  const button = (target as HTMLElement).closest("button");
  if (answer) chooseAnswer(answer);
  // After a click, Enter is to keep the case, not to press the same thing again.
  if (detail > 0) (target as HTMLElement).closest<HTMLElement>("button, summary")?.blur();
  // The second half of a double click would land on the next case.
  if (!button || button.closest("dialog") || detail > 1) return;
  const text = textFor(button);
  act(async () => (button.isConnected || button.dataset.case ? press(button, await text) : undefined));
}

document.addEventListener("keydown", onKey);
document.addEventListener("click", onClick);
// Pressing a button must not clear the selection that it is about.
document.addEventListener("mousedown", (event) => {
  if ((event.target as HTMLElement).closest("[data-ask]")) event.preventDefault();
});
element("save").addEventListener("click", () => question.close(typed.value));
element("cancel").addEventListener("click", () => question.close());
element("close").addEventListener("click", () => keys.close());
filter.addEventListener("input", () => act(() => request("/show")));
// The user may come back from an editor.
addEventListener("focus", () => !element("desk").hidden && !question.open && act(() => request("/show")));
act(() => request("/show"));
