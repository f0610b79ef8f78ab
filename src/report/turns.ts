import type { Case } from "../cases/case.js";
import type { Turn } from "../cases/history.js";
import { messagesOf, turnOf } from "../cases/request.js";
import type { ToolCall } from "../models/message.js";
import { placesOfImage } from "../records/images.js";
import { laterTurns } from "../runner/later-turns.js";
import type { CaseResult } from "../runner/result.js";
import { stringifyJson } from "../support/json.js";
import type { ShownTurn } from "./document.js";
import { duration } from "./units.js";

const DIGEST_SHOWN = 12;
const SPEAKERS: Record<Turn["role"], string> = {
  system: "System",
  user: "User",
  assistant: "Assistant",
  tool: "Tool result",
};

/** All that a case first sends, documents and images included. `recordPath` is where its result is stored. */
export function promptTurns(testCase: Case, recordPath: string): ShownTurn[] {
  return messagesOf(testCase).map((turn) => shownTurn(turn, recordPath));
}

/** The reply or, for a conversation, each reply, tool result and follow-up in its order. */
export function answerTurns(result: CaseResult, recordPath: string): ShownTurn[] {
  const { steps, case: testCase } = result;
  if (!steps?.length)
    return [
      {
        speaker: "Model",
        text: contentOf({ content: result.output, tool_calls: result.tool_calls }),
        isAnswer: true,
      },
    ];
  return steps.flatMap(({ output, tool_calls, tool_results = [], elapsed_ms, turn }, index) => {
    const followUp = (steps[index + 1]?.turn ?? turn) > turn ? testCase.follow_ups?.[turn - 1] : undefined;
    const time = elapsed_ms === null ? "" : `, ${duration(elapsed_ms)}`;
    return [
      {
        speaker: `Step ${index + 1}: the model ${tool_calls.length > 0 ? "calls" : "answers"}${time}`,
        text: contentOf({ content: output, tool_calls }),
        isAnswer: true,
      },
      ...tool_results.map((text, call) => ({ speaker: `Result of ${tool_calls[call]?.name}`, text })),
      ...(followUp ? [shownTurn(turnOf(followUp), recordPath)] : []),
    ];
  });
}

function shownTurn({ role, content, tool_calls = [], images = [] }: Turn, recordPath: string): ShownTurn {
  return {
    speaker: SPEAKERS[role],
    text: contentOf({ content, tool_calls }),
    images: images.map((image) => ({ ...image, places: placesOfImage(recordPath, image) })),
  };
}

/** `promptTurns` as one text. A lone question needs no role beside it. */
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

function contentOf({ content, images = [], tool_calls = [] }: Shown): string {
  return [
    ...images.map(({ path, sha256 }) => `[image ${path}, sha256 ${sha256.slice(0, DIGEST_SHOWN)}]`),
    content,
    ...tool_calls.map((call) => `${call.name}(${stringifyJson(call.arguments) ?? ""})`),
  ]
    .filter(Boolean)
    .join("\n");
}
