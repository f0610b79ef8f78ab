import type { Exchange } from "./exchange.js";

/** How the prompts start that chat apps send for themselves. Open WebUI's retrieval prompt also has `### Task:`. */
const BACKGROUND: [purpose: string, start: RegExp][] = [
  ["title", /^(### Task:\s+)?(Generate|Create) a concise,? (\d-\d word )?(title|phrase)/],
  [
    "title",
    /^(Please )?(generate|write|create|provide|come up with) [^.\n]{0,60}\btitle\b[^.\n]{0,40}\b(this|the|our|following|above) (chat|conversation)/i,
  ],
  ["title", /^Based on the conversation above, can you please come up with a \d-\d word title/],
  ["title", /^Given the following\.\.\. please reply with a title for the chat/],
  ["tags", /^### Task:\s+Generate \S+ broad tags/],
  ["follow-ups", /^### Task:\s+Suggest \S+ relevant follow-up/],
  ["search queries", /^### Task:\s+Analyze the chat history to determine/],
  ["autocompletion", /^### Task:\s+You are an autocompletion system/],
  ["image prompt", /^### Task:\s+Generate a detailed prompt for a[mn] image/],
  ["emoji", /^Your task is to reflect the speaker's likely facial expression/],
  ["tool choice", /^Available Tools: ?\[/],
];

/** An edited task template still hands over the chat in these tags. */
const EDITED_TASK = /^### Task:.*<chat_history>/s;
const START_CHARACTERS = 300;

/** What the app made this request for, if it was not for the user. */
export function backgroundPurpose({ request: { messages }, authored }: Exchange): string | undefined {
  if (authored) return undefined;
  const prompts = [messages[0]?.role === "system" ? messages[0] : undefined, messages.at(-1)];
  for (const { content } of prompts.filter((prompt) => prompt !== undefined)) {
    const start = content.slice(0, START_CHARACTERS).trimStart();
    const [purpose] = BACKGROUND.find(([, pattern]) => pattern.test(start)) ?? [];
    if (purpose) return purpose;
    if (EDITED_TASK.test(content) && !content.includes("<context>")) return "a task";
  }
  return undefined;
}
