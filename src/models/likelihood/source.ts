import { sum } from "../../support/collections.js";
import type { Settings } from "../settings.js";

/** One way of getting log-probabilities out of a backend. Nothing is loaded until it is asked. */
export interface LikelihoodSource {
  readonly method: "exact" | "bounded";
  /** Completes "scored by ...". */
  readonly name: string;
  /** Whatever, beyond the weights and the server's version, can change its numbers. */
  readonly build: string;
  /** True when requests go to a server, which can take several at once. */
  readonly remote: boolean;
  /** Why it cannot work, as far as can be told without asking the model. */
  obstacle?(): string | undefined;
  /** Tries it on the model, and says why it cannot be trusted. */
  probe?(job: Job): Promise<string | undefined>;
  /** Loads what scoring needs. */
  prepare?(job: Job): Promise<void>;
  /** Frees a copy of the weights that is not the model's own, so that the model can load. */
  release?(): Promise<void>;
  /** One reading for each continuation. None is empty, and the context has no trailing whitespace. */
  score(context: string, continuations: readonly string[], job: Job): Promise<Reading[]>;
  /** The likeliest tokens after a prompt, where the source is made of such lists. */
  top?(prompt: string, job: Job): Promise<TopList>;
  /** The log-probability of a whole text, of any length. */
  rolling?(text: string, job: Job): Promise<{ logprob: number; promptTokens: number }>;
  /** The most tokens that it puts before a scored one, where the source can count tokens. */
  window?(job: Job): Promise<number>;
}

export interface Job {
  settings: Settings;
  signal: AbortSignal | undefined;
  /** Counts one request, with the prompt tokens that it made the model evaluate. */
  spend(promptTokens: number): void;
}

export interface Reading {
  /** When `exact` is false this is only an upper bound, and nothing bounds the value from below. */
  logprob: number;
  exact: boolean;
  /** Whether greedy decoding would have written the continuation; when not `exact`, whether it might. */
  greedy: boolean;
  /** The input lost its beginning to fit the context. */
  truncated: boolean;
  /** The length of the input, shared prefixes included; null where the server does not say. */
  promptTokens: number | null;
}

/** The likeliest next tokens, best first. */
export interface TopList {
  tokens: { text: string; logprob: number }[];
  promptTokens: number | null;
}

export const PROBE_PROMPT = "The capital of France is";

/** As many as Ollama and vLLM will show. */
export const TOP_LIST_SIZE = 20;

export interface TokenScore {
  logprob: number;
  greedy: boolean;
}

export function total(scores: readonly TokenScore[]): TokenScore {
  return {
    logprob: sum(scores.map(({ logprob }) => logprob)),
    greedy: scores.every(({ greedy }) => greedy),
  };
}
