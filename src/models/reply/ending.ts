import type { Finish } from "../model.js";

/** The endings after which a reply can be graded, as servers spell them. Any other is a fault. */
const ENDINGS: Record<Finish["reason"], string[]> = {
  stop: ["stop", "eos", "eos_token", "stop_sequence", "end_turn"],
  tool_calls: ["tool_calls", "function_call", "tool_use"],
  length: ["length", "model_length", "max_tokens"],
  repetition: ["repetition"],
};

/** Under a lower token limit than this, a whole answer and its end marker often use up the limit exactly. */
const SMALLEST_LIMIT_FOR_A_CUT = 8;

export function reasonOf(spelling: string): Finish["reason"] | undefined {
  const entry = Object.entries(ENDINGS).find(([, spellings]) => spellings.includes(spelling.toLowerCase()));
  return entry?.[0] as Finish["reason"] | undefined;
}

interface Written {
  /** All the text that came, reasoning included. */
  text: string;
  calls: readonly { arguments: unknown }[];
  maxTokens: number;
}

/** The server's account of a reply, corrected where the reply or its own figures contradict it. */
export function checkedFinish(finish: Finish, written: Written): Finish {
  const hasCalls = written.calls.length > 0;
  const outputTokens = count(finish.outputTokens, written.text !== "" || hasCalls ? 1 : 0);
  const counted = { ...finish, promptTokens: count(finish.promptTokens, 1), outputTokens };
  if (finish.reason !== "stop" && finish.reason !== "tool_calls") return counted;
  if (!finish.unparsed && outputTokens === written.maxTokens && looksCut(written))
    return { ...counted, reason: "length" };
  return hasCalls ? { ...counted, reason: "tool_calls" } : counted;
}

/** Servers that do not count send -1 or 0. */
function count(given: number | null, least: number): number | null {
  return given !== null && Number.isInteger(given) && given >= least ? given : null;
}

function looksCut({ text, calls, maxTokens }: Written): boolean {
  if (calls.length > 0) return typeof calls.at(-1)?.arguments === "string";
  return maxTokens >= SMALLEST_LIMIT_FOR_A_CUT && !/[.!?。！？}\]`]/.test(text.trimEnd().slice(-1));
}
