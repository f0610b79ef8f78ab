import type { Case } from "../cases/case.js";
import { messagesOf } from "../cases/request.js";
import type { CaseResult } from "../runner/result.js";

/** All that a case sends, documents included. A lone question needs no role beside it. */
export function promptText(testCase: Case): string {
  const messages = messagesOf(testCase);
  return messages
    .map(({ role, content }) => (messages.length > 1 ? `[${role}]\n${content}` : content))
    .join("\n\n");
}

export function answerText({ output, tool_calls }: CaseResult): string {
  const calls = tool_calls.map((call) => `${call.name}(${JSON.stringify(call.arguments) ?? ""})`);
  return [output.trim(), ...calls].filter(Boolean).join("\n");
}
