import { SetupError, SwapgateError } from "../support/errors.js";
import type { JsonObject } from "../support/json.js";
import type { Control } from "../support/progress.js";
import type { LikelihoodSource } from "./likelihood/source.js";
import type { Message, ToolCall } from "./message.js";
import type { JsonCall } from "./reply/families.js";
import type { Settings } from "./settings.js";

export const BACKENDS = [
  "ollama",
  "llama-server",
  "llama-server-router",
  "llama-swap",
  "lm-studio",
  "vllm",
  "mlx-lm",
  "openai-compatible",
  "embedded",
] as const;
export type Backend = (typeof BACKENDS)[number];

/** One model on one backend. Opening it loads nothing. */
export interface Model {
  readonly identity: ModelIdentity;
  readonly server: ServerIdentity;
  /** Where the weights are on the serving machine, if it says. */
  readonly weightsPath: string | null;
  /** The CPU threads that swapgate asks for, where the backend takes them and the user chose. */
  readonly threads?: number;
  /**
   * How to get a cold prompt cache: with `Request.cold`; by loading the model again; by that or by sending another
   * prompt, where only the latest is kept; or not at all.
   */
  readonly coldCache: "switch" | "reload" | "displace" | "none";
  /** It applies stop strings to the answer alone, where a server applies them to reasoning too. */
  readonly stopsAnswerOnly?: boolean;

  /** Brings the model into memory for these settings; does nothing if it is there already. */
  load(settings: Settings, control?: Control): Promise<Loaded>;
  /** Ends with exactly one `finish` chunk, or throws: a `ModelError`, or the signal's reason. */
  stream(request: Request): AsyncIterable<Chunk>;
  /** The text that the chat template makes of the messages, ending where the reply begins. */
  renderChat(request: Request & { input: readonly Message[] }): Promise<string>;
  /** The ways in which this backend may give log-probabilities, best first. Ask after `load`, or see `openScorer`. */
  likelihoods(): LikelihoodSource[];
  /** Where the loaded model sits now. */
  placement(): Promise<Placement>;
  /** True once the model is confirmed gone from memory; false where the backend cannot unload. */
  unload(): Promise<boolean>;
  /** Whether its name now stands for other weights than `identity` says. It is asked after most cases, so it must be cheap. */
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

export const UNKNOWN_WEIGHTS = { digest: null, quantization: null, template_hash: null };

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
  /** It takes `Request.format` without a word, but may not constrain the output. */
  mayIgnoreFormat?: boolean;
}

export interface Placement {
  /** The share of the model on a GPU: 0 is CPU only, and anything short of 1 is a split. */
  gpuShare: number | null;
  /** The server's own figure, which is not resident memory. */
  reportedMb: number | null;
  /** The process that holds the weights, where swapgate started it or the server shows it. */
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
  /** The same for every request of one conversation that began cold. They may reuse each other's prompts. */
  conversation?: string;
  signal?: AbortSignal;
}

/** Tools as both kinds of server, and chat templates, take them. */
export function functionTools(tools: Request["tools"]): JsonObject[] | undefined {
  return tools?.map((tool) => ({ type: "function", function: tool }));
}

/** All the text that the model is given, apart from its tools. */
export function promptOf({ input }: Pick<Request, "input">): string {
  return typeof input === "string" ? input : input.map(({ content }) => content).join("\n");
}

export function hasImages({ input }: Pick<Request, "input">): boolean {
  return typeof input !== "string" && input.some(({ images }) => images?.length);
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
  /** Time that the server says it spent on the output tokens after the first. */
  generatingMs?: number;
  /** The text is just as the model wrote it: it holds the stop string, and any calls, in this syntax. */
  unparsed?: { calls?: JsonCall };
}

/**
 * - `unreachable`: the server or engine is not there, or went away.
 * - `busy`: it refused for now (429, 503).
 * - `broken_stream`: the reply ended early, carried an error or was malformed.
 * - `context_overflow`: the prompt does not fit.
 * - `rejected`: it refused this request, and would again.
 *
 * The rest count against the model, as it is served.
 * - `unsupported:tools`, `unsupported:images`: it cannot take what the request holds.
 * - `malformed_call`: it wrote a tool call that the server could not parse.
 */
export type Fault =
  | "unreachable"
  | "busy"
  | "broken_stream"
  | "context_overflow"
  | "rejected"
  | (typeof MODEL_FAILURES)[number];

export const MODEL_FAILURES = ["unsupported:tools", "unsupported:images", "malformed_call"] as const;

export class ModelError extends SetupError {
  readonly fault: Fault;
  /** How long a busy server has asked to be left alone. */
  retryAfterMs: number | undefined;

  constructor(fault: Fault, message: string, remedy?: string) {
    super(message, remedy);
    this.fault = fault;
  }
}

export function unsupported(what: "tools" | "images", cause: string, remedy: string): ModelError {
  return new ModelError(`unsupported:${what}`, cause, remedy);
}

export function isFault<F extends Fault>(error: unknown, ...faults: F[]): error is ModelError & { fault: F } {
  return error instanceof ModelError && faults.some((fault) => fault === error.fault);
}

/** The result of `work`, or the backend's fault in its place. */
export function orFault<T>(work: Promise<T>): Promise<T | ModelError> {
  return work.catch((error: unknown) => {
    if (error instanceof ModelError) return error;
    throw error;
  });
}

/** For a fact that swapgate can do without: null where asking for it fails. A bug or Ctrl-C is still thrown. */
export function orNull<T>(work: Promise<T>): Promise<T | null> {
  return work.catch((error: unknown) => {
    if (error instanceof SwapgateError) return null;
    throw error;
  });
}
