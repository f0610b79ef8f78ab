import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Control } from "../../support/progress.js";
import { countWords } from "../../support/text.js";
import type { HttpClient } from "../http/client.js";
import { type Chunk, type Finish, type Model, ModelError, type Request } from "../model.js";
import { IDENTITY_CALL } from "../replaced-weights.js";
import { UnknownModel } from "../unknown-model.js";
import { openAiLikelihoods, renderOpenAiChat } from "./likelihood.js";
import { openAiMessages } from "./messages.js";
import { streamOpenAi, templateOptions } from "./stream.js";

const listSchema = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      owned_by: z.string().nullish(),
      root: z.string().nullish(),
      max_model_len: z.number().nullish(),
      meta: z.object({ n_ctx: z.number().optional() }).nullish(),
    }),
  ),
});

/** No server runs with a smaller context, so a lower count says nothing about cutting. */
const SMALLEST_CONTEXT = 256;

/** vLLM, LM Studio, a load balancer, or any other server with the OpenAI routes. */
export async function openOpenAi(
  client: HttpClient,
  name: string | undefined,
  { signal }: Control,
): Promise<Model> {
  const { data } = await client.json("/v1/models", listSchema, { signal });
  const entry = data.find(({ id }) => id === name || id === `${name}:latest` || (!name && data.length === 1));
  if (!entry)
    throw new UnknownModel(
      client.host,
      name,
      data.map(({ id }) => id),
    );
  const isVllm = entry.owned_by === "vllm";
  // Older vLLM and SGLang write "off" as -1, which llama-cpp-python refuses.
  const topKOff = isVllm || entry.owned_by === "sglang" ? -1 : 0;
  const model = entry.id;

  async function* stream(request: Request): AsyncGenerator<Chunk> {
    const extra = {
      model,
      top_k: request.settings.top_k || topKOff,
      repetition_penalty: request.settings.repeat_penalty,
      cache_salt: isVllm && request.cold ? randomUUID() : undefined,
    };
    for await (const chunk of streamOpenAi(client, request, extra)) {
      if (chunk.type === "finish") refuseCutPrompt(request, chunk);
      yield chunk;
    }
  }

  return {
    identity: {
      name: name ?? model,
      served: entry.root ?? model,
      digest: null,
      quantization: null,
      template_hash: null,
    },
    server: {
      kind: "openai-compatible",
      version: isVllm ? await vllmVersion(client, signal) : null,
      host: client.host,
    },
    weightsPath: null,
    coldCache: isVllm ? "switch" : "none",
    load: async () => ({
      context: entry.max_model_len ?? entry.meta?.n_ctx ?? null,
      canThink: null,
      hasChatTemplate: null,
    }),
    stream,
    renderChat: ({ input, settings, signal }) =>
      renderOpenAiChat(
        client,
        { model, messages: openAiMessages(input), chat_template_kwargs: templateOptions(settings) },
        signal,
      ),
    likelihoods: () => openAiLikelihoods(client, model, isVllm),
    placement: async () => ({ gpuShare: null, reportedMb: null, pid: null }),
    unload: async () => false,
    isReplaced: async () => {
      const now = await client.json("/v1/models", listSchema, IDENTITY_CALL);
      return now.data.some(({ id, root }) => id === model && root !== entry.root);
    },
    close: async () => client.close(),
  };
}

/** These routes cannot forbid cutting. But a word takes at least one token, so too low a count reveals it. */
function refuseCutPrompt({ input }: Request, { promptTokens }: Finish): void {
  if (promptTokens === null || promptTokens < SMALLEST_CONTEXT) return;
  const words = countWords(typeof input === "string" ? input : input.map(({ content }) => content).join(" "));
  if (promptTokens >= words) return;
  throw new ModelError(
    "context_overflow",
    `The server cut a prompt of ${words} words to ${promptTokens} tokens.`,
  );
}

async function vllmVersion(client: HttpClient, signal: AbortSignal | undefined): Promise<string | null> {
  // A proxy often forwards /v1 alone.
  const reply = await client
    .json("/version", z.object({ version: z.string() }), { signal })
    .catch(() => null);
  return reply?.version ?? null;
}
