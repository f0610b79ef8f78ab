import { countWords } from "../../support/text.js";
import type { HttpClient } from "../http/client.js";
import {
  type Chunk,
  type Finish,
  type Model,
  ModelError,
  promptOf,
  type Request,
  type ServerIdentity,
  UNKNOWN_WEIGHTS,
} from "../model.js";
import { IDENTITY_CALL } from "../replaced-weights.js";
import { templateOptions } from "../settings.js";
import type { Dialect } from "./dialect.js";
import { renderOpenAiChat } from "./likelihood.js";
import { type ListedModel, listModels } from "./list.js";
import { openAiMessages } from "./messages.js";
import { streamOpenAi } from "./stream.js";

/** No server runs with a smaller context, so a lower count says nothing about cutting. */
const SMALLEST_CONTEXT = 256;

/** One model, through the OpenAI routes. */
export function openAiModel(
  client: HttpClient,
  server: ServerIdentity,
  entry: ListedModel,
  dialect: Dialect,
): Model {
  const model = entry.id;

  async function* stream(request: Request): AsyncGenerator<Chunk> {
    dialect.refuse?.(request);
    const extra = { model, repetition_penalty: request.settings.repeat_penalty, ...dialect.fields(request) };
    for await (const chunk of streamOpenAi(client, request, extra)) {
      if (chunk.type === "finish") refuseCutPrompt(request, chunk);
      yield chunk;
    }
  }

  return {
    identity: { name: model, served: entry.root ?? model, ...UNKNOWN_WEIGHTS },
    server,
    weightsPath: null,
    coldCache: dialect.coldCache,
    load: async (_settings, control) => {
      await dialect.load?.(client, model, control?.signal);
      const context = entry.max_model_len ?? entry.meta?.n_ctx ?? null;
      return { context, canThink: null, hasChatTemplate: null, ...dialect.facts };
    },
    stream,
    renderChat: ({ input, settings, signal }) =>
      renderOpenAiChat(
        client,
        { model, messages: openAiMessages(input), chat_template_kwargs: templateOptions(settings) },
        signal,
      ),
    likelihoods: () => dialect.likelihoods(client, model),
    placement: async () => ({ gpuShare: null, reportedMb: null, pid: null }),
    unload: async () => false,
    isReplaced: async () =>
      (await listModels(client, IDENTITY_CALL)).some(({ id, root }) => id === model && root !== entry.root),
    close: async () => client.close(),
  };
}

/** These routes cannot forbid cutting. But a word takes at least one token, so too low a count reveals it. */
function refuseCutPrompt(request: Request, { promptTokens }: Finish): void {
  if (promptTokens === null || promptTokens < SMALLEST_CONTEXT) return;
  const words = countWords(promptOf(request));
  if (promptTokens >= words) return;
  throw new ModelError(
    "context_overflow",
    `The server cut a prompt of ${words} words to ${promptTokens} tokens.`,
  );
}
