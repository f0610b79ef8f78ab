import type { JsonObject } from "../../support/json.js";
import type { Message } from "../message.js";

/** Ollama takes arguments as an object and images as bare base64, and its templates want a result's tool by name. */
export function ollamaMessages(messages: readonly Message[]): JsonObject[] {
  const toolOfCall = new Map<string | undefined, string>();
  return messages.map(({ role, content, images, tool_calls, tool_call_id }) => {
    for (const { id, name } of tool_calls ?? []) toolOfCall.set(id, name);
    return {
      role,
      content,
      images: images?.map(({ base64 }) => base64),
      tool_calls: tool_calls?.map(({ id, ...call }) => ({ id, function: call })),
      ...(role === "tool" && { tool_call_id, tool_name: toolOfCall.get(tool_call_id) }),
    };
  });
}
