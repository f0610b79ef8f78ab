import { groupBy } from "../support/collections.js";
import { type FieldProblem, locate } from "../support/schema-problems.js";

export interface PlacedProblem extends FieldProblem {
  line: number;
}

const REPEATS_LISTED = 3;

/** One line for each problem of a file, and one in all for a problem that many of its cases have. */
export function wordProblems(file: string, problems: readonly PlacedProblem[]): string[] {
  const alike = groupBy(problems, (problem) => locate("", problem));
  return [...alike.values()]
    .flatMap((same) => {
      const distinct = [...new Map(same.map((problem) => [problem.line, problem])).values()];
      const [first, ...others] = distinct;
      if (!first || distinct.length <= REPEATS_LISTED) return distinct;
      const lines = others.slice(0, REPEATS_LISTED).map(({ line }) => line);
      const rest = others.length > lines.length ? ` and ${others.length - lines.length} more` : "";
      return { ...first, message: `${first.message} (also on lines ${lines.join(", ")}${rest})` };
    })
    .sort((a, b) => a.line - b.line)
    .map((problem) => locate(`${file}:${problem.line}`, problem));
}
