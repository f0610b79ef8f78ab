import type { Tool } from "../models/model.js";
import { toolsCalledInText } from "../models/reply/written-calls.js";

export const CAME_AS_TEXT =
  "The call came as text, which an app would not run. Check that the server's tool parser and chat template suit this model.";

/** The tools that the answer calls in its text. */
export function callsAsText(answer: string, tools: readonly Tool[]): string[] {
  const offered = tools.map(({ name }) => name);
  return offered.length === 0 ? [] : toolsCalledInText(answer, offered);
}
