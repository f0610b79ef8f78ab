import type { z } from "zod";
import { caseFilesAt } from "../cases/files.js";
import { promptHash } from "../cases/hashes.js";
import { CASES_FOLDER } from "../cases/suite.js";
import { turnCount } from "../cases/turns.js";
import type { Checker } from "../checks/checker.js";
import type { Config } from "../config/config.js";
import { openProject, type SuiteChoices, suiteOptionsOf } from "../config/project.js";
import type { GateRecord } from "../evals/gate/record.js";
import { labelAmong } from "../evals/gate/view/labels.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { sha256, sha256OfJson } from "../support/hash.js";
import { isSameJson } from "../support/json.js";
import type { RunAnswer } from "./answers.js";
import { CaseFile, editedMeanwhile, type FiledCase, type Snapshot } from "./case-file.js";
import { type decisionSchema, isKept, outcomeOf } from "./decisions.js";
import { CaseTurn } from "./turn.js";

const UNDO_STEPS = 100;

interface Tally {
  answers: number;
  passing: number;
  /** Samples that the checks contradict. */
  contradictions: number;
}

/** A case in the list. */
export interface Row extends Tally {
  /** Stands for the id in the page and its address. */
  key: string;
  filed: FiledCase;
  kept: boolean;
}

interface Step {
  key: string;
  summary: string;
  file: CaseFile;
  before: Snapshot;
  after: Snapshot;
}

/** The state of one `curate` command: the case files, the records' answers, and the decisions that can be undone. */
export class Curation {
  readonly #files: readonly CaseFile[];
  readonly #checker: Checker;
  readonly #runs: Map<string, RunAnswer[]>;
  readonly #tallies = new WeakMap<object, Tally>();
  readonly #steps: Step[] = [];
  /** How many decisions were saved, and not undone. */
  decisions = 0;

  private constructor(files: readonly CaseFile[], checker: Checker, records: readonly GateRecord[]) {
    this.#files = files;
    this.#checker = checker;
    const answers = records.flatMap((record) => {
      const run = labelAmong(records, record);
      return record.results.map((result) => ({ run, result }));
    });
    this.#runs = groupBy(answers, ({ result }) => result.id);
  }

  /** Does not fall back to the starter suite, whose files belong to the package. */
  static async open(
    choices: SuiteChoices,
    config: Config,
    records: readonly GateRecord[],
  ): Promise<Curation> {
    const paths = choices.cases ?? config.cases ?? [CASES_FOLDER];
    const { checker } = await openProject({ ...choices, cases: paths }, config);
    const options = suiteOptionsOf(choices, config);
    const files = caseFilesAt(paths).map((path) => new CaseFile(path, options));
    return new Curation(files, checker, records);
  }

  get cases(): FiledCase[] {
    return this.#files.flatMap(({ snapshot }) => snapshot.cases);
  }

  get canUndo(): boolean {
    return this.#steps.length > 0;
  }

  /** How many of a record's results answer a case as it stands now. */
  answersIn({ results }: GateRecord): number {
    const asked = new Map(this.cases.map(({ testCase }) => [testCase.id, promptHash(testCase)]));
    return results.filter(({ id, prompt_hash }) => asked.get(id) === prompt_hash).length;
  }

  /** Takes in edits by other programs. Gives a message for each file that is not valid now. */
  reload(): string[] {
    return this.#files.flatMap((file) => {
      try {
        file.reload();
        return [];
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        return `${error.message} Mend ${file.path} to go on with its cases.`;
      }
    });
  }

  /** By job, in the order of the files. */
  async rows(): Promise<Row[]> {
    const rows: Row[] = [];
    for (const filed of [...groupBy(this.cases, ({ testCase }) => testCase.job).values()].flat()) {
      const tally = this.#tallies.get(filed.testCase) ?? (await this.#tally(filed));
      this.#tallies.set(filed.testCase, tally);
      rows.push({ key: keyOf(filed), filed, kept: isKept(filed.fields), ...tally });
    }
    return rows;
  }

  turnOf(filed: FiledCase, turn: number): CaseTurn {
    const number = Math.min(turn, turnCount(filed.testCase));
    return new CaseTurn(filed, number, this.#checker, this.#runs.get(filed.testCase.id) ?? []);
  }

  /** Saves a decision on the case that the page showed as `version`, and says what was done. */
  async decide(
    { key, turn, version }: { key: string; turn: number; version: string },
    decision: z.output<typeof decisionSchema>,
  ): Promise<string> {
    const filed = this.cases.find((each) => keyOf(each) === key);
    if (!filed) throw new InputError("That case was removed meanwhile.");
    const { file } = filed;
    if (file.reload() || versionOf(filed) !== version) throw editedMeanwhile(file.path);
    const { fields, summary } = await outcomeOf(decision, this.turnOf(filed, turn));
    if (isSameJson(fields, filed.fields)) return summary;
    const before = file.snapshot;
    file.save(filed, fields);
    this.#steps.push({ key, summary, file, before, after: file.snapshot });
    if (this.#steps.length > UNDO_STEPS) this.#steps.shift();
    this.decisions += 1;
    return summary;
  }

  undo(): Pick<Step, "key" | "summary"> {
    const step = this.#steps.at(-1);
    if (!step) throw new InputError("There is nothing to undo.");
    step.file.reload();
    if (!step.file.snapshot.bytes.equals(step.after.bytes)) {
      throw new InputError(`${step.file.path} was edited since, and undoing would lose that edit.`);
    }
    step.file.restore(step.before);
    this.#steps.pop();
    this.decisions -= 1;
    return step;
  }

  async #tally(filed: FiledCase): Promise<Tally> {
    const tally = { answers: 0, passing: 0, contradictions: 0 };
    for (let turn = 1; turn <= turnCount(filed.testCase); turn += 1) {
      for (const { passes, contradicts } of await this.turnOf(filed, turn).judgeAll()) {
        tally.answers += 1;
        tally.passing += Number(passes);
        tally.contradictions += Number(contradicts);
      }
    }
    return tally;
  }
}

export function versionOf({ fields }: FiledCase): string {
  return sha256OfJson(fields).slice(0, 16);
}

function keyOf({ testCase }: FiledCase): string {
  return sha256(testCase.id).slice(0, 16);
}
