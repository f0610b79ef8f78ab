// Inlined in the HTML report, so it can import nothing but types.

interface Filters extends HTMLFormControlsCollection {
  search: HTMLInputElement;
  failures: HTMLInputElement;
  changes: HTMLInputElement;
  job: HTMLSelectElement;
  count: HTMLOutputElement;
}

/** Labels such as "Prompt" and the models' names stand in every row, so a search passes over them. */
const SEARCHED = ".case, .cell .marked, .text, .finding";

const searchTexts = new Map<Element, string>();

function searchTextOf(row: Element): string {
  const text =
    searchTexts.get(row) ??
    Array.from(row.querySelectorAll(SEARCHED), (part) => part.textContent.toLowerCase()).join("\n");
  searchTexts.set(row, text);
  return text;
}

function matcher({ search, failures, changes, job }: Filters): (row: HTMLElement) => boolean {
  const words = search.value.toLowerCase().match(/\S+/g) ?? [];
  return (row) =>
    (!failures.checked || "failure" in row.dataset) &&
    (!changes.checked || "change" in row.dataset) &&
    (job.value === "" || job.value === row.dataset.job) &&
    words.every((word) => searchTextOf(row).includes(word));
}

function enableFilters(grid: Element, form: HTMLFormElement): void {
  const filters = form.elements as Filters;
  const rows = [...grid.querySelectorAll<HTMLElement>(".row")];
  const total = filters.count.value;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    const matches = matcher(filters);
    for (const row of rows) row.hidden = !matches(row);
    const shown = rows.filter((row) => !row.hidden).length;
    filters.count.value = shown === rows.length ? total : `${shown.toLocaleString("en-US")} of ${total}`;
    grid.querySelector(".nothing")?.toggleAttribute("hidden", shown > 0);
  });
  form.hidden = false;
}

/** The up and down arrows move between the rows that the filters leave. */
function moveFocus(grid: Element, event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step === undefined) return;
  const stops = [...grid.querySelectorAll<HTMLElement>("[type=search], .row:not([hidden]) > summary")];
  const at = stops.indexOf(event.target as HTMLElement);
  if (at === -1) return;
  event.preventDefault();
  stops[at + step]?.focus();
}

for (const grid of document.querySelectorAll<HTMLElement>(".grid")) {
  const form = grid.querySelector("form");
  if (form) enableFilters(grid, form);
  grid.addEventListener("keydown", (event) => moveFocus(grid, event));
}

document.addEventListener("keydown", (event) => {
  const search = document.querySelector<HTMLElement>("[type=search]");
  if (event.key !== "/" || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
});
