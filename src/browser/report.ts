// Inlined in the HTML report, so it can import nothing but types.

interface Controls extends HTMLFormControlsCollection {
  search: HTMLInputElement;
  job: HTMLSelectElement;
  count: HTMLOutputElement;
}

/** Labels such as "Prompt" and the models' names stand in every row, so a search passes over them. */
const SEARCHED = ".case b, .case em, .cell .marked, .text, .finding";

/** The grid of cases, whose search, filters and open rows are kept in the address. */
class Grid {
  readonly #root: HTMLElement;
  readonly #controls: Controls;
  /** Each keeps the rows that have a `data-` attribute of its name. */
  readonly #boxes: HTMLInputElement[];
  readonly #rows: HTMLDetailsElement[];
  readonly #total: string;
  readonly #texts = new Map<Element, string>();
  #lifted: HTMLDetailsElement | undefined;

  constructor(root: HTMLElement, form: HTMLFormElement) {
    this.#root = root;
    this.#controls = form.elements as Controls;
    this.#boxes = [...form.querySelectorAll<HTMLInputElement>("[type=checkbox]")];
    this.#rows = [...root.querySelectorAll<HTMLDetailsElement>(".row")];
    this.#total = this.#controls.count.value;
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", () => {
      this.#filter();
      this.#writeAddress();
    });
    root.addEventListener("toggle", () => this.#writeAddress(), { capture: true });
    root.addEventListener("keydown", (event) => this.#moveFocus(event));
    form.hidden = false;
  }

  readAddress(): void {
    const { search, job } = this.#controls;
    const address = new URLSearchParams(location.hash.slice(1));
    search.value = address.get("search") ?? "";
    job.value = address.get("job") ?? "";
    if (job.selectedIndex === -1) job.value = "";
    for (const box of this.#boxes) box.checked = address.has(box.name);
    this.#filter();
    const anchors = new Set(address.getAll("case").map((id) => String(new URLSearchParams({ case: id }))));
    for (const row of this.#rows) row.open = anchors.has(row.id);
    const first = this.#rows.find((row) => row.open && !row.hidden)?.querySelector("summary");
    first?.focus({ preventScroll: true });
    if (address.size > 0) (first ?? this.#root).scrollIntoView();
  }

  #writeAddress(): void {
    const { search, job } = this.#controls;
    const chosen = [search, job, ...this.#boxes.filter(({ checked }) => checked)].filter(
      ({ value }) => value,
    );
    const parts = [
      ...chosen.map(({ name, value }) => new URLSearchParams({ [name]: value })),
      ...this.#rows.filter(({ open, hidden }) => open && !hidden).map(({ id }) => id),
    ];
    history.replaceState(null, "", parts.length > 0 ? `#${parts.join("&")}` : location.href.split("#")[0]);
  }

  #filter(): void {
    const { search, job, count } = this.#controls;
    const typed = search.value.trim().toLowerCase();
    const words = typed.match(/\S+/g) ?? [];
    const checked = this.#boxes.filter((box) => box.checked);
    for (const row of this.#rows) {
      row.hidden = !(
        checked.every(({ name }) => name in row.dataset) &&
        (job.value === "" || job.value === row.dataset.job) &&
        words.every((word) => this.#textOf(row).includes(word))
      );
    }
    const shown = this.#rows.filter(({ hidden }) => !hidden);
    const figure = ({ length }: unknown[]): string => length.toLocaleString("en-US");
    for (const { name, nextElementSibling: counter } of this.#boxes)
      counter?.replaceChildren(figure(shown.filter(({ dataset }) => name in dataset)));
    count.value = shown.length === this.#rows.length ? this.#total : `${figure(shown)} of ${this.#total}`;
    this.#root.querySelector(".nothing")?.toggleAttribute("hidden", shown.length > 0);
    this.#lift(shown.find((row) => row.querySelector("b")?.textContent.toLowerCase() === typed));

    const filters = [
      typed && `the search “${search.value.trim()}”`,
      job.value && `the job ${job.value}`,
      ...checked.map(({ name }) => name),
    ].filter(Boolean);
    const printed = filters.length > 0 ? `Only ${count.value}, filtered by: ${filters.join(", ")}.` : "";
    this.#root.querySelector(".printed")?.replaceChildren(printed);
  }

  #textOf(row: HTMLElement): string {
    const known = this.#texts.get(row);
    if (known !== undefined) return known;
    const parts = Array.from(row.querySelectorAll(SEARCHED), ({ textContent }) => textContent);
    const text = [row.dataset.job, ...parts].join("\n").toLowerCase();
    this.#texts.set(row, text);
    return text;
  }

  /** Puts this row first, and the one that was first back in its place. */
  #lift(row: HTMLDetailsElement | undefined): void {
    if (row === this.#lifted) return;
    if (this.#lifted) this.#rows[this.#rows.indexOf(this.#lifted) - 1]?.after(this.#lifted);
    if (row) this.#root.querySelector(".head")?.after(row);
    this.#lifted = row;
  }

  /** The up and down arrows move between the rows that the filters leave. */
  #moveFocus(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step === undefined) return;
    const stops = [
      ...this.#root.querySelectorAll<HTMLElement>("[type=search], .row:not([hidden]) > summary"),
    ];
    const at = stops.indexOf(event.target as HTMLElement);
    if (at === -1) return;
    event.preventDefault();
    stops[at + step]?.focus();
  }
}

/** The page holds each image once, however many cases show it. */
function fillImages({ target }: Event): void {
  for (const image of (target as Element).querySelectorAll<HTMLImageElement>("img:not([src])")) {
    const held = document.querySelector<HTMLImageElement>(`img[src][data-digest="${image.dataset.digest}"]`);
    if (held) image.src = held.src;
  }
}

function focusSearch(event: KeyboardEvent): void {
  const search = document.querySelector<HTMLElement>("[type=search]");
  if (event.key !== "/" || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
}

document.addEventListener("toggle", fillImages, { capture: true });
document.addEventListener("keydown", focusSearch);
for (const root of document.querySelectorAll<HTMLElement>(".grid")) {
  const grid = new Grid(root, root.querySelector("form") as HTMLFormElement);
  addEventListener("hashchange", () => grid.readAddress());
  if (location.hash) grid.readAddress();
}
