import type { Settings } from "../models/settings.js";
import type { JsonObject } from "../support/json.js";
import type { Control } from "../support/progress.js";

/** One benchmark: where its rows are, what each asks, and how the answers are scored. */
export interface Task {
  name: string;
  /** The names of lm-evaluation-harness. The first rate decides whether an item passes. */
  metrics: readonly string[];
  /** The category of each subject, for a task that has subjects. */
  subjects?: Readonly<Record<string, string>>;
  /** Stands before the examples, even when there are none. */
  description?(subject: string | null, fields: JsonObject): string;
  shots: ShotRule;
  /** Between a question and its answer, and between one example and the next. */
  delimiters?: { target: string; fewshot: string };
  /** A hash of the file that defines the task, for one that is not built in. */
  definition?: string;
  open(dataFolder: string | undefined, control: Control): Promise<Source>;
  /** Throws an `InputError`, without the row's place, when the row cannot be asked. */
  question(fields: JsonObject): Question;
}

export interface ShotRule {
  default: number;
  /** `random_but_item` draws one more than it needs, so that it can discard a copy of the item. */
  pick: "first" | "random" | "random_but_item";
}

export type Split = "scored" | "examples";

export interface Source {
  /** A hub repository, a folder or a file. */
  origin: string;
  revision: string | null;
  rows(split: Split, subject: string | null): Promise<Row[]>;
}

export interface Row {
  /** Such as `data.jsonl:12`. */
  place: string;
  fields: JsonObject;
}

export type Question = MultipleChoice | Completion | OpenQuestion | Passage;

export interface MultipleChoice {
  type: "multiple_choice";
  /** The question as a person would read it, without its options. */
  stem: string;
  options: Option[];
  gold: number;
}

/** Most tasks vary the answer after one text; WinoGrande varies the text before one answer. */
interface Option {
  text: string;
  answer: string;
  /** The option as a person would read it. */
  label: string;
}

export interface Completion {
  type: "loglikelihood";
  text: string;
  answer: string;
}

export interface OpenQuestion {
  type: "generate_until";
  text: string;
  /** Any of them is right; examples show the first. */
  answers: string[];
  settings: Partial<Omit<Settings, "context">>;
  /** What the first metric takes the reply's answer to be, and whether each metric accepts it. */
  grade(reply: string): { prediction: string | null; correct: Record<string, boolean> };
}

export interface Passage {
  type: "loglikelihood_rolling";
  text: string;
  words: number;
  bytes: number;
}

export const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];

/** A question whose options are scored as continuations of one text. */
export function multipleChoice(text: string, answers: readonly string[], gold: number): MultipleChoice {
  const options = answers.map((answer) => ({ text, answer, label: answer }));
  return { type: "multiple_choice", stem: text.replace(/(?<!\s)\s*Answer:\s*$/, ""), options, gold };
}
