import { z } from "zod";

export const roleSchema = z.enum(["system", "user", "assistant"]);

export interface Message {
  role: z.infer<typeof roleSchema>;
  content: string;
}

export interface ToolCall {
  name: string;
  /** Parsed, or the raw text when the model wrote something that is not JSON. */
  arguments: unknown;
}
