import type { Case } from "../cases/case.js";
import { newCallId, type Turn } from "../cases/history.js";
import { turnOf } from "../cases/request.js";
import type { ToolCall } from "../models/message.js";
import { isObject, nestsDeeperThan } from "../support/json.js";
import { LIMITS } from "../support/limits.js";
import type { Step } from "./steps.js";

/** What follows a case's own messages when a reply in `turn` is due: replies, results and follow-ups. */
export function laterTurns(testCase: Case, steps: readonly Step[], turn: number): Turn[] {
  const { messages = [], follow_ups = [] } = testCase;
  const taken = new Set(messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id)));
  return steps.flatMap((step, index) => {
    const followUp = (steps[index + 1]?.turn ?? turn) > step.turn ? follow_ups[step.turn - 1] : undefined;
    return [...turnsOf(step, taken), ...(followUp ? [turnOf(followUp)] : [])];
  });
}

function turnsOf({ output, tool_calls, tool_results = [] }: Step, taken: Set<string>): Turn[] {
  if (tool_calls.length === 0) return [{ role: "assistant", content: output }];
  const calls = tool_calls.map(({ id, name, arguments: given }: ToolCall) => ({
    id: id && !taken.has(id) && taken.add(id) ? id : newCallId(taken),
    name,
    // A server would refuse broken arguments, and turn the model's failure into an error of the set-up.
    arguments: isObject(given) && !nestsDeeperThan(given, LIMITS.nesting) ? given : {},
  }));
  return [
    { role: "assistant", content: output, tool_calls: calls },
    ...calls.map(
      ({ id }, index): Turn => ({ role: "tool", content: tool_results[index] ?? "", tool_call_id: id }),
    ),
  ];
}
