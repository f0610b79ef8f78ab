import type { Token } from "node-llama-cpp";
import type { DistributionsTask, NextTokens, Tasks } from "../protocol.js";
import { evaluateWhole } from "./logprobs.js";
import type { Session } from "./session.js";

/** Yields a batch at a time. The cache starts empty, so that every model evaluates the same batches. */
export async function* distributions(
  session: Session,
  { tokens, from, targets }: DistributionsTask,
  signal: AbortSignal,
): AsyncIterable<NextTokens[]> {
  await session.rewind([]);
  const steps = tokens.map((token, index) => ({
    token: token as Token,
    query: index < from ? undefined : { targets: targets?.[index - from] },
  }));
  for (const batch of session.batches(steps, signal)) yield await evaluateWhole(session.sequence, batch);
}

/** A text in which special tokens are ordinary words, and the BOS that the model wants before it. */
export async function plainTokens({ model }: Session, text: string): Promise<Tasks["plainTokens"]["output"]> {
  const { bos, shouldPrependBosToken } = model.tokens;
  return { tokens: model.tokenize(text, false), bos: shouldPrependBosToken ? bos : null };
}
