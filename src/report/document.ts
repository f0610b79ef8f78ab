import type { TopLevelSpec } from "vega-lite";
import type { CaseImage } from "../cases/images.js";
import type { Status } from "../checks/status.js";

/**
 * A report before it has a format. Each command has one view that builds it, and each format one renderer.
 * Every string in it is plain, untrusted text: escaping is the renderer's job.
 */
export interface Report {
  title: string;
  /** The blocks say all that the title does, so a terminal starts with the conclusion. */
  titleIsRedundant?: boolean;
  /** The `--json` object. */
  json: object;
  /** The conclusion first, then its evidence. */
  blocks: Block[];
  /** Tables for spreadsheets. The first is `--format csv`; `--export` writes each as NAME.csv. */
  sheets: Sheet[];
  /** For JUnit. */
  tests: Test[];
}

/** Shown as a symbol as well as a colour. */
export type Tone = "good" | "caution" | "unknown" | "bad";

export const TONE_SYMBOLS: Record<Tone, string> = { good: "✓", caution: "!", unknown: "?", bad: "✗" };
export const STATUS_TONES: Record<Status, Tone> = {
  pass: "good",
  warn: "caution",
  error: "unknown",
  fail: "bad",
};

/** Of the verdicts on one model's job, and on a swap. */
export const VERDICT_TONES = {
  usable: "good",
  swap: "good",
  blocked: "bad",
  keep: "bad",
  undecided: "unknown",
} as const;
/** For JUnit. A caution is no failure. */
export const TEST_OUTCOMES = { good: "passed", caution: "passed", unknown: "error", bad: "failure" } as const;

export type Cell = string | { text: string; tone: Tone };

export type Block =
  | { type: "verdict"; tone: Tone; text: string; reasons: string[] }
  | { type: "heading"; text: string }
  | { type: "paragraph"; text: string; tone?: Tone }
  | Facts
  | Table
  | Entries
  | Chart
  | Grid;

export interface Facts {
  type: "facts";
  /** A terminal shows the start of a list, and counts the rest. */
  rows: [label: string, value: string | string[]][];
}

export interface Table {
  type: "table";
  columns: { title: string; numeric?: boolean }[];
  rows: Cell[][];
  /** A terminal shows only this many rows, from the end. */
  lastInText?: number;
}

/** A list of cases or items, each with its reasons and a quotation. */
export interface Entries {
  type: "entries";
  entries: Entry[];
  /** How many the terminal shows before it only counts the rest. */
  shownInText: number;
}

export interface Entry {
  tone: Tone;
  title: string;
  lines: string[];
  quote?: string;
  /** What the lines cut short. Only HTML shows it, with the answers' differences marked. */
  whole?: { question: string; answers: { label: string; text: string }[] };
}

/** Drawn in HTML, and exported as NAME.svg. Other formats leave it out. */
export interface Chart {
  type: "chart";
  name: string;
  title: string;
  /** What a reader needs to know of its marks. */
  note?: string;
  /** The labels of its rows are case ids, which a page makes into links. */
  rowsAreCases?: boolean;
  /** The renderer sets its width, and shortens the long names in its `data`. */
  spec: TopLevelSpec;
}

/** Every case against every model. Only HTML shows it. */
export interface Grid {
  type: "grid";
  models: string[];
  rows: GridRow[];
}

export interface GridRow {
  id: string;
  job: string;
  critical: boolean;
  /** More than one after drift or tuning. */
  prompts: { sentTo: string[]; turns: ShownTurn[] }[];
  /** What happened to the case between two runs, such as "regressed". */
  change?: string;
  /** One for each model; null where it did not run the case. */
  cells: (GridCell | null)[];
}

export interface GridCell {
  status: Status;
  answer: ShownTurn[];
  reasoning: string;
  /** `quote` is the text to highlight in the answer. */
  findings: { code: string; explanation: string; quote?: string }[];
  /** Time, speed and memory, in words. */
  measures: string[];
  elapsedMs: number | null;
}

export interface ShownTurn {
  speaker: string;
  text: string;
  /** The model under test wrote it. */
  isAnswer?: boolean;
  images?: ShownImage[];
}

/** `places` are the files that may hold it. */
export type ShownImage = CaseImage & { places: string[] };

export type SheetValue = string | number | boolean | null;

export interface Sheet {
  name: string;
  columns: string[];
  rows: SheetValue[][];
}

export interface Test {
  suite: string;
  name: string;
  outcome: "passed" | "failure" | "error" | "skipped";
  message?: string;
  output?: string;
  seconds?: number;
}
