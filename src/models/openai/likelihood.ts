import { z } from "zod";
import type { JsonObject } from "../../support/json.js";
import type { HttpClient } from "../http/client.js";
import { type ListTop, overTopList } from "../likelihood/over-top-list.js";
import {
  type Job,
  type LikelihoodSource,
  PROBE_PROMPT,
  TOP_LIST_SIZE,
  type TopList,
} from "../likelihood/source.js";
import { isFault, ModelError } from "../model.js";
import { completeOne } from "./completion.js";

/** OpenAI's own limit on this route, which some servers keep. */
const SHORT_LIST_SIZE = 5;

export function topListSource(client: HttpClient, model: string): LikelihoodSource {
  let size = TOP_LIST_SIZE;

  async function listTop(prompt: string, job: Job): Promise<TopList> {
    const asked = size;
    try {
      const { entries, promptTokens } = await completeOne(client, { model, prompt, logprobs: asked }, job);
      return { tokens: entries[0]?.top ?? [], promptTokens };
    } catch (error) {
      if (asked === SHORT_LIST_SIZE || !isFault(error, "rejected") || !/logprobs/i.test(error.message))
        throw error;
      size = SHORT_LIST_SIZE;
      return listTop(prompt, job);
    }
  }

  return checkedListSource(listTop, async (job) => {
    const { text, entries } = await completeOne(client, { model, prompt: PROBE_PROMPT, logprobs: size }, job);
    return entries[0]?.top[0]?.text === text;
  });
}

/** A wrong list gives wrong bounds, so the probe checks that the token which the server generates heads it. */
export function checkedListSource(
  listTop: ListTop,
  headsList: (job: Job) => Promise<boolean>,
): LikelihoodSource {
  const source = overTopList(listTop);
  const probe = async (job: Job): Promise<string | undefined> =>
    (await source.probe(job)) ??
    ((await headsList(job)) ? undefined : "the server's likeliest token is not the one it generates");
  return { ...source, probe, name: "the server's likeliest tokens", build: "", remote: true };
}

/** The OpenAI routes never show the prompt. vLLM does, through its tokenizer. */
export async function renderOpenAiChat(
  client: HttpClient,
  body: { model: string; messages: JsonObject[]; chat_template_kwargs: unknown },
  signal: AbortSignal | undefined,
): Promise<string> {
  try {
    const { tokens } = await client.json("/tokenize", z.object({ tokens: z.array(z.int()) }), {
      body,
      signal,
    });
    const call = { body: { model: body.model, tokens }, signal };
    return (await client.json("/detokenize", z.object({ prompt: z.string() }), call)).prompt;
  } catch (error) {
    if (!(error instanceof ModelError) || isFault(error, "unreachable", "busy")) throw error;
    throw new ModelError(
      "rejected",
      `${client.host} does not show what its chat template makes of a conversation.`,
      "Score without a chat template, or score the model's GGUF file.",
    );
  }
}
