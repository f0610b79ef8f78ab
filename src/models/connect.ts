import { InputError } from "../support/errors.js";
import type { Control } from "../support/progress.js";
import { detectServer } from "./backends.js";
import type { Model } from "./model.js";
import { refuseCloudName } from "./ollama/open.js";
import { Connection, type ServerChoices } from "./server.js";

/** A model and where to find it. */
export interface Target extends ServerChoices {
  /** Without one, a server that has a single model serves that. */
  model?: string;
  /** The user's short name for it, which reports then use. */
  alias?: string;
}

/** llama-server names its model after the file, so beside a host a bare `model.gguf` means that name. */
export function isEmbedded(target: Target): target is Target & { model: string } {
  const { model = "", host } = target;
  return model.startsWith("hf:") || (/\.gguf$/i.test(model) && (host === undefined || /[/\\]/.test(model)));
}

/** Finds the model and learns what it is. Nothing is loaded. */
export async function connect(target: Target, control: Control = {}): Promise<Model> {
  const model = await open(target, control);
  model.identity.name = target.alias ?? model.identity.name;
  return model;
}

/** Opens the model, and closes it whatever `work` does. */
export async function withModel<T>(
  target: Target,
  control: Control,
  work: (model: Model) => Promise<T>,
): Promise<T> {
  const model = await connect(target, control);
  try {
    return await work(model);
  } finally {
    await model.close();
  }
}

async function open(target: Target, control: Control): Promise<Model> {
  // The name goes into messages and records as it is.
  if (target.model !== undefined && /^https?:\/\/.*@/i.test(target.model))
    throw new InputError("An address with a password was given as the model.", "Give it as --host.");
  if (isEmbedded(target)) {
    const { openEmbedded } = await import("./embedded/open.js");
    return openEmbedded(target.model, { threads: target.threads, ...control });
  }
  if (target.model !== undefined) refuseCloudName(target.model);
  const connection = new Connection(target, control);
  try {
    return await (await detectServer(connection)).open(target.model);
  } catch (error) {
    connection.client.close();
    throw error;
  }
}
