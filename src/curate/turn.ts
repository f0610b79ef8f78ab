import type { Case } from "../cases/case.js";
import { EXPECTATION_FIELDS } from "../cases/check-fields.js";
import { caseOfTurn } from "../cases/turns.js";
import type { Checker, Judgement } from "../checks/checker.js";
import type { Finding } from "../checks/finding.js";
import { isPassing } from "../checks/status.js";
import { judgeExample } from "../evals/gate/examples.js";
import { InputError } from "../support/errors.js";
import type { JsonObject } from "../support/json.js";
import { type Answer, answersTo, hasLabel, type RunAnswer } from "./answers.js";
import type { FiledCase } from "./case-file.js";
import { fieldsOfTurn, withTurnChanges } from "./fields.js";

export interface JudgedAnswer extends Answer {
  judgement: Judgement;
  passes: boolean;
  /** It is a good sample that fails, or a bad one that passes. `validate` refuses both. */
  contradicts: boolean;
}

/**
 * One turn of a case with its answers. Every answer is judged as `validate` judges a sample, without its
 * time and memory, so that what passes here passes there.
 */
export class CaseTurn {
  readonly filed: FiledCase;
  readonly number: number;
  readonly answers: readonly Answer[];
  readonly #checker: Checker;
  readonly #runs: readonly RunAnswer[];

  constructor(filed: FiledCase, number: number, checker: Checker, runs: readonly RunAnswer[]) {
    this.filed = filed;
    this.number = number;
    this.answers = answersTo(filed, number, runs);
    this.#checker = checker;
    this.#runs = runs;
  }

  /** The turn's fields as the file has them. */
  get fields(): JsonObject {
    return fieldsOfTurn(this.filed.fields, this.number);
  }

  /** The turn as the checks see it, with defaults and limits filled in. */
  get checks(): Case {
    return caseOfTurn(this.filed.testCase, this.number);
  }

  answer(key: string): Answer {
    const found = this.answers.find((answer) => answer.key === key);
    if (!found) throw new InputError("The case has no such answer.");
    return found;
  }

  /** The whole case's fields, with these changes to the turn. */
  changed(changes: JsonObject): JsonObject {
    return withTurnChanges(this.filed.fields, this.number, changes);
  }

  /** The turn as it would be after the changes, or undefined if they make no valid case. */
  with(changes: JsonObject): CaseTurn | undefined {
    const fields = this.changed(changes);
    try {
      const testCase = this.filed.file.preview(this.filed, fields);
      return new CaseTurn({ ...this.filed, fields, testCase }, this.number, this.#checker, this.#runs);
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }

  judge(answer: Answer): Promise<Judgement> {
    return judgeExample(this.#checker, this.filed.testCase, answer.example, this.number);
  }

  async judgeAll(): Promise<JudgedAnswer[]> {
    const judged: JudgedAnswer[] = [];
    for (const answer of this.answers) {
      const judgement = await this.judge(answer);
      const passes = isPassing(judgement.status);
      judged.push({ ...answer, judgement, passes, contradicts: hasLabel(answer, passes ? "bad" : "good") });
    }
    return judged;
  }

  /** What these checks alone hold against the answer, beyond what fails without any check. */
  async failuresOf(checks: Partial<Case>, answer: Answer): Promise<Finding[]> {
    const unset = Object.fromEntries([...EXPECTATION_FIELDS, "kind"].map((field) => [field, undefined]));
    const failures = async (added: Partial<Case>): Promise<Finding[]> => {
      const testCase = { ...this.checks, ...unset, follow_ups: undefined, ...added } as Case;
      const { findings } = await judgeExample(this.#checker, testCase, answer.example);
      return findings.filter(({ severity }) => severity === "fail");
    };
    const anyway = new Set((await failures({})).map(({ code, explanation }) => code + explanation));
    return (await failures(checks)).filter(({ code, explanation }) => !anyway.has(code + explanation));
  }
}
