import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { JsonObject } from "../../support/json.js";
import type { HttpClient } from "../http/client.js";
import type { LikelihoodSource } from "../likelihood/source.js";
import type { Loaded, Model, Request } from "../model.js";
import { echoOverText, echoOverTokens } from "./echo.js";
import { topListSource } from "./likelihood.js";
import { pieceListSource } from "./piece-list.js";

/** Where one server differs from the others that have the OpenAI routes. */
export interface Dialect {
  coldCache: Model["coldCache"];
  /** Fields to add to a request, or with `undefined` to leave out. */
  fields(request: Request): JsonObject;
  likelihoods(client: HttpClient, model: string): LikelihoodSource[];
  /** Throws for a request of which the server would drop a part without a word. */
  refuse?(request: Request): void;
  /** Brings the model into memory, where the first answer would otherwise be spoilt by that. */
  load?(client: HttpClient, model: string, signal: AbortSignal | undefined): Promise<unknown>;
  facts?: Partial<Loaded>;
}

export const PLAIN: Dialect = {
  coldCache: "none",
  fields: () => ({}),
  likelihoods: (client, model) => [echoOverText(client, model), topListSource(client, model)],
};

/** Older vLLM and SGLang write "off" as -1, which llama-cpp-python refuses. */
const withTopKOff = ({ settings }: Request): JsonObject => ({ top_k: settings.top_k || -1 });

const VLLM: Dialect = {
  coldCache: "switch",
  fields: (request) => ({
    ...withTopKOff(request),
    cache_salt: request.conversation ?? (request.cold ? randomUUID() : undefined),
  }),
  likelihoods: (client, model) => [echoOverTokens(client, model), ...PLAIN.likelihoods(client, model)],
};

export const MLX_LM: Dialect = {
  coldCache: "none",
  // mlx_lm never batches a request that has a seed, and at temperature 0 a seed decides nothing.
  fields: ({ settings }) => (settings.temperature === 0 ? { seed: undefined } : {}),
  likelihoods: (client, model) => [pieceListSource(client, model)],
  facts: { mayIgnoreFormat: true },
};

/** llama-swap through its OpenAI routes alone. While a model loads, it streams text of its own as reasoning. */
const LLAMA_SWAP: Dialect = {
  ...PLAIN,
  load: (client, model, signal) => {
    const body = { model, messages: [{ role: "user", content: "Hello." }], max_tokens: 1, stream: false };
    return client.json("/v1/chat/completions", z.unknown(), { body, signal });
  },
};

/** By `owned_by` in the list of models. */
export const DIALECTS = new Map<string, Dialect>([
  ["vllm", VLLM],
  ["sglang", { ...PLAIN, fields: withTopKOff }],
  ["llamacpp", { ...PLAIN, fields: () => ({ dry_multiplier: 0 }) }],
  ["llama-swap", LLAMA_SWAP],
]);
