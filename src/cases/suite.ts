import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../support/errors.js";
import type { KeyPath } from "../support/files/yaml.js";
import { isObject } from "../support/json.js";
import { LIMITS } from "../support/limits.js";
import { packagePath } from "../support/paths.js";
import { type FieldProblem, locate, problemList, validate } from "../support/schema-problems.js";
import { nearest, suggest } from "../support/suggest.js";
import { countOf } from "../support/text.js";
import { type Case, type Example, JOB_OF_KIND, type WrittenCase, writtenCaseSchema } from "./case.js";
import { doubtsAbout, problemsOf, type Vocabulary } from "./coherence.js";
import { DocumentReader } from "./documents.js";
import { caseFilesAt, type Entry, readEntries } from "./files.js";
import { type JobRules, withJobRules } from "./job-rules.js";
import { resolveCase } from "./resolve.js";

export const CASES_FOLDER = "cases";
export const STARTER_SUITE = packagePath("suites", "starter");

export interface SuiteOptions extends Vocabulary {
  rules: JobRules;
  /** Folders that `documents` may be read from, beside the current one. */
  allowDocuments: readonly string[];
}

export interface Suite {
  cases: Case[];
  /** By case id: where it is written, and its example answers. */
  origins: Map<string, { place: string; good: Example[]; bad: Example[] }>;
  warnings: string[];
}

export function defaultCasePaths(): string[] {
  return [existsSync(CASES_FOLDER) ? CASES_FOLDER : STARTER_SUITE];
}

/** Reads and validates every case. All problems of all files are thrown together. */
export function loadSuite(paths: readonly string[], options: SuiteOptions): Suite {
  const loader = new SuiteLoader(options);
  const files = new Map(paths.flatMap(caseFilesAt).map((file) => [resolve(file), file]));
  for (const file of files.values()) loader.addFile(file);
  const { suite, problems } = loader;
  if (problems.length > 0) throw problemList(problems);
  if (suite.cases.length === 0) {
    throw new InputError(
      `There are no cases in ${paths.join(", ")}.`,
      "swapgate init writes some to start from.",
    );
  }
  return { ...suite, warnings: [...suite.warnings, ...misspeltJobs(suite.cases, options.rules)] };
}

/** The cases whose id or job is named. */
export function selectCases(cases: readonly Case[], names: readonly string[]): Case[] {
  const known = new Set(cases.flatMap(({ id, job }) => [job, id]));
  const unknown = names.find((name) => !known.has(name));
  if (unknown !== undefined)
    throw new InputError(`No case or job is named "${unknown}".`, suggest(unknown, [...known]));
  return cases.filter(({ id, job }) => names.includes(id) || names.includes(job));
}

class SuiteLoader {
  readonly suite: Suite = { cases: [], origins: new Map(), warnings: [] };
  readonly problems: string[] = [];
  readonly #options: SuiteOptions;
  readonly #documents: DocumentReader;
  readonly #places = new Map<string, string>();
  #count = 0;

  constructor(options: SuiteOptions) {
    this.#options = options;
    this.#documents = new DocumentReader([".", ...options.allowDocuments]);
  }

  addFile(file: string): void {
    try {
      for (const entry of readEntries(file)) this.#addEntry(file, entry);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      // It goes first, so that a long list of lesser problems cannot hide it.
      this.problems.unshift(`${error.message} ${error.remedy}`);
    }
  }

  #addEntry(file: string, entry: Entry): void {
    this.#count += 1;
    if (this.#count > LIMITS.cases) {
      throw new InputError(
        `${file} passes the limit of ${countOf(LIMITS.cases, "case")}.`,
        "Split the suite.",
      );
    }
    const placeOf = (keys: KeyPath): string => `${file}:${entry.lineOf(keys)}`;
    const problems = [...(entry.problems ?? []), ...this.#claimId(entry.value, placeOf([]))];
    const checked =
      entry.value === undefined ? { problems: [] } : validate(writtenCaseSchema, withoutNulls(entry.value));
    if ("problems" in checked) problems.push(...checked.problems);
    else problems.push(...this.#addCase(checked.value, file, placeOf([])));
    for (const problem of problems) this.problems.push(locate(placeOf(problem.keys), problem));
  }

  #claimId(value: unknown, place: string): FieldProblem[] {
    if (!isObject(value) || value.id === undefined) return [];
    const id = String(value.id).trim();
    const first = this.#places.get(id);
    if (first)
      return [{ keys: ["id"], message: `"${id}" is already used at ${first}; give each case its own` }];
    this.#places.set(id, place);
    return [];
  }

  #addCase(written: WrittenCase, file: string, place: string): FieldProblem[] {
    const { testCase, problems } = resolveCase(written, file, this.#documents);
    const { good = [], bad = [] } = written;
    this.suite.cases.push(withJobRules(testCase, this.#options.rules));
    this.suite.origins.set(testCase.id, { place, good, bad });
    for (const doubt of doubtsAbout(testCase)) this.suite.warnings.push(`${place}: ${testCase.id}: ${doubt}`);
    return [...problems, ...problemsOf(testCase, this.#options)];
  }
}

/** Exports write null for an empty field. Beside tools, a null `expect_call` could also mean "none", so it is refused. */
function withoutNulls(value: unknown): unknown {
  if (!isObject(value)) return value;
  const kept = ([field, item]: [string, unknown]): boolean =>
    item !== null || (field === "expect_call" && Boolean(value.tools)) || !(field in writtenCaseSchema.shape);
  return Object.fromEntries(Object.entries(value).filter(kept));
}

/** Limits under a misspelt job would apply to nothing. */
function misspeltJobs(cases: readonly Case[], rules: JobRules): string[] {
  const jobs = [...new Set(cases.map(({ job }) => job))];
  return Object.keys(rules.jobs ?? {}).flatMap((job) => {
    const meant = jobs.includes(job) ? undefined : (JOB_OF_KIND.get(job) ?? nearest(job, jobs));
    return meant
      ? [`The configuration sets limits for "${job}", but no case has that job. Did you mean "${meant}"?`]
      : [];
  });
}
