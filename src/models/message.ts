import { z } from "zod";

/** The roles of a conversation without tools. */
export const roleSchema = z.enum(["system", "user", "assistant"]);

export interface Message {
  role: z.infer<typeof roleSchema> | "tool";
  content: string;
  /** On a user turn. */
  images?: Image[];
  /** On an assistant turn. */
  tool_calls?: ToolCall[];
  /** On a tool turn: the `id` of the call that it answers. */
  tool_call_id?: string;
}

export interface Image {
  /** Such as `image/png`. */
  media_type: string;
  base64: string;
}

export interface ToolCall {
  /** Pairs a call in a conversation with its result. */
  id?: string;
  name: string;
  /** Parsed, or the raw text when the model wrote something that is not JSON. */
  arguments: unknown;
}
