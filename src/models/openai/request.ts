import type { JsonObject } from "../../support/json.js";
import { functionTools, type Request } from "../model.js";
import { type Settings, samplingFields, templateOptions, withoutOmitted } from "../settings.js";
import { openAiMessages } from "./messages.js";

/** Some servers pass the switch on to the template, and others read `reasoning_effort`, so both are sent. */
const EFFORTS: Partial<Record<Settings["think"], string>> = { off: "none", on: "medium" };

/** `extra` holds what only one kind of server understands. */
export function bodyOf({ input, settings, tools, format }: Request, extra: JsonObject): JsonObject {
  const isRaw = typeof input === "string";
  const { think } = settings;
  return withoutOmitted(settings, {
    ...(isRaw ? { prompt: input } : { messages: openAiMessages(input) }),
    stream: true,
    stream_options: { include_usage: true },
    ...samplingFields(settings),
    max_tokens: settings.max_tokens,
    stop: settings.stop.length > 0 ? settings.stop : undefined,
    chat_template_kwargs: templateOptions(settings),
    reasoning_effort: isRaw || think === "default" ? undefined : (EFFORTS[think] ?? think),
    tools: functionTools(tools),
    // llama-server ignores `json_object`, and LM Studio refuses it; both honour a schema.
    response_format: format && {
      type: "json_schema",
      json_schema: { name: "answer", schema: format === "json" ? { type: "object" } : format },
    },
    ...extra,
  });
}
