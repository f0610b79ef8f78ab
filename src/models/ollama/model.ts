import { z } from "zod";
import { SetupError } from "../../support/errors.js";
import { sha256OfJson } from "../../support/hash.js";
import { type JsonObject, parseJson } from "../../support/json.js";
import { MEBIBYTE } from "../../support/limits.js";
import type { Control } from "../../support/progress.js";
import type { HttpClient } from "../http/client.js";
import type { LikelihoodSource } from "../likelihood/source.js";
import type { Message } from "../message.js";
import {
  type Chunk,
  functionTools,
  hasImages,
  type Loaded,
  type Model,
  ModelError,
  type ModelIdentity,
  type Placement,
  type Request,
  type ServerIdentity,
  unsupported,
} from "../model.js";
import { IDENTITY_CALL } from "../replaced-weights.js";
import { type Settings, samplingFields, withoutOmitted } from "../settings.js";
import { waitUntil } from "../wait.js";
import {
  blobPathOf,
  type InstalledModel,
  listInstalled,
  listRunning,
  type ModelDetails,
  type RunningModel,
  showModel,
} from "./api.js";
import { identifyOllama } from "./identity.js";
import { ollamaLikelihoods } from "./likelihood.js";
import { ollamaMessages } from "./messages.js";
import { streamOllama } from "./stream.js";

const UNLOAD_SECONDS = 15;

export interface OllamaFacts {
  name: string;
  version: string;
  installed: InstalledModel;
  details: ModelDetails;
  isLocal: boolean;
  threads: number | undefined;
}

export class OllamaModel implements Model {
  readonly identity: ModelIdentity;
  readonly server: ServerIdentity;
  readonly weightsPath: string | null;
  readonly threads: number | undefined;
  readonly coldCache: "reload" | "displace";
  readonly #client: HttpClient;
  readonly #facts: OllamaFacts;
  #manifest: string | undefined;
  readonly #canThink: boolean | null;

  constructor(client: HttpClient, facts: OllamaFacts) {
    const { name, version, installed, details } = facts;
    this.#client = client;
    this.#facts = facts;
    this.#canThink = details.capabilities?.includes("thinking") ?? null;
    this.weightsPath = blobPathOf(details);
    this.threads = facts.threads;
    // From 0.30, and for MLX models, Ollama keeps earlier prompts beside the latest.
    this.coldCache = /^0\.[12]?\d\./.test(version) && !this.#isMlx() ? "displace" : "reload";
    this.server = { kind: "ollama", version, host: client.host };
    this.identity = identifyOllama(name, installed, details);
    this.#manifest = installed.digest;
  }

  async load(settings: Settings, { signal }: Control = {}): Promise<Loaded> {
    await this.#client.json("/api/generate", z.object({}), {
      body: { ...this.#body(settings), stream: false },
      signal,
    });
    const context = (await this.#running())?.context_length ?? null;
    return {
      context,
      canThink: this.#canThink,
      hasChatTemplate: this.identity.template_hash !== null,
      mayIgnoreFormat: this.#isMlx(),
    };
  }

