import { type Config, readConfig } from "../config/config.js";
import { resolveSubject } from "../config/subject.js";
import { connect } from "../models/connect.js";
import { type Generation, generate } from "../models/generate.js";
import type { Message } from "../models/message.js";
import type { Backend, ModelIdentity, Request, ServerIdentity } from "../models/model.js";
import { DEFAULT_SETTINGS, type Settings } from "../models/settings.js";
import { openScorer } from "../scoring/open.js";
import type { Scorer } from "../scoring/scorer.js";
import { defined } from "../support/collections.js";
import type { Control } from "../support/progress.js";
import { checked, modelOptionsSchema, settingsOption } from "./options.js";

export interface ModelOptions extends Control {
  /** A name on the server, a GGUF file, `hf:org/repo[:quant]`, or a key under `models:` in `config`. */
  model: string;
  /** By default `LLM_HOST`, `OLLAMA_HOST`, or Ollama's own address. */
  host?: string;
  /** Skips detecting the kind of server. */
  backend?: Exclude<Backend, "embedded">;
  /** The environment variable that holds the API key; by default `LLM_API_KEY`. */
  apiKeyEnv?: string;
  threads?: number;
  settings?: Partial<Settings>;
  /** The path of a swapgate.yaml. The library reads none unless it is named. */
  config?: string;
}

export interface CallOptions extends Pick<Request, "tools" | "format" | "signal"> {
  settings?: Partial<Settings>;
}

export type Reply = Omit<Generation, "arrivalsMs" | "loadMs" | "ranPastStop">;

export interface LocalModel extends Pick<Scorer, "loglikelihood" | "loglikelihoodRolling" | "generateUntil"> {
  readonly identity: ModelIdentity;
  readonly server: ServerIdentity;
  /** Goes through the model's chat template. A string is one user's turn. */
  chat(messages: string | readonly Message[], options?: CallOptions): Promise<Reply>;
  /** Continues the text as it stands. */
  complete(text: string, options?: CallOptions): Promise<Reply>;
  /** Ends the embedded engine, or the connections to the server. */
  close(): Promise<void>;
}

export async function openModel(options: ModelOptions): Promise<LocalModel> {
  checked("options", modelOptionsSchema, options);
  const subject = resolveSubject(options, configOf(options));
  const settings = { ...DEFAULT_SETTINGS, ...subject.settings };
  const { signal, onProgress } = options;
  const model = await connect(subject.target, { signal, onProgress });
  let scorer: Promise<Scorer> | undefined;

  /** Calls that overlap share one scorer, since each may hold the model in memory. */
  function scoring(): Promise<Scorer> {
    scorer ??= openScorer(model, { settings, signal, onProgress }).catch((error: unknown) => {
      scorer = undefined;
      throw error;
    });
    return scorer;
  }

  async function ask(input: Request["input"], call: CallOptions = {}): Promise<Reply> {
    const request = {
      signal,
      ...defined(call),
      input,
      settings: { ...settings, ...checked("settings", settingsOption, call.settings) },
    };
    // Loading comes first, so that the reply's times never include it.
    await model.load(request.settings, request);
    const { arrivalsMs, loadMs, ranPastStop, ...reply } = await generate(model, request);
    return reply;
  }

  return {
    identity: model.identity,
    server: model.server,
    chat: (messages, call) =>
      ask(typeof messages === "string" ? [{ role: "user", content: messages }] : messages, call),
    complete: ask,
    loglikelihood: async (pairs, watch) => (await scoring()).loglikelihood(pairs, watch),
    loglikelihoodRolling: async (texts, watch) => (await scoring()).loglikelihoodRolling(texts, watch),
    generateUntil: async (prompts, watch) => (await scoring()).generateUntil(prompts, watch),
    close: async () => {
      await (await scorer?.catch(() => undefined))?.close();
      await model.close();
    },
  };
}

export function configOf({ config }: { config?: string }): Config {
  return config === undefined ? {} : readConfig(config);
}
