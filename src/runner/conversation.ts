import type { Case } from "../cases/case.js";
import { type CaseTool, DEFAULT_MAX_STEPS, hasResults } from "../cases/tools.js";
import { caseOfTurn, turnCount } from "../cases/turns.js";
import { type Checker, type Judgement, judgementOf } from "../checks/checker.js";
import { type Finding, failure, fault } from "../checks/finding.js";
import { matches } from "../checks/matchers.js";
import { isPassing } from "../checks/status.js";
import type { ToolCall } from "../models/message.js";
import { isObject } from "../support/json.js";
import { countOf } from "../support/text.js";
import { PatternTimeout } from "../support/time-limit.js";
import { type Reply, resourcesOf, type Step } from "./steps.js";

/** Models see it, so rewording it changes what every conversation sends. */
const NO_RESULT = "Error: this call has no result.";

/** The next reply in `turn`, from a model, a record or an example; or why there is none. */
export type ReplySource = (steps: readonly Step[], turn: number) => Promise<Reply | Finding>;

/** The course of a case: which reply is due, what its calls are answered with, and how each turn is judged. */
export class Conversation {
  readonly steps: Step[];
  readonly #case: Case;
  readonly #checker: Checker;

  constructor(testCase: Case, checker: Checker, earlier: readonly Step[] = []) {
    this.#case = testCase;
    this.#checker = checker;
    this.steps = earlier.map((step) => ({ ...step }));
  }

  /** Every turn, up to the first that does not pass. */
  async play(next: ReplySource): Promise<Judgement> {
    const turns: Judgement[] = [];
    for (let turn = 1; turn <= turnCount(this.#case); turn += 1) {
      const judgement = await this.playTurn(turn, next);
      turns.push(judgement);
      if (!isPassing(judgement.status)) break;
    }
    return joined(turns);
  }

  async playTurn(turn: number, next: ReplySource): Promise<Judgement> {
    const { max_steps = DEFAULT_MAX_STEPS } = caseOfTurn(this.#case, turn);
    const earlier: Reply[] = [];
    for (;;) {
      const reply = this.#answerCalls() ?? (await next(this.steps, turn));
      if ("code" in reply) return judgementOf([reply]);
      this.steps.push({ ...reply, turn, tool_results: undefined });
      if (!this.#awaitsResults(reply)) return this.#judge(turn, earlier, reply);
      if (earlier.length + 1 >= max_steps) {
        const judgement = await this.#judge(turn, earlier, reply);
        return { ...judgement, ...judgementOf([tooManySteps(max_steps), ...judgement.findings]) };
      }
      earlier.push(reply);
    }
  }

  #awaitsResults({ tool_calls, finish_reason }: Reply): boolean {
    const isWhole = finish_reason === "stop" || finish_reason === "tool_calls";
    return isWhole && tool_calls.length > 0 && hasResults(this.#case.tools);
  }

  /** Also before a follow-up, since servers refuse a call without a result. Returns why it could not. */
  #answerCalls(): Finding | undefined {
    const last = this.steps.at(-1);
    try {
      if (last?.tool_calls.length)
        last.tool_results = last.tool_calls.map((call) => resultOf(call, this.#case.tools ?? []));
      return undefined;
    } catch (error) {
      if (!(error instanceof PatternTimeout)) throw error;
      return fault("check_error:when", `${error.message} Simplify it: nested repeats such as (a+)+ do this.`);
    }
  }

  #judge(turn: number, earlier: readonly Reply[], last: Reply): Promise<Judgement> {
    const results = this.steps.flatMap(({ tool_results = [] }) => tool_results);
    return this.#checker.judge(
      caseOfTurn(this.#case, turn, results),
      earlier.length > 0 ? { ...last, ...resourcesOf([...earlier, last]) } : last,
      earlier.flatMap(({ tool_calls }) => tool_calls),
    );
  }
}

function resultOf(call: ToolCall, tools: readonly CaseTool[]): string {
  if (!isObject(call.arguments)) return NO_RESULT;
  const { results = [] } = tools.find(({ name }) => name === call.name) ?? {};
  return results.find(({ when = {} }) => matches(when, call.arguments))?.result ?? NO_RESULT;
}

function tooManySteps(limit: number): Finding {
  return failure(
    "too_many_steps",
    `The model was still calling tools after ${countOf(limit, "reply", "replies")}, the limit of max_steps.`,
  );
}

function joined(turns: readonly Judgement[]): Judgement {
  if (turns.length === 1 && turns[0]) return turns[0];
  const findings = turns.flatMap((judgement, index) =>
    judgement.findings.map((finding) =>
      index > 0 ? { ...finding, explanation: `Follow-up ${index}: ${finding.explanation}` } : finding,
    ),
  );
  const tables = turns.flatMap(({ flag_tables = [] }) => flag_tables);
  const distinct = [...new Map(tables.map((table) => [JSON.stringify(table), table])).values()];
  return { ...judgementOf(findings), flag_tables: distinct.length > 0 ? distinct : undefined };
}
