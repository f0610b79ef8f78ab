import type { JsonObject } from "../../support/json.js";
import type { Message } from "../message.js";

/** Messages as transformers hands them to a chat template, which tests for a key's presence. */
export function templateMessages(messages: readonly Message[]): JsonObject[] {
  return messages.map(({ role, content, tool_calls, tool_call_id }) => ({
    role,
    content,
    ...(tool_calls && {
      tool_calls: tool_calls.map(({ id, ...call }) => ({ id, type: "function", function: call })),
    }),
    ...(tool_call_id !== undefined && { tool_call_id }),
  }));
}
