import type { KeyPath } from "../support/files/yaml.js";
import type { FieldProblem } from "../support/schema-problems.js";

/** One case as its file holds it, with the file's defaults, not yet validated. */
export interface Entry {
  /** Undefined when the case could not be parsed at all. */
  value: unknown;
  problems?: FieldProblem[];
  /** Warnings about the file as a whole. */
  doubts?: string[];
  /** The fields of `value` that come from the defaults. */
  inherited?: string[];
  lineOf(keys: KeyPath): number;
  /** As in `YamlFile`. JSON has none, since its numbers have one reading everywhere. */
  wordAt?(keys: KeyPath): string;
}
