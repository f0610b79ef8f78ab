const OPENING = /^\s*<think>/;
const CLOSING = "</think>";

/** Some templates open the tag in the prompt, so the reply only closes it. In quotes, it is part of an answer. */
const LONE_CLOSING = /(?<!["'`])<\/think>|<\/think>(?=\n)/;

/** Finds reasoning that came inside the text. `hasField` says that the server already set some apart. */
export function splitReasoning(text: string, hasField: boolean): { reasoning: string; answerStart: number } {
  const opening = OPENING.exec(text)?.[0];
  if (opening !== undefined) {
    const end = text.indexOf(CLOSING);
    if (end < 0) return { reasoning: text.slice(opening.length).trim(), answerStart: text.length };
    return { reasoning: text.slice(opening.length, end).trim(), answerStart: end + CLOSING.length };
  }
  const end = hasField ? -1 : text.search(LONE_CLOSING);
  if (end < 0 || text.slice(0, end).includes("<think>")) return { reasoning: "", answerStart: 0 };
  return { reasoning: text.slice(0, end).trim(), answerStart: end + CLOSING.length };
}
