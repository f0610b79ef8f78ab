import type { Case } from "../cases/case.js";
import type { Turn } from "../cases/history.js";
import { messagesOf } from "../cases/request.js";
import type { ToolCall } from "../models/message.js";
import { laterTurns } from "../runner/later-turns.js";
import type { CaseResult } from "../runner/result.js";
import { stringifyJson } from "../support/json.js";

const DIGEST_SHOWN = 12;

/** All that a case first sends, documents included. A lone question needs no role beside it. */
export function promptText(testCase: Case): string {
  return textOf(messagesOf(testCase));
}

/** The reply or, for a conversation, all that came after the prompt. */
export function answerText({ steps, case: testCase, ...reply }: CaseResult): string {
  const last = steps?.at(-1);
  if (!steps || !last) return contentOf({ content: reply.output, tool_calls: reply.tool_calls });
  const final = { role: "assistant", content: last.output, tool_calls: last.tool_calls } as const;
  return textOf([...laterTurns(testCase, steps.slice(0, -1), last.turn), final]);
}

type Shown = Pick<Turn, "content" | "images"> & { tool_calls?: readonly ToolCall[] };

function textOf(turns: readonly (Shown & Pick<Turn, "role">)[]): string {
  return turns.map((turn) => (turns.length > 1 ? `[${turn.role}]\n` : "") + contentOf(turn)).join("\n\n");
}

export function contentOf({ content, images = [], tool_calls = [] }: Shown): string {
  return [
    ...images.map(({ path, sha256 }) => `[image ${path}, sha256 ${sha256.slice(0, DIGEST_SHOWN)}]`),
    content,
    ...tool_calls.map((call) => `${call.name}(${stringifyJson(call.arguments) ?? ""})`),
  ]
    .filter(Boolean)
    .join("\n");
}
