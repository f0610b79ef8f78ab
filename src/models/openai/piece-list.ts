import type { HttpClient } from "../http/client.js";
import { type Job, type LikelihoodSource, PROBE_PROMPT, type TopList } from "../likelihood/source.js";
import { byteLevelBytes } from "../likelihood/vocabulary.js";
import { type Completion, completeOne } from "./completion.js";
import { checkedListSource } from "./likelihood.js";

/** The most that mlx_lm lists. */
const LIST_SIZE = 11;

type Decode = (piece: string) => string;

const fromByteLevel: Decode = (piece) => Buffer.from(byteLevelBytes(piece)).toString();
const fromSentencePiece: Decode = (piece) =>
  /^<0x[\dA-F]{2}>$/.test(piece)
    ? Buffer.of(Number(piece.slice(1, -1))).toString()
    : piece.replaceAll("▁", " ");

/** For mlx_lm, which lists the likeliest tokens as the vocabulary spells them: `ĠParis` or `▁Paris`. */
export function pieceListSource(client: HttpClient, model: string): LikelihoodSource {
  const ask = (prompt: string, job: Job): Promise<Completion> =>
    completeOne(client, { model, prompt, logprobs: true, top_logprobs: LIST_SIZE }, job);
  let known: Decode | undefined;

  /** One piece does not show its kind of vocabulary, but a list of words that follow a space does. */
  async function decoder(job: Job): Promise<Decode> {
    if (known) return known;
    const pieces = (await ask(PROBE_PROMPT, job)).entries[0]?.top ?? [];
    const marks = (mark: string): boolean => pieces.some(({ text }) => text.startsWith(mark));
    known = marks("Ġ") ? fromByteLevel : fromSentencePiece;
    return known;
  }

  async function listTop(prompt: string, job: Job): Promise<TopList & { generated: string }> {
    const decode = await decoder(job);
    const { text: generated, entries, promptTokens } = await ask(prompt, job);
    const tokens = (entries[0]?.top ?? []).map(({ text, logprob }) => ({ text: decode(text), logprob }));
    return { tokens, promptTokens, generated };
  }

  return checkedListSource(listTop, async (job) => {
    const { tokens, generated } = await listTop(PROBE_PROMPT, job);
    // mlx_lm may drop the space before the first word of a reply.
    return tokens[0]?.text.trim() === generated.trim();
  });
}
