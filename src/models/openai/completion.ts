import { z } from "zod";
import type { JsonObject } from "../../support/json.js";
import type { HttpClient } from "../http/client.js";
import type { Job, TopList } from "../likelihood/source.js";

export interface Entry {
  text: string;
  /** NaN where the server gave none, as for the first token of an echo. */
  logprob: number;
  top: TopList["tokens"];
}

export interface Completion {
  text: string;
  entries: Entry[];
  promptTokens: number | null;
  outputTokens: number;
}

/** What vLLM, and OpenAI before it, write for minus infinity, which JSON lacks. */
const STANDS_FOR_IMPOSSIBLE = -9999;

export const logprobSchema = z
  .number()
  .nullable()
  .transform((value) =>
    value !== null && value <= STANDS_FOR_IMPOSSIBLE ? -Infinity : (value ?? Number.NaN),
  );

const tokenSchema = z.object({ token: z.string(), logprob: logprobSchema });

const columnsSchema = z
  .object({
    tokens: z.array(z.string()),
    token_logprobs: z.array(logprobSchema),
    top_logprobs: z.array(z.record(z.string(), logprobSchema).nullable()).nullish(),
  })
  .transform(({ tokens, token_logprobs, top_logprobs }): Entry[] =>
    tokens.map((text, index) => ({
      text,
      logprob: token_logprobs[index] ?? Number.NaN,
      top: Object.entries(top_logprobs?.[index] ?? {}).map(([text, logprob]) => ({ text, logprob })),
    })),
  );

/** llama-server answers this route in the chat route's shape. */
const rowsSchema = z
  .object({
    content: z.array(tokenSchema.extend({ top_logprobs: z.array(tokenSchema).default([]) })).nullish(),
  })
  .transform(({ content }): Entry[] =>
    (content ?? []).map((row) => ({ ...withText(row), top: row.top_logprobs.map(withText) })),
  );

const replySchema = z.object({
  choices: z.tuple([
    z.object({ text: z.string(), logprobs: z.union([columnsSchema, rowsSchema]).nullish() }),
  ]),
  usage: z.object({ prompt_tokens: z.number().nullish(), completion_tokens: z.number().nullish() }).nullish(),
});

/** Asks for one token, since some servers read a limit of 0 as none. */
export async function completeOne(client: HttpClient, fields: JsonObject, job: Job): Promise<Completion> {
  const body = { ...fields, max_tokens: 1, temperature: 0, stream: false };
  const { choices, usage } = await client.json("/v1/completions", replySchema, { body, signal: job.signal });
  const [{ text, logprobs }] = choices;
  job.spend(usage?.prompt_tokens ?? 0);
  const entries = logprobs ?? [];
  for (const { top } of entries) top.sort((a, b) => b.logprob - a.logprob);
  return {
    text,
    entries,
    promptTokens: usage?.prompt_tokens ?? null,
    outputTokens: usage?.completion_tokens ?? 1,
  };
}

/** Servers call a token's text `token`. */
export function withText({ token, logprob }: z.infer<typeof tokenSchema>): TopList["tokens"][number] {
  return { text: token, logprob };
}
