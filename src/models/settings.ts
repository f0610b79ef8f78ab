import { z } from "zod";

export const settingsSchema = z.strictObject({
  temperature: z.number().min(0),
  seed: z.int().min(0),
  top_p: z.number().gt(0).max(1),
  top_k: z.int().min(0).describe("0 turns it off"),
  repeat_penalty: z.number().positive().describe("1 turns it off"),
  context: z.int().positive().describe("Context size in tokens"),
  max_tokens: z.int().positive().describe("Most output tokens, reasoning included"),
  stop: z.array(z.string().min(1)),
  think: z.enum(["on", "off", "default"]),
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
