import type { Case, Example } from "../../cases/case.js";
import type { Examples } from "../../cases/suite.js";
import { hasResults } from "../../cases/tools.js";
import type { Checker, Judgement } from "../../checks/checker.js";
import { isPassing } from "../../checks/status.js";
import type { Project } from "../../config/project.js";
import { DEFAULT_SETTINGS } from "../../models/settings.js";
import { Conversation, type ReplySource } from "../../runner/conversation.js";
import { UNMEASURED } from "../../runner/measurement.js";
import type { Reply, Step } from "../../runner/steps.js";

export interface ExampleTrial {
  tried: number;
  problems: string[];
  warnings: string[];
}

/** Puts each case's `good` and `bad` answers, and those of its follow-ups, through their own checks. */
export async function tryExamples({ suite, checker }: Project): Promise<ExampleTrial> {
  const trial: ExampleTrial = { tried: 0, problems: [], warnings: [] };
  for (const testCase of suite.cases) {
    const { place, examples = [] } = suite.origins.get(testCase.id) ?? {};
    for await (const { field, name, judgement } of judgeAll(checker, testCase, examples)) {
      const { status, failures, warnings, error } = judgement;
      const subject = `${place}: ${testCase.id}: ${name}`;
      trial.tried += 1;
      if (status === "error") trial.problems.push(`${subject} cannot be judged: ${error}`);
      else if (field === "good" && !isPassing(status))
        trial.problems.push(`${subject} fails: ${failures.join(", ")}`);
      else if (field === "bad" && isPassing(status)) {
        // Without the program's manual here, an invented flag cannot be told from a real one.
        const unverified = warnings.find((code) => code.startsWith("unverified_flag"));
        if (unverified) trial.warnings.push(`${subject} cannot be judged on this machine: ${unverified}`);
        else trial.problems.push(`${subject} passes; tighten the checks`);
      }
    }
  }
  return trial;
}

/** A follow-up's examples come after the first good example of each earlier turn, whose results they may use. */
async function* judgeAll(
  checker: Checker,
  testCase: Case,
  turns: readonly Examples[],
): AsyncGenerator<{ field: keyof Examples; name: string; judgement: Judgement }> {
  let history: readonly Step[] = [];
  for (const [earlierTurns, examples] of turns.entries()) {
    const before = history;
    for (const field of ["good", "bad"] as const) {
      for (const [index, example] of examples[field].entries()) {
        const { judgement, steps } = await playExample(checker, testCase, example, earlierTurns + 1, before);
        if (field === "good" && index === 0) history = steps;
        const name = `${field} example ${index + 1}${earlierTurns > 0 ? ` of follow-up ${earlierTurns}` : ""}`;
        yield { field, name, judgement };
      }
    }
  }
}

export async function judgeExample(
  checker: Checker,
  testCase: Case,
  example: Example,
  turn = 1,
): Promise<Judgement> {
  return (await playExample(checker, testCase, example, turn, [])).judgement;
}

async function playExample(
  checker: Checker,
  testCase: Case,
  example: Example,
  turn: number,
  history: readonly Step[],
): Promise<{ judgement: Judgement; steps: Step[] }> {
  const { call, calls = [], answer } = typeof example === "string" ? { answer: example } : example;
  const made = [...(call ? [call] : []), ...calls].map((each) => ({ arguments: {}, ...each }));
  const takesTwoSteps = made.length > 0 && hasResults(testCase.tools);
  const replies = takesTwoSteps ? [replyOf("", made)] : [replyOf(answer ?? "", made)];
  const next: ReplySource = async () => replies.shift() ?? replyOf(answer ?? "", []);

  // An example that gives only calls says nothing about the reply after them.
  const severity = { ...testCase.severity, empty_answer: "warn" as const };
  const excused = takesTwoSteps && answer === undefined ? { ...testCase, severity } : testCase;
  const conversation = new Conversation(excused, checker, history);
  return { judgement: await conversation.playTurn(turn, next), steps: conversation.steps };
}

function replyOf(output: string, tool_calls: Reply["tool_calls"]): Reply {
  return {
    ...UNMEASURED,
    output,
    tool_calls,
    finish_reason: "stop",
    max_tokens: DEFAULT_SETTINGS.max_tokens,
    max_tokens_chosen: false,
  };
}
