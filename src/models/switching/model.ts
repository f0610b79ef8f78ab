import { sha256OfJson } from "../../support/hash.js";
import type { Control } from "../../support/progress.js";
import type { Call } from "../http/client.js";
import type { Model, ModelIdentity, Request, ServerIdentity } from "../model.js";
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

/**
 * A model on a server that loads and unloads. Such a server shows some facts of a model only while it is loaded, so
 * `identity` is what is known beforehand, and the first load completes it.
 */
export function switchedModel(server: ServerIdentity, identity: ModelIdentity, modelSwitch: Switch): Model {
  let held: Model | undefined;
  let cameBackChanged = false;

  async function hold(settings: Settings, control: Control): Promise<Model> {
    const loaded = await modelSwitch.load(settings, control);
    const found = { ...loaded.identity, name: identity.name, served: identity.served };
    if (held) cameBackChanged ||= sha256OfJson(found) !== sha256OfJson(identity);
    else Object.assign(identity, found);
    held = loaded;
    return held;
  }

  const heldFor = async ({ settings, signal }: Request): Promise<Model> => held ?? hold(settings, { signal });
  const isGone = async (): Promise<boolean> => !(await modelSwitch.isLoaded({}));

  return {
    identity,
    server,
    get weightsPath(): string | null {
      return held?.weightsPath ?? null;
    },
    get coldCache(): Model["coldCache"] {
      return held?.coldCache ?? modelSwitch.coldCache;
    },
    load: async (settings, control = {}) => (await hold(settings, control)).load(settings, control),
    stream: async function* (request) {
      yield* (await heldFor(request)).stream(request);
    },
    renderChat: async (request) => (await heldFor(request)).renderChat(request),
    likelihoods: () => held?.likelihoods() ?? [],
    placement: async () => held?.placement() ?? { gpuShare: null, reportedMb: null, pid: null },
    unload: async () => {
      if (await isGone()) return true;
      await modelSwitch.unload();
      return waitUntil(isGone, UNLOAD_SECONDS);
    },
    // Asking after the weights of a model that is not loaded would load it.
    isReplaced: async () =>
      cameBackChanged ||
      (held !== undefined && (await modelSwitch.isLoaded(IDENTITY_CALL)) && held.isReplaced()),
    close: async () => modelSwitch.close(),
  };
}
