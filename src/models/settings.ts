import { z } from "zod";
import type { JsonObject } from "../support/json.js";

/** The fields of a request that a strict server may refuse. */
export const OMITTABLE = [
  "top_k",
  "min_p",
  "repeat_penalty",
  "repetition_penalty",
  "presence_penalty",
  "frequency_penalty",
  "dry_multiplier",
  "seed",
  "chat_template_kwargs",
  "reasoning_effort",
  "stream_options",
] as const;

export const settingsSchema = z.strictObject({
  temperature: z.number().min(0),
  seed: z.int().min(0),
  top_p: z.number().gt(0).max(1),
  top_k: z.int().min(0).describe("0 turns it off"),
  repeat_penalty: z.number().positive().describe("1 turns it off"),
  context: z.int().positive().describe("Context size in tokens"),
  max_tokens: z.int().positive().describe("Most output tokens, reasoning included"),
  stop: z.array(z.string().min(1)),
  think: z.enum(["on", "off", "low", "medium", "high", "default"]),
  omit: z
    .array(z.enum(OMITTABLE))
    .optional()
    .describe("Fields to leave out of requests, so that the server's own values hold"),
});

export type Settings = z.infer<typeof settingsSchema>;

/** Always sent in full, because every server has different defaults of its own. */
export const DEFAULT_SETTINGS: Settings = {
  temperature: 0,
  seed: 42,
  top_p: 1,
  top_k: 0,
  repeat_penalty: 1,
  context: 4096,
  max_tokens: 1024,
  stop: [],
  think: "default",
};

export function isThinkingLevel(think: string | null | undefined): think is "low" | "medium" | "high" {
  return think === "low" || think === "medium" || think === "high";
}

/** The variables through which chat templates take the thinking mode. */
export function templateOptions({ think }: Settings): JsonObject | undefined {
  if (think === "default") return undefined;
  const isOn = think !== "off";
  // Granite and DeepSeek call the switch `thinking`.
  return {
    enable_thinking: isOn,
    thinking: isOn,
    ...(isThinkingLevel(think) && { reasoning_effort: think }),
  };
}

/** Every sampler that a server has a default for, under the names that Ollama and the OpenAI routes share. */
export function samplingFields({ temperature, seed, top_p, top_k, repeat_penalty }: Settings): JsonObject {
  return {
    temperature,
    seed,
    top_p,
    top_k,
    min_p: 0,
    repeat_penalty,
    presence_penalty: 0,
    frequency_penalty: 0,
  };
}

export function withoutOmitted({ omit = [] }: Settings, fields: JsonObject): JsonObject {
  if (omit.length === 0) return fields;
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !omit.some((left) => left === name)));
}
