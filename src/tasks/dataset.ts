import { shuffled } from "../stats/random.js";
import { InputError } from "../support/errors.js";
import type { Control } from "../support/progress.js";
import { suggest } from "../support/suggest.js";
import { atRow } from "./data/rows.js";
import type { Question, Row, Source, Task } from "./task.js";

/** Which of a task's items to score, and where to read them. */
export interface Selection {
  /** The first rows of each subject; below 1, that share of them. */
  limit?: number;
  /** This many items in all, drawn at random. */
  sample?: number;
  /** The seed of `sample`. */
  sampleSeed?: number;
  /** Ignored by a task that has none. */
  subjects?: readonly string[];
  /** A folder to read instead of the hub. */
  data?: string;
}

export interface Item {
  /** `task/subject/index` or `task/index`, whatever else was selected. */
  id: string;
  subject: string | null;
  /** The row's position in its subject, from 0. */
  index: number;
  row: Row;
  question: Question;
}

export interface Dataset {
  task: Task;
  source: Source;
  /** In the order of the data. */
  items: Item[];
}

export const DEFAULT_SAMPLE_SEED = 42;

/** Reads and checks the selected rows, so that a bad one is found before any model is loaded. */
export async function loadDataset(task: Task, selection: Selection, control: Control = {}): Promise<Dataset> {
  const { limit, sample, sampleSeed = DEFAULT_SAMPLE_SEED } = selection;
  const subjects = subjectsOf(task, selection.subjects);
  const source = await task.open(selection.data, control);
  const bySubject = [];
  for (const subject of subjects) {
    const rows = await source.rows("scored", subject);
    if (rows.length === 0) {
      throw new InputError(
        `${source.origin} has no rows of ${subject ?? task.name}.`,
        "Check the data file.",
      );
    }
    const kept = rows.slice(0, limit && limit < 1 ? Math.ceil(limit * rows.length) : limit);
    bySubject.push(kept.map((row, index) => ({ subject, index, row })));
  }
  const available = bySubject.flat();
  const drawn = new Set(sample ? shuffled(available, sampleSeed).slice(0, sample) : available);
  const items = available
    .filter((entry) => drawn.has(entry))
    .map((entry) => ({
      ...entry,
      id: [task.name, entry.subject, entry.index].filter((part) => part !== null).join("/"),
      question: questionAt(task, entry.row),
    }));
  return { task, source, items };
}

export function questionAt(task: Task, row: Row): Question {
  return atRow(row, () => {
    const question = task.question(row.fields);
    if (question.type !== "multiple_choice") return question;
    const count = question.options.length;
    if (count < 2) throw new InputError("there are fewer than two choices.", "Check the row.");
    if (question.gold in question.options) return question;
    throw new InputError(`the right answer is none of the ${count} choices.`, "Positions count from 0.");
  });
}

function subjectsOf({ name, subjects }: Task, wanted: readonly string[] | undefined): (string | null)[] {
  if (!subjects) return [null];
  const known = Object.keys(subjects);
  const names = wanted?.map((subject) => subject.trim().toLowerCase().replace(/[ -]/g, "_")) ?? known;
  const unknown = names.find((subject) => !known.includes(subject));
  if (unknown === undefined) return known.filter((subject) => names.includes(subject));
  throw new InputError(`${name} has no subject "${unknown}".`, suggest(unknown, known));
}
