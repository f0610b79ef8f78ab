import type { Reading } from "../models/likelihood/source.js";
import type { Message } from "../models/message.js";
import type { Settings } from "../models/settings.js";
import type { Control } from "../support/progress.js";

export const METHODS = ["exact", "bounded", "generated"] as const;
export type Method = (typeof METHODS)[number];

export interface ScorerOptions extends Control {
  /** `context` bounds every input; the rest are the defaults of `generateUntil`. */
  settings: Settings;
  /** Forces a method. Opening fails, saying why, when the model cannot deliver it. */
  method?: Method;
  /** False reads and writes nothing on disk. */
  cache?: boolean;
  /** Requests in flight at once on a server. */
  concurrency?: number;
}

/** The method in use, for every result to name. */
export interface Scoring {
  method: Method;
  /** Where the numbers come from, in a few words. */
  source: string;
  /** Why this method and not a better one, as a sentence. */
  reason: string;
}

/** The three operations of lm-evaluation-harness. Each resolves to one outcome a request, in order. */
export interface Scorer {
  readonly scoring: Scoring;
  /** Not available under `generated` scoring. Pass many requests at once, so that they share prefixes. */
  loglikelihood(
    requests: readonly LikelihoodRequest[],
    watch?: Watch<Likelihood>,
  ): Promise<Outcome<Likelihood>[]>;
  /** The log-probability of every token of each text. Only under `exact` scoring. */
  loglikelihoodRolling(texts: readonly string[], watch?: Watch<Rolling>): Promise<Outcome<Rolling>[]>;
  generateUntil(requests: readonly Prompt[], watch?: Watch<Generation>): Promise<Outcome<Generation>[]>;
  /** Without `addGenerationPrompt`, a final assistant message is left open to be continued. */
  applyChatTemplate(messages: readonly Message[], addGenerationPrompt?: boolean): Promise<string>;
  /** Totals since the scorer was opened. */
  usage(): Usage;
  /** Releases what the scorer started. The model stays open. */
  close(): Promise<void>;
}

export interface Watch<T> {
  signal?: AbortSignal;
  /** Called once for each request as soon as it is known, which is not in request order. */
  onOutcome?: (index: number, outcome: Outcome<T>) => void;
}

/** A request that failed, or gave a value that is not finite, is an error and never a number. */
export type Outcome<T> = { value: T; cached: boolean } | { error: string };

export interface LikelihoodRequest {
  context: string;
  continuation: string;
}

export type Measured = Pick<Reading, "truncated" | "promptTokens">;

export type Likelihood = Reading;

export interface Rolling extends Measured {
  logprob: number;
}

export interface Prompt {
  /** Messages go through the chat template; a string is continued as it stands. */
  input: string | readonly Message[];
  /** Overrides the scorer's settings. The answer excludes the stop string. */
  settings?: Partial<Omit<Settings, "context">>;
}

export interface Generation extends Measured {
  text: string;
  finish: "stop" | "length";
  outputTokens: number | null;
}

export interface Usage {
  hits: number;
  misses: number;
  /** Inputs that were cut to fit the context, cached ones included. */
  truncated: number;
  /** From here on, uncached work only: calls to the server or the engine. */
  requests: number;
  /** Prompt tokens sent for evaluation; a prefix known to be reused counts once. */
  promptTokens: number;
  outputTokens: number;
  /** Wall time, loading aside. */
  computeMs: number;
}

export const NO_USAGE: Readonly<Usage> = {
  hits: 0,
  misses: 0,
  truncated: 0,
  requests: 0,
  promptTokens: 0,
  outputTokens: 0,
  computeMs: 0,
};
