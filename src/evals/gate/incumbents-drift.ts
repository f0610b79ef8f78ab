import { promptHash } from "../../cases/hashes.js";
import type { Project } from "../../config/project.js";
import type { Incumbent } from "./incumbents.js";

/** How one job's cases have changed since its incumbent ran them, by case id. */
export interface Drift {
  job: string;
  model: string;
  tuned: boolean;
  /** The prompt changed: the stored answer is to another question. */
  drifted: string[];
  /** Only the checks changed: the stored answer is judged again. */
  rescored: string[];
  added: string[];
  removed: string[];
}

/** Leaves out the jobs in which nothing changed, and those that have no case in this suite. */
export function driftAgainst(incumbents: readonly Incumbent[], { suite, checker }: Project): Drift[] {
  const today = new Set(suite.cases.map(({ id }) => id));
  return incumbents.flatMap(({ record: { header, results }, jobs }) => {
    const stored = new Map(results.map((result) => [result.id, result]));
    return jobs.flatMap((job) => {
      const cases = suite.cases.filter((testCase) => testCase.job === job);
      const changes: Omit<Drift, "job" | "model" | "tuned"> = {
        drifted: [],
        rescored: [],
        added: [],
        removed: [...stored.values()].flatMap((old) =>
          old.job === job && !today.has(old.id) ? [old.id] : [],
        ),
      };
      for (const testCase of cases) {
        const result = stored.get(testCase.id);
        if (!result) changes.added.push(testCase.id);
        else if (result.prompt_hash !== promptHash(testCase)) changes.drifted.push(testCase.id);
        else if (result.checks_hash !== checker.hashOf(testCase)) changes.rescored.push(testCase.id);
      }
      if (cases.length === 0 || Object.values(changes).flat().length === 0) return [];
      return [{ job, model: header.model.name, tuned: header.tuning !== null, ...changes }];
    });
  });
}
