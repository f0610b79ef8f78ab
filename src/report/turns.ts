import type { Case } from "../cases/case.js";
import type { Turn } from "../cases/history.js";
import { messagesOf, turnOf } from "../cases/request.js";
import { placesOfImage } from "../records/images.js";
import type { CaseResult } from "../runner/result.js";
import type { ShownTurn } from "./document.js";
import { contentOf } from "./transcript.js";
import { duration } from "./units.js";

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
