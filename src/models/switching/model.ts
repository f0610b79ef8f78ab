import { sha256OfJson } from "../../support/hash.js";
import type { Control } from "../../support/progress.js";
import type { Call } from "../http/client.js";
import type { LikelihoodSource } from "../likelihood/source.js";
import type { Chunk, Loaded, Model, ModelIdentity, Placement, Request, ServerIdentity } from "../model.js";
import { IDENTITY_CALL } from "../replaced-weights.js";
import type { Settings } from "../settings.js";
import { waitUntil } from "../wait.js";

const UNLOAD_SECONDS = 30;

/** How one server brings one of its models into memory, and out of it. */
export interface Switch {
  /** What to expect until the model is loaded. */
  coldCache: Model["coldCache"];
  /** Resolves once the model answers, to that model as a server of its own would give it. */
  load(settings: Settings, control: Control): Promise<Model>;
  /** Whether it takes memory. Asking never loads it. */
  isLoaded(call: Call): Promise<boolean>;
  /** May return before the model has gone. */
  unload(): Promise<void>;
  close(): void;
}

/** A model on a server that loads and unloads. Such a server shows some facts of a model only while it is loaded. */
export class SwitchedModel implements Model {
  readonly identity: ModelIdentity;
  readonly server: ServerIdentity;
  readonly #switch: Switch;
  #held: Model | undefined;
  #cameBackChanged = false;

  /** `identity` is what is known beforehand. The first load completes it. */
  constructor(server: ServerIdentity, identity: ModelIdentity, modelSwitch: Switch) {
    this.server = server;
    this.identity = identity;
    this.#switch = modelSwitch;
  }

  get weightsPath(): string | null {
    return this.#held?.weightsPath ?? null;
  }

  get coldCache(): Model["coldCache"] {
    return this.#held?.coldCache ?? this.#switch.coldCache;
  }

  async load(settings: Settings, control: Control = {}): Promise<Loaded> {
    return (await this.#hold(settings, control)).load(settings, control);
  }

  async *stream(request: Request): AsyncGenerator<Chunk> {
    yield* (await this.#loadedFor(request)).stream(request);
  }

  async renderChat(request: Parameters<Model["renderChat"]>[0]): Promise<string> {
    return (await this.#loadedFor(request)).renderChat(request);
  }

  /** None until it is loaded. */
  likelihoods(): LikelihoodSource[] {
    return this.#held?.likelihoods() ?? [];
  }

  async placement(): Promise<Placement> {
    return (await this.#held?.placement()) ?? { gpuShare: null, reportedMb: null, pid: null };
  }

  async unload(): Promise<boolean> {
    const isGone = async (): Promise<boolean> => !(await this.#switch.isLoaded({}));
    if (await isGone()) return true;
    await this.#switch.unload();
    return waitUntil(isGone, UNLOAD_SECONDS);
  }

  async isReplaced(): Promise<boolean> {
    if (this.#cameBackChanged) return true;
    // Asking after the weights of a model that is not loaded would load it.
    return (
      this.#held !== undefined && (await this.#switch.isLoaded(IDENTITY_CALL)) && this.#held.isReplaced()
    );
  }

  async close(): Promise<void> {
    this.#switch.close();
  }

  async #loadedFor({ settings, signal }: Request): Promise<Model> {
    return this.#held ?? this.#hold(settings, { signal });
  }

  async #hold(settings: Settings, control: Control): Promise<Model> {
    const held = await this.#switch.load(settings, control);
    const identity = { ...held.identity, name: this.identity.name, served: this.identity.served };
    if (this.#held) this.#cameBackChanged ||= sha256OfJson(identity) !== sha256OfJson(this.identity);
    else Object.assign(this.identity, identity);
    this.#held = held;
    return held;
  }
}
