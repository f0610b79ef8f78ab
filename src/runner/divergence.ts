import { stringifyJson } from "../support/json.js";
import type { CaseResult } from "./result.js";

type Reply = Pick<CaseResult, "reasoning" | "output" | "tool_calls" | "steps">;

const SHOWN_BEFORE = 24;
const SHOWN_AFTER = 24;

/** All that the model wrote, for telling two replies apart. A call's id is the server's, and often random. */
export function wholeText({ reasoning, output, tool_calls, steps }: Reply): string {
  if (steps?.length) return steps.map(wholeText).join("\n");
  const calls = tool_calls.map(({ name, arguments: given }) => ({ name, arguments: given }));
  return reasoning + output + (calls.length > 0 ? stringifyJson(calls) : "");
}

/** Where two replies first differ, in words; null if they are the same. */
export function divergence(first: Reply, second: Reply): string | null {
  const [a, b] = [[...wholeText(first)], [...wholeText(second)]];
  const at = (a.length > b.length ? a : b).findIndex((_, index) => a[index] !== b[index]);
  if (at < 0) return null;
  const quote = (text: string[], from: number, to: number): string =>
    JSON.stringify(text.slice(Math.max(0, from), to).join(""));
  const after = at > 0 ? `, after ${quote(a, at - SHOWN_BEFORE, at)}` : "";
  return `at character ${at + 1}${after}: ${quote(a, at, at + SHOWN_AFTER)} against ${quote(b, at, at + SHOWN_AFTER)}`;
}
