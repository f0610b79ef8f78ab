import type { Image, ToolCall } from "../../models/message.js";
import { isObject, type JsonObject } from "../../support/json.js";
import { Skip } from "../exchange.js";
import { asText, decoded, firstText, objectAt } from "../values.js";

/** What the parts of one turn add up to. */
export interface Content {
  texts: string[];
  images: Image[];
  calls: ToolCall[];
  results: ToolResult[];
}

export interface ToolResult {
  id?: string;
  name?: string;
  content: string;
}

export const IMAGE_MISSING = new Skip("it has an image that the file does not hold");

/** The first bytes of each kind of image, in base64. */
const IMAGE_STARTS = { iVBORw0KGg: "png", "/9j/": "jpeg", R0lGOD: "gif", UklGR: "webp" };

/** Reads text, or the typed parts of OpenAI, Anthropic, Gemini, OpenTelemetry and the AI SDK. */
export function contentOf(value: unknown): Content {
  const content: Content = { texts: [], images: [], calls: [], results: [] };
  for (const part of [value].flat()) {
    if (isObject(part)) addPart(content, part);
    else if (part !== null && part !== undefined) content.texts.push(asText(part));
  }
  return content;
}

function addPart(content: Content, part: JsonObject): void {
  const type = asText(part.type).replace("-", "_");
  const call = part.function_call ?? part.functionCall;
  const result = part.function_response ?? part.functionResponse;
  if (/reasoning|thinking/.test(type) || part.thought === true) return;
  if (part.toolUse || part.toolResult) throw new Skip("it has tool calls in Bedrock's form");
  if (call || /^(tool_use|tool_call|function_call)$/.test(type)) content.calls.push(callOf(call ?? part));
  else if (result || /^(tool_result|tool_call_response)$/.test(type))
    content.results.push(resultOf(objectAt(result ?? part)));
  else if (type.includes("image") || part.modality === "image" || part.inline_data || part.inlineData)
    content.images.push(imageOf(part));
  else if (/audio|video|file|document|blob|uri/.test(type)) throw new Skip("it has audio, video or a file");
  else content.texts.push(asText(part.text ?? part.content ?? part.refusal ?? (type ? "" : part)));
}

export function callOf(value: unknown): ToolCall {
  const outer = objectAt(value);
  const call = isObject(outer.function) ? outer.function : outer;
  const name = firstText(call.name, call.toolName);
  if (!name) throw new Skip("it has a tool call without a name");
  return {
    id: firstText(outer.call_id, outer.tool_call_id, outer.toolCallId, outer.id),
    name,
    arguments: decoded(call.arguments ?? call.args ?? call.input) || {},
  };
}

export function resultOf(part: JsonObject): ToolResult {
  return {
    id: firstText(part.call_id, part.tool_call_id, part.tool_use_id, part.toolCallId, part.id),
    name: firstText(part.tool_name, part.toolName, part.name),
    content: resultText(part.content ?? part.output ?? part.response ?? part.result),
  };
}

/** A result is text, text parts, or any JSON. */
function resultText(value: unknown): string {
  const isTextPart = (part: unknown): boolean => isObject(part) && /text$/.test(asText(part.type));
  const isParts = Array.isArray(value) && value.length > 0 && value.every(isTextPart);
  return isParts ? contentOf(value).texts.join("\n") : asText(value);
}

/** From bare base64, a data URL, or a part that holds either. An address is never fetched. */
export function imageOf(value: unknown): Image {
  if (isObject(value)) {
    const { image_url, image, source, inline_data, inlineData, url, data, content } = value;
    return imageOf(image_url ?? image ?? source ?? inline_data ?? inlineData ?? url ?? data ?? content);
  }
  const base64 = asText(value).replace(/^data:[^,]{0,100},/, "");
  const kind = Object.entries(IMAGE_STARTS).find(([start]) => base64.startsWith(start))?.[1];
  if (!kind) throw IMAGE_MISSING;
  return { media_type: `image/${kind}`, base64 };
}
