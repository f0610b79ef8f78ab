import { z } from "zod";
import { sha256OfJson } from "../../support/hash.js";
import { type JsonObject, parseJson } from "../../support/json.js";
import { MEBIBYTE } from "../../support/limits.js";
import type { HttpClient } from "../http/client.js";
import type { Message } from "../message.js";
import {
  type Chunk,
  functionTools,
  hasImages,
  type Model,
  ModelError,
  orNull,
  type Request,
  unsupported,
} from "../model.js";
import { IDENTITY_CALL } from "../replaced-weights.js";
import { type Settings, samplingFields, withoutOmitted } from "../settings.js";
import { waitUntil } from "../wait.js";
import {
  blobPathOf,
  listInstalled,
  listRunning,
  type ModelDetails,
  type OllamaFacts,
  type RunningModel,
  showModel,
} from "./api.js";
import { identifyOllama } from "./identity.js";
import { ollamaLikelihoods } from "./likelihood.js";
import { streamOllama } from "./stream.js";

const UNLOAD_SECONDS = 15;

const renderedSchema = z.object({ _debug_info: z.object({ rendered_template: z.string() }) });

export function ollamaModel(client: HttpClient, facts: OllamaFacts): Model {
  const { name, version, installed, details, threads } = facts;
  const identity = identifyOllama(name, installed, details);
  const weightsPath = blobPathOf(details);
  // Only GGUF models have a weights file.
  const isMlx = weightsPath === null;
  const canThink = details.capabilities?.includes("thinking") ?? null;
  const running = (): Promise<RunningModel | undefined> => findRunning(client, installed.name, weightsPath);
  let manifest = installed.digest;

  function bodyOf({ input, settings, tools }: Request): JsonObject {
    return {
      ...sharedFields(facts, settings),
      ...(typeof input === "string" ? { prompt: input, raw: true } : { messages: ollamaMessages(input) }),
      think: thinkField(settings, canThink),
      tools: functionTools(tools),
    };
  }

  async function* stream(request: Request): AsyncGenerator<Chunk> {
    const { input, settings, format, signal } = request;
    // Ollama refuses tools that a model cannot take, but it would drop the images without a word.
    if (hasImages(request) && details.capabilities?.includes("vision") === false) {
      throw unsupported(
        "images",
        `Ollama shows no vision among the capabilities of ${installed.name}.`,
        "Use a vision model, imported with its projector.",
      );
    }
    const path = typeof input === "string" ? "/api/generate" : "/api/chat";
    const body = { ...bodyOf(request), stream: true, format };
    for await (const chunk of streamOllama(client, path, body, signal)) {
      // Before 0.12.6, Ollama ignores `truncate` and cuts the prompt to exactly the context.
      if (chunk.type === "finish" && (chunk.promptTokens ?? 0) >= settings.context) {
        throw new ModelError("context_overflow", "The prompt filled the whole context.");
      }
      yield chunk;
    }
  }

  async function unload(): Promise<boolean> {
    const runner = await running();
    if (!runner) return true;
    const body = { model: runner.name, keep_alive: 0, stream: false };
    await client.json("/api/generate", z.object({}), { body });
    // The reply comes before the runner has gone.
    return waitUntil(async () => !(await running()), UNLOAD_SECONDS);
  }

  async function isReplaced(): Promise<boolean> {
    const listed = (await listInstalled(client, IDENTITY_CALL)).find((each) => each.name === installed.name);
    if (!listed || listed.digest === manifest) return false;
    // A manifest also changes with things that no answer depends on, such as a licence.
    const now = identifyOllama(identity.name, listed, await showModel(client, listed.name));
    if (sha256OfJson(now) !== sha256OfJson(identity)) return true;
    manifest = listed.digest;
    return false;
  }

  const model: Model = {
    identity,
    server: { kind: "ollama", version, host: client.host },
    weightsPath,
    threads,
    // From 0.30, and for MLX models, Ollama keeps earlier prompts beside the latest.
    coldCache: /^0\.[12]?\d\./.test(version) && !isMlx ? "displace" : "reload",
    load: async (settings, { signal } = {}) => {
      const body = { ...sharedFields(facts, settings), stream: false };
      await client.json("/api/generate", z.object({}), { body, signal });
      const context = (await running())?.context_length ?? null;
      return { context, canThink, hasChatTemplate: identity.template_hash !== null, mayIgnoreFormat: isMlx };
    },
    stream,
    renderChat: async (request) => {
      const body = { ...bodyOf(request), stream: false, _debug_render_only: true };
      const reply = await client.json("/api/chat", renderedSchema, { body, signal: request.signal });
      return reply._debug_info.rendered_template;
    },
    likelihoods: () => ollamaLikelihoods(model, client, (settings) => sharedFields(facts, settings), facts),
    placement: async () => {
      const { size, size_vram: onGpu = 0 } = (await running()) ?? {};
      return { gpuShare: size ? onGpu / size : null, reportedMb: size ? size / MEBIBYTE : null, pid: null };
    },
    unload,
    isReplaced,
    close: async () => client.close(),
  };
  return model;
}

/** Names that share weights share one runner, listed under whichever was loaded first. */
async function findRunning(
  client: HttpClient,
  served: string,
  weightsPath: string | null,
): Promise<RunningModel | undefined> {
  const running = await listRunning(client);
  const named = running.find(({ name }) => name === served);
  if (named || !weightsPath) return named;
  for (const other of running) {
    // A model can be deleted while it is still loaded.
    const details = await orNull(showModel(client, other.name));
    if (details && blobPathOf(details) === weightsPath) return other;
  }
  return undefined;
}

/** The same for loading and asking, since a difference in these makes Ollama load the model again. */
function sharedFields({ installed, details, threads }: OllamaFacts, settings: Settings): JsonObject {
  return {
    model: installed.name,
    truncate: false,
    shift: false,
    // A server set to unload at once would otherwise charge a load to every request.
    keep_alive: "5m",
    options: withoutOmitted(settings, {
      ...samplingFields(settings),
      num_ctx: settings.context,
      num_predict: settings.max_tokens,
      num_thread: threads,
      // A request's list replaces the model's own, which holds its end-of-turn markers.
      stop: settings.stop.length > 0 ? [...ownStops(details), ...settings.stop] : undefined,
    }),
  };
}

/** Asking a model to think that cannot is an error. */
function thinkField({ think }: Settings, canThink: boolean | null): boolean | string | undefined {
  if (think === "default") return undefined;
  if (think === "off") return false;
  return canThink !== false && (think === "on" || think);
}

function ownStops({ parameters }: ModelDetails): string[] {
  return [...parameters.matchAll(/^stop\s+(".*")$/gm)]
    .map(([, quoted = ""]) => parseJson(quoted))
    .filter((stop) => typeof stop === "string");
}

/** Ollama takes arguments as an object and images as bare base64, and its templates want a result's tool by name. */
function ollamaMessages(messages: readonly Message[]): JsonObject[] {
  const toolOfCall = new Map<string | undefined, string>();
  return messages.map(({ role, content, images, tool_calls, tool_call_id }) => {
    for (const { id, name } of tool_calls ?? []) toolOfCall.set(id, name);
    return {
      role,
      content,
      images: images?.map(({ base64 }) => base64),
      tool_calls: tool_calls?.map(({ id, ...call }) => ({ id, function: call })),
      ...(role === "tool" && { tool_call_id, tool_name: toolOfCall.get(tool_call_id) }),
    };
  });
}
