import { existsSync } from "node:fs";
import { InputError } from "../support/errors.js";
import { isObject } from "../support/json.js";
import { LIMITS } from "../support/limits.js";
import { packagePath } from "../support/paths.js";
import { type FieldProblem, problemList, validate } from "../support/schema-problems.js";
import { nearest, suggest } from "../support/suggest.js";
import { countOf, excerpt } from "../support/text.js";
import { type Case, type Example, type WrittenCase, withoutNulls, writtenCaseSchema } from "./case.js";
import { problemsOf, type Vocabulary } from "./coherence.js";
import { DocumentReader } from "./documents.js";
import { doubtsAbout, doubtsAboutJobs } from "./doubts.js";
import type { Entry } from "./entry.js";
import { caseFilesAt, readEntries } from "./files.js";
import { groupingProblems } from "./grouping.js";
import { type JobRules, withJobRules } from "./job-rules.js";
import { type PlacedProblem, wordProblems } from "./problem-report.js";
import { resolveCase } from "./resolve.js";

export const CASES_FOLDER = "cases";
export const STARTER_SUITE = packagePath("suites", "starter");

export interface SuiteOptions extends Vocabulary {
  rules: JobRules;
  /** Folders that cases may name files in, beside the current one. */
  allowDocuments: readonly string[];
}

export interface Examples {
  good: Example[];
  bad: Example[];
}

export interface Suite {
  cases: Case[];
  /** By case id: where it is written, and the example answers of each of its turns. */
  origins: Map<string, { place: string; examples: Examples[] }>;
  warnings: string[];
}

export function defaultCasePaths(): string[] {
  return [existsSync(CASES_FOLDER) ? CASES_FOLDER : STARTER_SUITE];
}

/** Reads and validates every case. All problems of all files are thrown together. */
export function loadSuite(paths: readonly string[], options: SuiteOptions): Suite {
  const loader = new SuiteLoader(options);
  for (const file of caseFilesAt(paths)) loader.addFile(file);
  const { suite, problems } = loader;
  if (problems.length > 0) throw problemList(problems);
  if (suite.cases.length === 0) {
    throw new InputError(
      `There are no cases in ${paths.join(", ")}.`,
      "swapgate init writes some to start from.",
    );
  }
  return { ...suite, warnings: [...doubtsAboutJobs(suite.cases, options.rules), ...suite.warnings] };
}

/** As `loadSuite`, for one case of `file` that need not be saved yet. */
export function loadEntry(file: string, entry: Entry, options: SuiteOptions): Suite {
  const loader = new SuiteLoader(options);
  loader.addFile(file, () => [entry]);
  if (loader.problems.length > 0) throw problemList(loader.problems);
  return loader.suite;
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

  addFile(file: string, read: (file: string) => Iterable<Entry> = readEntries): void {
    const found: PlacedProblem[] = [];
    try {
      for (const entry of this.#counted(file, read(file))) {
        for (const problem of this.#addEntry(file, entry))
          found.push({ ...problem, line: entry.lineOf(problem.keys) });
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      // A problem with the whole file goes first, so that a long list of lesser ones cannot hide it.
      this.problems.unshift(`${error.message} ${error.remedy}`);
    }
    for (const problem of wordProblems(file, found)) this.problems.push(problem);
  }

  /** Counts the cases before any is validated, which takes far longer, so that too many are refused early. */
  #counted(file: string, entries: Iterable<Entry>): Entry[] {
    const all: Entry[] = [];
    for (const entry of entries) {
      if (all.length === 0) refuseOtherData(file, entry);
      all.push(entry);
      this.#count += 1;
      if (this.#count <= LIMITS.cases) continue;
      throw new InputError(
        `${file} passes the limit of ${countOf(LIMITS.cases, "case")}.`,
        "Split the suite.",
      );
    }
    return all;
  }

  #addEntry(file: string, entry: Entry): FieldProblem[] {
    for (const doubt of entry.doubts ?? []) this.suite.warnings.push(`${file}: ${doubt}`);
    if (entry.value === undefined) return entry.problems ?? [];
    const place = `${file}:${entry.lineOf([])}`;
    const checked = validate(writtenCaseSchema, withoutNulls(entry.value));
    return [
      ...(entry.problems ?? []),
      ...this.#claimId(entry.value, place),
      ...("problems" in checked ? checked.problems : this.#addCase(checked.value, entry, file, place)),
    ];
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

  #addCase(written: WrittenCase, entry: Entry, file: string, place: string): FieldProblem[] {
    const { testCase, problems, unusedVars } = resolveCase(written, file, this.#documents);
    const examples = [written, ...(written.follow_ups ?? [])].map(({ good = [], bad = [] }) => ({
      good,
      bad,
    }));
    this.suite.cases.push(withJobRules(testCase, this.#options.rules));
    this.suite.origins.set(testCase.id, { place, examples });

    const doubts = doubtsAbout(testCase, written, this.#options);
    for (const { isDoubt, ...problem } of groupingProblems(testCase, entry)) {
      if (isDoubt) doubts.push(`${problem.keys.join(".")}: ${problem.message}`);
      else problems.push(problem);
    }
    for (const name of entry.inherited?.includes("vars") ? [] : unusedVars)
      doubts.push(`vars.${name} is not used. Write {{${name}}} where it goes.`);
    for (const doubt of doubts) this.suite.warnings.push(`${place}: ${testCase.id}: ${doubt}`);
    return [...problems, ...problemsOf(testCase, this.#options)];
  }
}

/** An export or a record would otherwise get an error for each key of each of its objects. */
function refuseOtherData(file: string, { value }: Entry): void {
  if (!isObject(value) || ["prompt", "prompt_file", "messages"].some((field) => field in value)) return;
  const fields = Object.keys(writtenCaseSchema.shape);
  const strange = Object.keys(value).filter((key) => !nearest(key, fields));
  if (strange.length < 2 || strange.length * 2 <= Object.keys(value).length) return;
  if (value.type === "run")
    throw new InputError(
      `${file} is a record of a run, not a case file.`,
      "Move it out of the cases, to runs/.",
    );
  throw new InputError(
    `${file} does not look like a case file: its first entry has ${excerpt(strange.join(", "), 80)}.`,
    "A case needs an id and a prompt. swapgate import makes cases from chat exports and logs.",
  );
}
