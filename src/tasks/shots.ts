import { isDeepStrictEqual } from "node:util";
import { InputError } from "../support/errors.js";
import { memoize } from "../support/memoize.js";
import { type Dataset, type Item, questionAt } from "./dataset.js";
import { pythonSampler } from "./python/random.js";
import type { Question, Row, ShotRule } from "./task.js";

export interface Example {
  row: Row;
  question: Question;
}

const HARNESS_SEED = 1234;

/** Each item's examples: the ones that lm-evaluation-harness gives it in a run of the whole task. */
export async function chooseShots(
  { task, source, items }: Dataset,
  count: number,
): Promise<Map<Item, Example[]>> {
  const shots = new Map<Item, Example[]>();
  if (count === 0) return shots;
  const exampleOf = memoize((row: Row): Example => ({ row, question: questionAt(task, row) }));
  for (const subject of new Set(items.map((item) => item.subject))) {
    const pool = await source.rows("examples", subject);
    const draw = exampleSampler(pool, count, task.shots.pick);
    for (const item of items.filter((candidate) => candidate.subject === subject)) {
      const rows = draw(item);
      if (rows.length < count) {
        throw new InputError(
          `${count} shots were asked for, but ${subject ?? task.name} has only ${rows.length} examples.`,
          `Use at most ${rows.length}.`,
        );
      }
      shots.set(item, rows.map(exampleOf));
    }
  }
  return shots;
}

/** Takes items in the order of the data. Returns all that there is when that is too few. */
function exampleSampler(pool: Row[], count: number, pick: ShotRule["pick"]): (item: Item) => Row[] {
  const sample = pythonSampler(HARNESS_SEED);
  const size = Math.min(pool.length, pick === "random_but_item" ? count + 1 : count);
  let draws = 0;
  return ({ index, row }) => {
    let drawn = pool.slice(0, count + 1);
    // Rows that are not scored still use up their random numbers.
    for (; pick !== "first" && draws <= index; draws += 1) {
      drawn = sample(pool.length, size).flatMap((place) => pool[place] ?? []);
    }
    // Unlike the harness, never show an item its own answer, even when the data repeats it.
    const isOther = (example: Row): boolean => !isDeepStrictEqual(example.fields, row.fields);
    const others = drawn.filter(isOther);
    const enough = others.length >= count ? others : [...new Set([...others, ...pool])].filter(isOther);
    return enough.slice(0, count);
  };
}
