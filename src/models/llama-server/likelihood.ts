import { z } from "zod";
import type { HttpClient } from "../http/client.js";
import { overTokens, type TokenLimits, type TokenModel } from "../likelihood/over-tokens.js";
import {
  type Job,
  type LikelihoodSource,
  PROBE_PROMPT,
  TOP_LIST_SIZE,
  type TokenScore,
} from "../likelihood/source.js";
import { isFault, type Model } from "../model.js";
import { logprobSchema } from "../openai/completion.js";
import { topListSource } from "../openai/likelihood.js";
import { openAiMessages } from "../openai/messages.js";
import { templateOptions } from "../settings.js";
import { describeLoaded } from "./weights.js";

const FORCING_BIAS = 1000;

const propsSchema = z.object({
  default_generation_settings: z.object({ n_ctx: z.int() }),
  bos_token: z.string().default(""),
  eos_token: z.string().default(""),
});
const tokenSchema = z.object({ id: z.int(), logprob: logprobSchema });
const completionSchema = z.object({
  completion_probabilities: z.array(tokenSchema.extend({ top_logprobs: z.array(tokenSchema) })).default([]),
  timings: z.object({ prompt_n: z.number() }),
});

/** Log-probabilities by token id, likeliest first. */
type Seen = Map<number, number>;

export function llamaServerScoring(
  client: HttpClient,
  model: string,
  context: number,
): Pick<Model, "likelihoods" | "renderChat"> {
  // The server's own context decides where a long input is cut, whatever --context says.
  const build = `context ${context}`;
  return {
    likelihoods: () => [
      { ...forcedTokenSource(forcedTokens(client, model)), build },
      { ...topListSource(client, model), build },
    ],
    renderChat: async ({ input, settings, signal }) => {
      const body = { messages: openAiMessages(input), chat_template_kwargs: templateOptions(settings) };
      return (await client.json("/apply-template", z.object({ prompt: z.string() }), { body, signal }))
        .prompt;
    },
  };
}

function forcedTokenSource(server: TokenModel): Omit<LikelihoodSource, "build"> {
  const scoring = overTokens(server);
  return {
    ...scoring,
    method: "exact",
    name: "llama-server's forced tokens",
    remote: true,
    probe: async (job) => {
      // A build that reports probabilities after the bias would give this unlikely word a probability near 1.
      const [unlikely] = await scoring.score(PROBE_PROMPT, [" spoon"], job);
      return unlikely && unlikely.logprob < -1
        ? undefined
        : "llama-server does not report a forced token's own probability";
    },
  };
}

/** llama-server scores no prompt, but it reports the unbiased probability of a token it is made to choose. */
function forcedTokens(client: HttpClient, model: string): TokenModel {
  let known: TokenLimits | undefined;

  async function limits(job: Job): Promise<TokenLimits> {
    if (known) return known;
    const props = await client.json("/props", propsSchema, { signal: job.signal });
    const start = await tokensOf(props.bos_token || props.eos_token, false, job);
    const window = Math.min(job.settings.context, props.default_generation_settings.n_ctx - 1);
    known = { window, startToken: start.at(-1) ?? null };
    return known;
  }

  async function tokenize(texts: readonly string[], job: Job): Promise<number[][]> {
    const { startToken } = await limits(job);
    const all = await Promise.all(texts.map((text) => tokensOf(text, true, job)));
    // A chat template may have written BOS already.
    return all.map((tokens) =>
      tokens[0] === startToken && tokens[1] === startToken ? tokens.slice(1) : tokens,
    );
  }

  async function score(context: number[], continuations: number[][], job: Job): Promise<TokenScore[][]> {
    // Each reply also lists the likeliest tokens, which usually covers all the letters of a question.
    const firstTokens: Seen = new Map();
    const scores = [];
    for (const tokens of continuations) {
      const steps = [];
      for (const [index, token] of tokens.entries()) {
        const seen = index === 0 ? firstTokens : new Map<number, number>();
        if (!seen.has(token)) {
          for (const entry of await reveal([...context, ...tokens.slice(0, index)], token, job))
            seen.set(...entry);
        }
        steps.push({ logprob: seen.get(token) ?? Number.NaN, greedy: seen.keys().next().value === token });
      }
      scores.push(steps);
    }
    return scores;
  }

  async function reveal(prompt: number[], token: number, job: Job): Promise<Seen> {
    const seen = await force(prompt, token, TOP_LIST_SIZE, job).catch((error: unknown) => {
      if (!isFault(error, "broken_stream")) throw error;
    });
    if (seen?.has(token)) return seen;
    // Forcing part of a character gives no probabilities or an error, so read the whole vocabulary instead.
    const { n_vocab } = await describeLoaded(client, model, job.signal);
    const [letter = 0] = await tokensOf("a", false, job);
    return force(prompt, letter, n_vocab, job);
  }

  async function force(prompt: number[], token: number, listed: number, job: Job): Promise<Seen> {
    const body = {
      prompt,
      n_predict: 1,
      n_probs: listed,
      temperature: 0,
      logit_bias: [[token, FORCING_BIAS]],
      post_sampling_probs: false,
      cache_prompt: true,
      // A server started with --cache-reuse would shift cells that were computed after other tokens.
      n_cache_reuse: 0,
      response_fields: Object.keys(completionSchema.shape),
    };
    const reply = await client.json("/completion", completionSchema, { body, signal: job.signal });
    job.spend(reply.timings.prompt_n);
    const [chosen] = reply.completion_probabilities;
    return new Map(chosen ? [...chosen.top_logprobs, chosen].map(({ id, logprob }) => [id, logprob]) : []);
  }

  async function tokensOf(content: string, add_special: boolean, { signal }: Job): Promise<number[]> {
    const call = { body: { content, add_special, parse_special: true }, signal };
    return (await client.json("/tokenize", z.object({ tokens: z.array(z.int()) }), call)).tokens;
  }

  return { limits, tokenize, score };
}
