import type { Case } from "../../cases/case.js";
import { messagesOf, requestOf } from "../../cases/request.js";
import { ModelError } from "../../models/model.js";
import { DEFAULT_SETTINGS } from "../../models/settings.js";
import type { CaseResult } from "../../runner/result.js";
import type { QuantSubject } from "./comparison.js";
import type { AnswersLine } from "./record.js";

type Reply = Pick<CaseResult, "finish_reason" | "output" | "tool_calls">;
type Answers = Pick<AnswersLine, "answers" | "left_out" | "templated">;

/** The reference's answers, each after the prompt that its chat template makes of the case. */
export async function answersOf(
  { model, settings: chosen }: QuantSubject,
  cases: readonly Case[],
  results: readonly CaseResult[],
  signal: AbortSignal | undefined,
): Promise<Answers> {
  const found: Answers = { answers: [], left_out: [], templated: true };
  const byId = new Map(results.filter(({ attempt }) => attempt === 1).map((result) => [result.id, result]));
  for (const testCase of cases) {
    const { id } = testCase;
    const whole = byId.get(id);
    // Only the first reply of a conversation follows the case's own prompt.
    const result = whole?.steps?.[0] ?? whole;
    const reason = result ? obstacleTo(testCase, result) : "it was not run";
    if (reason !== undefined || !result) {
      found.left_out.push({ id, reason: reason ?? "" });
      continue;
    }
    const request = requestOf(testCase, { ...DEFAULT_SETTINGS, ...chosen });
    // Backends return thoughts without their markers, so the answer is scored as if none had come before it.
    const settings = { ...request.settings, ...(result.reasoning !== "" && { think: "off" as const }) };
    const prompt = await model.renderChat({ ...request, settings, signal }).catch((error: unknown) => {
      if (!(error instanceof ModelError && error.fault === "rejected")) throw error;
      found.templated = false;
      return request.input.map(({ content }) => `${content}\n\n`).join("");
    });
    found.answers.push({ id, prompt, answer: result.output });
  }
  return found;
}

function obstacleTo(testCase: Case, result: Reply): string | undefined {
  if (result.finish_reason === null) return "the reference's request failed";
  if (messagesOf(testCase).some(({ images }) => images?.length)) return "its prompt has images";
  if (result.output !== "") return undefined;
  return result.tool_calls.length > 0 ? "the reference only called a tool" : "the reference wrote no answer";
}
