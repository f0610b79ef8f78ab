import { z } from "zod";
import { InputError } from "./errors.js";
import type { KeyPath, YamlFile } from "./files/yaml.js";
import { suggest } from "./suggest.js";
import { excerpt } from "./text.js";

export interface FieldProblem {
  keys: KeyPath;
  message: string;
}

const PROBLEMS_SHOWN = 50;
const KEYS_SHOWN = 10;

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

/** On one line, for a value that has one place in its file. */
export function onOneLine(problems: readonly FieldProblem[]): string {
  return problems.map(({ keys, message }) => `${keys.join(".")}: ${message}`).join("; ");
}

export function problemList(problems: readonly string[], remedy?: string): InputError {
  const hidden = problems.length - PROBLEMS_SHOWN;
  const lines = [...problems.slice(0, PROBLEMS_SHOWN), ...(hidden > 0 ? [`and ${hidden} more`] : [])];
  return new InputError(lines.join("\n"), remedy);
}

const TYPE_WORDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "names with their values, as in {name: value}",
  record: "names with their values, as in {name: value}",
};

/** Plain words in place of zod's own. Undefined leaves its message. */
function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      if (issue.input === undefined) return "is missing";
      return `${issue.input === null ? "is empty, and " : ""}should be ${TYPE_WORDS[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `should be ${issue.values.length > 1 ? "one of: " : ""}${issue.values.join(", ")}`;
    case "too_small":
      if (typeof issue.input === "number")
        return `should be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
      return issue.minimum === 1 ? "is empty" : undefined;
    case "too_big":
      if (Array.isArray(issue.input)) return `should list at most ${issue.maximum}`;
      if (typeof issue.input !== "number") return undefined;
      return `should be ${issue.inclusive ? "at most" : "less than"} ${issue.maximum}`;
    case "unrecognized_keys": {
      if (!(issue.inst instanceof z.ZodObject)) return undefined;
      const known = Object.keys(issue.inst.shape);
      const unknown = issue.keys.slice(0, KEYS_SHOWN);
      return unknown.map((key) => `unknown field "${excerpt(key, 80)}". ${suggest(key, known)}`).join(" ");
    }
    default:
      return undefined;
  }
}
