import { z } from "zod";
import type { HttpClient } from "../http/client.js";
import { cutToFit } from "../likelihood/cut-to-fit.js";
import { overTokens, type TokenLimits } from "../likelihood/over-tokens.js";
import {
  type Job,
  type LikelihoodSource,
  PROBE_PROMPT,
  type TokenScore,
  total,
} from "../likelihood/source.js";
import { ModelError } from "../model.js";
import { type Completion, completeOne, type Entry } from "./completion.js";

type Echo = (prompt: string | number[], job: Job) => Promise<Completion & { prompt: Entry[] }>;

/** A quantized model gives a token slightly different values in a batch and alone. */
const PROBE_TOLERANCE = 0.5;
const SHARED = { method: "exact", build: "", remote: true } as const;

/** For any server that echoes. Without its tokenizer, a text cannot be split into windows for perplexity. */
export function echoOverText(client: HttpClient, model: string): LikelihoodSource {
  const echo = echoing(client, model);
  return {
    ...SHARED,
    name: "the server's prompt log-probabilities",
    probe: (job) => probeEcho(echo, job),
    score: async (context, continuations, job) => {
      const { result, truncated } = await cutToFit(context, async (kept) => {
        // Without a context, the first entry is the start token that the server added.
        const known = kept === "" ? 1 : (await echo(kept, job)).prompt.length;
        const readings = [];
        for (const continuation of continuations) {
          const { prompt } = await echo(kept + continuation, job);
          if (prompt.length <= known || (kept === "" && beginsWithText(prompt, continuation))) {
            throw new ModelError(
              "rejected",
              "The server's echo does not score the continuation's first token.",
            );
          }
          readings.push({
            ...total(prompt.slice(known).map(scoreOf)),
            exact: true,
            promptTokens: prompt.length,
          });
        }
        return readings;
      });
      return result.map((reading) => ({ ...reading, truncated }));
    },
  };
}

/** For vLLM, which also shows its tokenizer and takes a prompt of token ids. */
export function echoOverTokens(client: HttpClient, model: string): LikelihoodSource {
  const echo = echoing(client, model);
  const schema = z.object({ tokens: z.array(z.int()), max_model_len: z.int() });
  const tokenize = (prompt: string, { signal }: Job): Promise<z.infer<typeof schema>> =>
    client.json("/tokenize", schema, { body: { model, prompt }, signal });
  let known: TokenLimits | undefined;

  async function limits(job: Job): Promise<TokenLimits> {
    if (known) return known;
    const { tokens, max_model_len } = await tokenize("", job);
    // The last scored token and one generated token must fit too.
    known = { window: Math.min(job.settings.context, max_model_len - 2), startToken: tokens[0] ?? null };
    return known;
  }

  return {
    ...SHARED,
    name: "vLLM's prompt log-probabilities",
    probe: (job) => limits(job).then(() => probeEcho(echo, job)),
    ...overTokens({
      limits,
      tokenize: (texts, job) => Promise.all(texts.map(async (text) => (await tokenize(text, job)).tokens)),
      score: async (context, continuations, job) => {
        const scores = [];
        for (const tokens of continuations) {
          scores.push((await echo([...context, ...tokens], job)).prompt.slice(context.length).map(scoreOf));
        }
        return scores;
      },
    }),
  };
}

function echoing(client: HttpClient, model: string): Echo {
  return async (prompt, job) => {
    const reply = await completeOne(client, { model, prompt, echo: true, logprobs: 1 }, job);
    return {
      ...reply,
      prompt: reply.entries.slice(0, Math.max(0, reply.entries.length - reply.outputTokens)),
    };
  };
}

/**
 * An echo is real if a token that the server generated comes back in a prompt as the likeliest, with the
 * same value. llama-cpp-python, for one, pairs each token with the next one's row when a model has no BOS.
 */
async function probeEcho(echo: Echo, job: Job): Promise<string | undefined> {
  const first = await echo(PROBE_PROMPT, job);
  const values = first.prompt.slice(1).map(({ logprob }) => logprob);
  if (!first.text.startsWith(PROBE_PROMPT) || values.length < 2)
    return "the server does not echo prompt log-probabilities";
  const word = first.text.slice(PROBE_PROMPT.length);
  const generated = first.entries.at(-1);
  const echoed = (await echo(first.text, job)).prompt.at(-1);
  const isReal =
    new Set(values).size > 1 &&
    values.every((value) => value <= 0 && Number.isFinite(value)) &&
    generated?.text === word &&
    echoed?.text === word &&
    [generated, ...echoed.top.slice(0, 1)].every(
      ({ logprob }) => Math.abs(logprob - echoed.logprob) <= PROBE_TOLERANCE,
    );
  return isReal ? undefined : "the server's echo contradicts what it generates";
}

function beginsWithText([first]: readonly Entry[], text: string): boolean {
  return Boolean(first?.text) && text.trimStart().startsWith(first?.text.trimStart() ?? "");
}

function scoreOf({ logprob, top }: Entry): TokenScore {
  return { logprob, greedy: logprob >= (top[0]?.logprob ?? 0) };
}
