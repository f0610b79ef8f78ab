import { z } from "zod";
import type { JsonObject } from "../../support/json.js";
import type { HttpClient } from "../http/client.js";
import { overTopList } from "../likelihood/over-top-list.js";
import { type Job, type LikelihoodSource, TOP_LIST_SIZE, type TopList } from "../likelihood/source.js";
import type { Model } from "../model.js";
import { withText } from "../openai/completion.js";
import type { Settings } from "../settings.js";
import type { OllamaFacts } from "./api.js";
import { ownWeightsSource } from "./own-weights.js";

const replySchema = z.object({
  logprobs: z
    .array(
      z.object({ top_logprobs: z.array(z.object({ token: z.string(), logprob: z.number() })).default([]) }),
    )
    .nullish(),
  prompt_eval_count: z.number().optional(),
});

export function ollamaLikelihoods(
  model: Model,
  client: HttpClient,
  bodyFor: (settings: Settings) => JsonObject,
  facts: OllamaFacts,
): LikelihoodSource[] {
  async function ask(prompt: string, job: Job, format?: JsonObject): Promise<TopList> {
    const settings = { ...job.settings, max_tokens: 1, temperature: 0, stop: [] };
    const body = {
      ...bodyFor(settings),
      prompt,
      format,
      raw: true,
      stream: false,
      logprobs: true,
      top_logprobs: TOP_LIST_SIZE,
    };
    const { logprobs, prompt_eval_count } = await client.json("/api/generate", replySchema, {
      body,
      signal: job.signal,
    });
    job.spend(prompt_eval_count ?? 0);
    const tokens = (logprobs?.[0]?.top_logprobs ?? []).map(withText);
    return { tokens, promptTokens: prompt_eval_count ?? null };
  }

  async function listTop(prompt: string, job: Job): Promise<TopList> {
    const list = await ask(prompt, job);
    // Ollama lists nothing when it picks the end token. Made to write a digit, it shows the same list.
    return list.tokens.length > 0 ? list : ask(prompt, job, { const: 7 });
  }

  return [
    ownWeightsSource(model, listTop, facts),
    {
      ...overTopList(listTop),
      name: `Ollama's top ${TOP_LIST_SIZE} tokens`,
      // The manifest also covers adapters and the model's own stop strings.
      build: facts.installed.digest ?? "",
      remote: true,
      prepare: async ({ settings, signal }) => void (await model.load(settings, { signal })),
    },
  ];
}