  async *stream({ input, settings, tools, format, signal }: Request): AsyncGenerator<Chunk> {
    // Ollama refuses tools that a model cannot take, but it would drop the images without a word.
    if (hasImages({ input }) && this.#facts.details.capabilities?.includes("vision") === false) {
      throw unsupported(
        "images",
        `Ollama shows no vision among the capabilities of ${this.identity.served}.`,
        "Use a vision model, imported with its projector.",
      );
    }
    const isRaw = typeof input === "string";
    const body = {
      ...this.#body(settings),
      ...(isRaw ? { prompt: input, raw: true } : { messages: ollamaMessages(input) }),
      stream: true,
      think: this.#think(settings),
      tools: functionTools(tools),
      format,
    };
    const path = isRaw ? "/api/generate" : "/api/chat";
    for await (const chunk of streamOllama(this.#client, path, body, signal)) {
      // Before 0.12.6, Ollama ignores `truncate` and cuts the prompt to exactly the context.
      if (chunk.type === "finish" && (chunk.promptTokens ?? 0) >= settings.context) {
        throw new ModelError("context_overflow", "The prompt filled the whole context.");
      }
      yield chunk;
    }
  }

  async renderChat({
    input,
    settings,
    tools,
    signal,
  }: Request & { input: readonly Message[] }): Promise<string> {
    const body = {
      ...this.#body(settings),
      messages: ollamaMessages(input),
      think: this.#think(settings),
      tools: functionTools(tools),
      stream: false,
      _debug_render_only: true,
    };
    const schema = z.object({ _debug_info: z.object({ rendered_template: z.string() }) });
    return (await this.#client.json("/api/chat", schema, { body, signal }))._debug_info.rendered_template;
  }

  likelihoods(): LikelihoodSource[] {
    const { installed, details, isLocal, threads } = this.#facts;
    return ollamaLikelihoods(this, this.#client, (settings) => this.#body(settings), {
      manifest: installed.digest ?? "",
      hasAdapter: /^ADAPTER /m.test(details.modelfile),
      isLocal,
      threads,
    });
  }

  async placement(): Promise<Placement> {
    const { size, size_vram: onGpu = 0 } = (await this.#running()) ?? {};
    return { gpuShare: size ? onGpu / size : null, reportedMb: size ? size / MEBIBYTE : null, pid: null };
  }

  async unload(): Promise<boolean> {
    const running = await this.#running();
    if (!running) return true;
    await this.#client.json("/api/generate", z.object({}), {
      body: { model: running.name, keep_alive: 0, stream: false },
    });
    // The reply comes before the runner has gone.
    return waitUntil(async () => !(await this.#running()), UNLOAD_SECONDS);
  }

  async isReplaced(): Promise<boolean> {
    const { name, served } = this.identity;
    const installed = (await listInstalled(this.#client, IDENTITY_CALL)).find((each) => each.name === served);
    if (!installed || installed.digest === this.#manifest) return false;
    // A manifest also changes with things that no answer depends on, such as a licence.
    const now = identifyOllama(name, installed, await showModel(this.#client, served));
    if (sha256OfJson(now) !== sha256OfJson(this.identity)) return true;
    this.#manifest = installed.digest;
    return false;
  }

  async close(): Promise<void> {
    this.#client.close();
  }

  /** Asking a model to think that cannot is an error. */
  #think({ think }: Settings): boolean | string | undefined {
    if (think === "default") return undefined;
    if (think === "off") return false;
    return this.#canThink !== false && (think === "on" || think);
  }

  /** Only GGUF models have a weights file. */
  #isMlx(): boolean {
    return this.weightsPath === null;
  }

  /** The same for loading and asking, since a difference in these makes Ollama load the model again. */
  #body(settings: Settings): JsonObject {
    return {
      model: this.identity.served,
      truncate: false,
      shift: false,
      // A server set to unload at once would otherwise charge a load to every request.
      keep_alive: "5m",
      options: withoutOmitted(settings, {
        ...samplingFields(settings),
        num_ctx: settings.context,
        num_predict: settings.max_tokens,
        num_thread: this.#facts.threads,
        // A request's list replaces the model's own, which holds its end-of-turn markers.
        stop: settings.stop.length > 0 ? [...ownStops(this.#facts.details), ...settings.stop] : undefined,
      }),
    };
  }

  /** Names that share weights share one runner, listed under whichever was loaded first. */
  async #running(): Promise<RunningModel | undefined> {
    const running = await listRunning(this.#client);
    const named = running.find(({ name }) => name === this.identity.served);
    if (named || !this.weightsPath) return named;
    for (const other of running) {
      const details = await showModel(this.#client, other.name).catch((error: unknown) => {
        // A model can be deleted while it is still loaded.
        if (!(error instanceof SetupError)) throw error;
      });
      if (details && blobPathOf(details) === this.weightsPath) return other;
    }
    return undefined;
  }
}

function ownStops({ parameters }: ModelDetails): string[] {
  return [...parameters.matchAll(/^stop\s+(".*")$/gm)]
    .map(([, quoted = ""]) => parseJson(quoted))
    .filter((stop) => typeof stop === "string");
}
