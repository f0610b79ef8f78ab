import { type JsonObject, stringifyJson } from "../../support/json.js";
import type { Image, Message, ToolCall } from "../message.js";

/** The OpenAI routes take arguments as text, and images as parts of the content. */
export function openAiMessages(messages: readonly Message[]): JsonObject[] {
  return messages.map(({ role, content, images, tool_calls, tool_call_id }) => ({
    role,
    content: images?.length ? [...images.map(imagePart), { type: "text", text: content }] : content,
    tool_calls: tool_calls?.map(callOf),
    tool_call_id,
  }));
}

function imagePart({ media_type, base64 }: Image): JsonObject {
  return { type: "image_url", image_url: { url: `data:${media_type};base64,${base64}` } };
}

function callOf({ id, name, arguments: given }: ToolCall): JsonObject {
  return { id, type: "function", function: { name, arguments: stringifyJson(given) } };
}
