import { z } from "zod";
import { InputError } from "./errors.js";
import type { KeyPath, YamlFile } from "./files/yaml.js";
import { suggest } from "./suggest.js";

export interface FieldProblem {
  keys: KeyPath;
  message: string;
}

const PROBLEMS_SHOWN = 50;

/** Validates what a user wrote, wording each problem for them and suggesting the right field name. */
export function validate<T>(
  schema: z.ZodType<T>,
  input: unknown,
): { value: T } | { problems: FieldProblem[] } {
  const parsed = schema.safeParse(input, { error: wordIssue });
  if (parsed.success) return { value: parsed.data };
  return { problems: parsed.error.issues.flatMap((issue) => problemsIn(issue, [])) };
}

/** A value that has the outward form of just one choice in a union gets that choice's own problems. */
function problemsIn(issue: z.core.$ZodIssue, outer: KeyPath): FieldProblem[] {
  const keys = [...outer, ...issue.path];
  const [meant, other] = (issue.code === "invalid_union" ? issue.errors : []).filter((issues) =>
    issues.every(({ path, code }) => path.length > 0 || code === "unrecognized_keys"),
  );
  if (!meant || other) return [{ keys, message: issue.message }];
  return meant.flatMap((inner) => problemsIn(inner, keys));
}

/** The content of a YAML file, or one error that lists every problem with its line. */
export function validateYaml<T>(schema: z.ZodType<T>, path: string, file: YamlFile): T {
  const checked = validate(schema, file.value ?? {});
  if ("value" in checked) return checked.value;
  throw problemList(
    checked.problems.map((problem) => locate(`${path}:${file.lineOf(problem.keys)}`, problem)),
  );
}

export function locate(place: string, { keys, message }: FieldProblem): string {
  return keys.length > 0 ? `${place}: ${keys.join(".")}: ${message}` : `${place}: ${message}`;
}

export function problemList(problems: readonly string[], remedy?: string): InputError {
  const hidden = problems.length - PROBLEMS_SHOWN;
  const lines = [...problems.slice(0, PROBLEMS_SHOWN), ...(hidden > 0 ? [`and ${hidden} more`] : [])];
  return new InputError(lines.join("\n"), remedy);
}

function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type" && issue.input === undefined) return "is missing";
  if (issue.code !== "unrecognized_keys" || !(issue.inst instanceof z.ZodObject)) return undefined;
  const known = Object.keys(issue.inst.shape);
  return issue.keys.map((key) => `unknown field "${key}". ${suggest(key, known)}`).join(" ");
}
