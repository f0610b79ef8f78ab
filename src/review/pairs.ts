import type { CaseImage } from "../cases/images.js";
import { imagesOf } from "../cases/turns.js";
import { isPassing } from "../checks/status.js";
import { type GateRecord, outcomesById } from "../evals/gate/record.js";
import { answerReference } from "../records/votes.js";
import { answerText, promptText } from "../report/turns.js";
import type { CaseOutcome } from "../runner/outcome.js";

interface Side {
  reference: ReturnType<typeof answerReference>;
  text: string;
}

export interface AnswerPair {
  id: string;
  job: string;
  prompt: string;
  images: CaseImage[];
  left: Side;
  right: Side;
}

export interface Selection {
  /** Not yet shuffled. */
  pairs: AnswerPair[];
  /** The cases that were wanted but cannot be judged, each with why. */
  leftOut: { id: string; reason: string }[];
}

/** The cases marked `review`, or all, where both models passed with an answer to the same prompt. */
export function selectPairs(records: readonly [GateRecord, GateRecord], all: boolean): Selection {
  const [first, second] = [outcomesById(records[0].results), outcomesById(records[1].results)];
  const selection: Selection = { pairs: [], leftOut: [] };
  for (const id of new Set([...first.keys(), ...second.keys()])) {
    const [a, b] = [first.get(id), second.get(id)];
    if (!all && !a?.case.review && !b?.case.review) continue;
    if (!a || !b) {
      selection.leftOut.push({ id, reason: "in one record only" });
    } else if (a.worst.prompt_hash !== b.worst.prompt_hash) {
      selection.leftOut.push({ id, reason: "with a changed prompt" });
    } else if (!isPassing(a.status) || !isPassing(b.status)) {
      selection.leftOut.push({ id, reason: "not passed by both" });
    } else {
      const [left, right] = [sideOf(records[0], a), sideOf(records[1], b)];
      selection.pairs.push({
        id,
        job: b.job,
        prompt: promptText(b.case),
        images: imagesOf(b.case),
        left,
        right,
      });
    }
  }
  return selection;
}

function sideOf({ header }: GateRecord, { attempts, worst }: CaseOutcome): Side {
  const result = attempts.find(({ attempt }) => attempt === 1) ?? worst;
  return { reference: answerReference(header, result), text: answerText(result) };
}
