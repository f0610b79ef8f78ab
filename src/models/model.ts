import { SetupError } from "../support/errors.js";
import type { JsonObject } from "../support/json.js";
import type { Control } from "../support/progress.js";
import type { LikelihoodSource } from "./likelihood/source.js";
import type { Message, ToolCall } from "./message.js";
import type { Settings } from "./settings.js";

export const BACKENDS = ["ollama", "llama-server", "openai-compatible", "embedded"] as const;
export type Backend = (typeof BACKENDS)[number];

/** One model on one backend. Opening it loads nothing. */
export interface Model {
  readonly identity: ModelIdentity;
  readonly server: ServerIdentity;
  /** Where the weights are on the serving machine, if it says. */
  readonly weightsPath: string | null;
  /** The CPU threads that swapgate asks for, where the backend takes them and the user chose. */
  readonly threads?: number;
  /** How to get a cold prompt cache: with `Request.cold`, by unloading and loading again, or not at all. */
  readonly coldCache: "switch" | "reload" | "none";

  /** Brings the model into memory for these settings; does nothing if it is there already. */
  load(settings: Settings, control?: Control): Promise<Loaded>;
  /** Ends with exactly one `finish` chunk, or throws: a `ModelError`, or the signal's reason. */
  stream(request: Request): AsyncIterable<Chunk>;
  /** The text that the chat template makes of the messages, ending where the reply begins. */
  renderChat(request: Request & { input: readonly Message[] }): Promise<string>;
  /** The ways in which this backend may give log-probabilities, best first. */
  likelihoods(): LikelihoodSource[];
  /** Where the loaded model sits now. */
  placement(): Promise<Placement>;
  /** True once the model is confirmed gone from memory; false where the backend cannot unload. */
  unload(): Promise<boolean>;
  /** Whether its name now stands for other weights than `identity` says. It is asked often, so it is cheap. */
  isReplaced(): Promise<boolean>;
  /** Releases what swapgate itself holds. A server keeps its model. */
  close(): Promise<void>;
}

export interface ModelIdentity {
  /** As the user named it. */
  name: string;
  /** What really answers: llama-server, for one, ignores the name in a request. */
  served: string;
  /** `sha256:` and the hash of the weights file. */
  digest: string | null;
  quantization: string | null;
  /** Of the chat template; null when there is none or the server does not show it. */
  template_hash: string | null;
  /** Of what the server adds to the weights: adapters, parameters and built-in turns. */
  additions_hash?: string;
  /** The server's template writes today's date, so one request gives another prompt each day. */
  dated_template?: boolean;
}

export interface ServerIdentity {
  kind: Backend;
  version: string | null;
  /** Without credentials; null for the embedded engine. */
  host: string | null;
}

/** What the backend made of the settings; null where it does not say. */
export interface Loaded {
  context: number | null;
  canThink: boolean | null;
  hasChatTemplate: boolean | null;
}

export interface Placement {
  /** The share of the model on a GPU: 0 is CPU only, and anything short of 1 is a split. */
  gpuShare: number | null;
  /** The server's own figure, which is not resident memory. */
  reportedMb: number | null;
  /** The process that holds the weights, when swapgate started it. */
  pid: number | null;
}

export interface Tool {
  name: string;
  description?: string;
  parameters?: JsonObject;
}

export interface Request {
  /** Messages go through the chat template; a string is continued as it stands. */
  input: readonly Message[] | string;
  settings: Settings;
  tools?: readonly Tool[];
  /** Has the server constrain the output to JSON, or to a JSON Schema. */
  format?: "json" | JsonObject;
  /** Reuse nothing of earlier prompts. Honoured where `coldCache` is "switch". */
  cold?: boolean;
  signal?: AbortSignal;
}

export type Chunk =
  | { type: "answer"; text: string }
  | { type: "reasoning"; text: string }
  /** Tokens with nothing to show yet, such as part of a tool call. They count for time to first token. */
  | { type: "activity" }
  | { type: "tool_call"; call: ToolCall }
  | Finish;

export interface Finish {
  type: "finish";
  /** `length` is the output limit or a full context; `repetition` is the server cutting off a loop. */
  reason: "stop" | "length" | "tool_calls" | "repetition";
  /** Counted by the backend, never from chunks. */
  promptTokens: number | null;
  outputTokens: number | null;
  /** Time that the server says it spent loading the model for this request. */
  loadMs?: number;
}

/**
 * - `unreachable`: the server or engine is not there, or went away.
 * - `busy`: it refused for now (429, 503).
 * - `broken_stream`: the reply ended early, carried an error or was malformed.
 * - `context_overflow`: the prompt does not fit.
 * - `rejected`: it refused this request, and would again.
 */
export type Fault = "unreachable" | "busy" | "broken_stream" | "context_overflow" | "rejected";

export class ModelError extends SetupError {
  readonly fault: Fault;

  constructor(fault: Fault, message: string, remedy?: string) {
    super(message, remedy);
    this.fault = fault;
  }
}
