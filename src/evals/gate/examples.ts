import type { Case, Example } from "../../cases/case.js";
import type { Checker, Judgement } from "../../checks/checker.js";
import { isPassing } from "../../checks/status.js";
import type { Project } from "../../config/project.js";
import { DEFAULT_SETTINGS } from "../../models/settings.js";
import { UNMEASURED } from "../../runner/measurement.js";

export interface ExampleTrial {
  tried: number;
  problems: string[];
  warnings: string[];
}

/** Puts each case's `good` and `bad` answers through its own checks. */
export async function tryExamples({ suite, checker }: Project): Promise<ExampleTrial> {
  const trial: ExampleTrial = { tried: 0, problems: [], warnings: [] };
  for (const testCase of suite.cases) {
    const origin = suite.origins.get(testCase.id);
    for (const field of ["good", "bad"] as const) {
      for (const [index, example] of origin?.[field].entries() ?? []) {
        const { status, failures, warnings, error } = await judgeExample(checker, testCase, example);
        const subject = `${origin?.place}: ${testCase.id}: ${field} example ${index + 1}`;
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
  }
  return trial;
}

export function judgeExample(checker: Checker, testCase: Case, example: Example): Promise<Judgement> {
  return checker.judge(testCase, {
    ...UNMEASURED,
    output: typeof example === "string" ? example : (example.answer ?? ""),
    tool_calls:
      typeof example === "string"
        ? []
        : [example.call ?? [], example.calls ?? []].flat().map((call) => ({ arguments: {}, ...call })),
    finish_reason: "stop",
    max_tokens: DEFAULT_SETTINGS.max_tokens,
    max_tokens_chosen: false,
  });
}
