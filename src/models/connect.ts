import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { SetupError } from "../support/errors.js";
import type { Control } from "../support/progress.js";
import { DEFAULT_HOST, parseAddress } from "./http/address.js";
import { type ClientOptions, HttpClient } from "./http/client.js";
import { HttpError } from "./http/faults.js";
import { openLlamaServer, propsSchema } from "./llama-server/open.js";
import { type Backend, type Model, ModelError } from "./model.js";
import { openOllama, refuseCloudName } from "./ollama/open.js";
import { openOpenAi } from "./openai/open.js";

/** A model and where to find it. */
export interface Target extends ClientOptions {
  /** Without one, a server that has a single model serves that. */
  model?: string;
  /** The user's short name for it, which reports then use. */
  alias?: string;
  host?: string;
  /** Skips detection. */
  backend?: Exclude<Backend, "embedded">;
  threads?: number;
}

const PROBE_SECONDS = 20;
const LOADING_POLL_MS = 500;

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
  if (isEmbedded(target)) {
    const { openEmbedded } = await import("./embedded/open.js");
    return openEmbedded(target.model, { threads: target.threads, ...control });
  }
  if (target.model !== undefined) refuseCloudName(target.model);
  const client = new HttpClient(parseAddress(target.host ?? DEFAULT_HOST), target);
  try {
    return await openOnServer(client, target, control);
  } catch (error) {
    client.close();
    throw error;
  }
}

async function openOnServer(client: HttpClient, target: Target, control: Control): Promise<Model> {
  const { model, backend, threads } = target;
  const allows = (kind: Backend): boolean => backend === undefined || backend === kind;

  const ollama =
    allows("ollama") && (await probe(client, "/api/version", z.object({ version: z.string() }), control));
  if (ollama) return openOllama(client, model, { ...ollama, threads, ...control });
  // In router mode llama-server has no context of its own, and is spoken to like any other server.
  const props = allows("llama-server") && (await probe(client, "/props", propsSchema, control));
  if (props) return openLlamaServer(client, model, props, control);
  if (allows("openai-compatible")) return openOpenAi(client, model, control);
  throw new SetupError(
    `${client.host} does not answer as ${backend} does.`,
    "Leave out --backend to detect its kind.",
  );
}

/** The reply, or null where the server lacks this route. Waits for a llama-server that is still loading. */
async function probe<T>(
  client: HttpClient,
  path: string,
  schema: z.ZodType<T>,
  control: Control,
): Promise<T | null> {
  for (let tries = 0; ; tries += 1) {
    try {
      return await client.json(path, schema, { signal: control.signal, stallSeconds: PROBE_SECONDS });
    } catch (error) {
      if (!(error instanceof ModelError) || error.fault === "unreachable") throw error;
      const isLoading =
        error instanceof HttpError && error.status === 503 && /loading model/i.test(error.message);
      if (!isLoading && error.fault === "busy") throw error;
      if (!isLoading) return null;
    }
    if (tries === 0)
      control.onProgress?.({ type: "status", text: `Waiting for ${client.host} to load its model` });
    await sleep(LOADING_POLL_MS, undefined, { signal: control.signal });
  }
}
