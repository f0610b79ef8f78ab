import type { TokenLimits } from "../likelihood/over-tokens.js";
import type { TokenScore, TopList } from "../likelihood/source.js";
import type { Chunk, Fault, Request } from "../model.js";
import type { JsonCall } from "../reply/families.js";
import type { Settings } from "../settings.js";

/** What the child must have loaded. It reloads when a task names another setup. */
export interface Setup {
  path: string;
  /** Undefined takes the physical cores available. */
  threads: number | undefined;
  context: number;
  purpose: "generate" | "score";
}

export interface GenerateTask {
  prompt: string;
  settings: Settings;
  /** The text of the messages, which shows whether the answer may be about a marker. */
  asked: string;
  /** The marker with which the prompt has opened a thought. It is put back before the reply. */
  openedWith: string;
  /** The special tokens that are part of these are shown; the others are not text. */
  markers: string[];
  calls: JsonCall | undefined;
  format: Request["format"];
  cold: boolean;
}

export interface EngineFacts {
  context: number;
  gpuShare: number;
  reportedMb: number;
}

export interface RankedScore extends TokenScore {
  /** From 1; null beyond what a server's list of the likeliest tokens would show. */
  rank: number | null;
}

export interface Evaluated<T> {
  result: T;
  /** Tokens that were not in the prompt cache. */
  evaluated: number;
}

/** Log-probabilities of what may follow one position. */
export interface NextTokens {
  likeliest: number;
  tokens: Uint32Array;
  logprobs: Float32Array;
}

export interface DistributionsTask {
  tokens: number[];
  /** What follows each token from this index on is read. */
  from: number;
  /** For each position that is read, the tokens to report in place of the model's own. */
  targets?: Uint32Array[];
}

/** What each task takes, and what it sends back any number of times. */
export interface Tasks {
  load: { input: null; output: EngineFacts };
  generate: { input: GenerateTask; output: Chunk };
  limits: { input: null; output: TokenLimits };
  tokenize: { input: readonly string[]; output: number[][] };
  score: { input: { context: number[]; continuations: number[][] }; output: Evaluated<RankedScore[][]> };
  top: { input: string; output: Evaluated<TopList> };
  distributions: { input: DistributionsTask; output: NextTokens[] };
  plainTokens: { input: string; output: { tokens: number[]; bos: number | null } };
}

export interface Order<Name extends keyof Tasks = keyof Tasks> {
  name: Name;
  setup: Setup;
  input: Tasks[Name]["input"];
}

export type ToChild = { id: number; order: Order } | { id: number; cancel: true };

export type FromChild = { id: number } & (
  | { type: "loading" | "loaded" | "done" }
  | { type: "output"; output: unknown }
  | { type: "error"; fault: Fault; message: string; remedy: string | undefined }
);
