import { ModelError } from "../model.js";
import { type Job, type LikelihoodSource, type Reading, type TokenScore, total } from "./source.js";

export interface TokenLimits {
  /** The most tokens that can come before a scored one. */
  window: number;
  /** What stands for an empty context: BOS, otherwise EOS. */
  startToken: number | null;
}

/** A backend that can tokenise, and give the log-probability of any token. */
export interface TokenModel {
  limits(job: Job): Promise<TokenLimits>;
  /** With BOS where the model adds one. */
  tokenize(texts: readonly string[], job: Job): Promise<number[][]>;
  /** A score for every token of every continuation. */
  score(context: number[], continuations: number[][], job: Job): Promise<TokenScore[][]>;
}

/** Splits, cuts and windows text as lm-evaluation-harness does, once for every exact backend. */
export function overTokens(
  model: TokenModel,
): Required<Pick<LikelihoodSource, "score" | "rolling" | "window">> {
  return {
    score: (context, continuations, job) => score(model, context, continuations, job),
    rolling: (text, job) => rolling(model, text, job),
    window: async (job) => (await model.limits(job)).window,
  };
}

async function score(
  model: TokenModel,
  text: string,
  endings: readonly string[],
  job: Job,
): Promise<Reading[]> {
  const limits = await model.limits(job);
  const { context, continuations } = await encode(model, limits, text, endings, job);
  const cuts = continuations.map(({ length }) => Math.max(0, context.length + length - 1 - limits.window));
  if (cuts.some((cut) => cut >= context.length)) {
    throw new ModelError(
      "context_overflow",
      `A continuation is longer than the context of ${limits.window} tokens.`,
      limits.window < job.settings.context
        ? "The server or the model allows no more: use one with a longer context."
        : "Raise it with --context.",
    );
  }
  const readings: Reading[] = [];
  // Continuations of different lengths leave different amounts of an overlong context.
  for (const cut of new Set(cuts)) {
    const members = [...continuations.entries()].filter(([index]) => cuts[index] === cut);
    const scores = await model.score(
      context.slice(cut),
      members.map(([, tokens]) => tokens),
      job,
    );
    for (const [member, [index, tokens]] of members.entries()) {
      const promptTokens = context.length - cut + tokens.length;
      readings[index] = { ...sumOf(scores[member], tokens), exact: true, truncated: cut > 0, promptTokens };
    }
  }
  return readings;
}

/** A continuation is the tokens of the joined text beyond the context's count, even across a merge. */
export async function encode(
  model: TokenModel,
  limits: TokenLimits,
  text: string,
  endings: readonly string[],
  job: Job,
): Promise<{ context: number[]; continuations: number[][] }> {
  const [own = [], ...joined] = await model.tokenize([text, ...endings.map((ending) => text + ending)], job);
  const withoutStart = (tokens: number[] = []): number[] =>
    tokens.length > 1 && tokens[0] === limits.startToken ? tokens.slice(1) : tokens;
  if (own.length === 0) return { context: [startOf(limits)], continuations: joined.map(withoutStart) };
  const continuations = [];
  for (const [index, ending] of endings.entries()) {
    const beyond = joined[index]?.slice(own.length) ?? [];
    // An ending that merges wholly into the context's last token would otherwise score as certain.
    continuations.push(beyond.length > 0 ? beyond : withoutStart((await model.tokenize([ending], job))[0]));
  }
  return { context: own, continuations };
}

/** Every token is predicted once. A short last block takes enough history to fill the window. */
async function rolling(
  model: TokenModel,
  text: string,
  job: Job,
): Promise<{ logprob: number; promptTokens: number }> {
  const limits = await model.limits(job);
  const [own = []] = await model.tokenize([text], job);
  const tokens = [startOf(limits), ...own];
  let logprob = 0;
  for (let start = 1; start < tokens.length; start += limits.window) {
    const end = Math.min(start + limits.window, tokens.length);
    const block = tokens.slice(start, end);
    const [scores] = await model.score(
      tokens.slice(Math.max(0, end - 1 - limits.window), start),
      [block],
      job,
    );
    logprob += sumOf(scores, block).logprob;
  }
  return { logprob, promptTokens: own.length };
}

function sumOf(scores: TokenScore[] | undefined, tokens: readonly number[]): TokenScore {
  if (tokens.length === 0) throw new ModelError("rejected", "The model has no tokens for this continuation.");
  if (scores?.length === tokens.length) return total(scores);
  throw new ModelError("broken_stream", "The model did not score every token.");
}

function startOf({ startToken }: TokenLimits): number {
  if (startToken !== null) return startToken;
  throw new ModelError(
    "rejected",
    "The model names no start token, so the first token of a text cannot be scored.",
    "Score its GGUF file instead.",
  );
}
