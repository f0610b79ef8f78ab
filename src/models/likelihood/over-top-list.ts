import { memoize } from "../../support/memoize.js";
import { ModelError } from "../model.js";
import { cutToFit } from "./cut-to-fit.js";
import {
  type Job,
  type LikelihoodSource,
  PROBE_PROMPT,
  type Reading,
  type TokenScore,
  type TopList,
  total,
} from "./source.js";

/** An empty list means that the backend gives no log-probabilities. */
export type ListTop = (prompt: string, job: Job) => Promise<TopList>;

/** Tokenizers split before a word's space, and between a word and the punctuation after it. */
const WORD = /^\s*[\p{L}\p{M}'’]+(?=[\s.,;:!?]|$)|^\s*\S+\s*$|^\s*\S+[\r\n]*|^\s+/u;

/** Scores from lists of the likeliest tokens. What a list does not show is bounded, never invented. */
export function overTopList(
  listTop: ListTop,
): Required<Pick<LikelihoodSource, "method" | "probe" | "score" | "top">> {
  return {
    method: "bounded",
    top: listTop,
    probe: async (job) => {
      const { tokens } = await listTop(PROBE_PROMPT, job);
      return new Set(tokens.map(({ logprob }) => logprob)).size > 1
        ? undefined
        : "the server returns no log-probabilities";
    },
    score: async (context, continuations, job) => {
      if (context === "")
        throw new ModelError("rejected", "Bounded scoring needs a context that is not empty.");
      const { result, truncated } = await cutToFit(context, async (kept) => {
        const list = askingOnce(listTop, job);
        const readings = [];
        for (const continuation of continuations) readings.push(await bound(list, kept, continuation));
        return readings;
      });
      return result.map((reading) => ({ ...reading, truncated }));
    },
  };
}

function askingOnce(listTop: ListTop, job: Job): (prompt: string) => Promise<TopList> {
  return memoize(async (prompt) => {
    const list = await listTop(prompt, job);
    if (list.tokens.length > 0) return list;
    throw new ModelError("broken_stream", "The server left out its log-probabilities.");
  });
}

/** A word at a time, because the tokenizer is unknown and only the gaps between words are sure to split. */
async function bound(
  list: (prompt: string) => Promise<TopList>,
  context: string,
  continuation: string,
): Promise<Omit<Reading, "truncated">> {
  const steps = [];
  let promptTokens: number | null = null;
  for (let done = 0; done < continuation.length; ) {
    const rest = continuation.slice(done);
    const word = WORD.exec(rest)?.[0] ?? rest;
    const top = await list(context + continuation.slice(0, done));
    steps.push(boundWord(top, word));
    promptTokens = top.promptTokens === null ? null : top.promptTokens + 1;
    done += word.length;
  }
  return { ...total(steps), exact: steps.every(({ exact }) => exact), promptTokens };
}

function boundWord({ tokens }: TopList, word: string): TokenScore & { exact: boolean } {
  const whole = tokens.find(({ text }) => text === word);
  if (whole) return { logprob: whole.logprob, greedy: whole === tokens[0], exact: true };
  // The word begins with a listed piece, or with a token no likelier than the last one listed.
  const likeliest = tokens.find(({ text }) => mayBegin(word, text)) ?? tokens.at(-1);
  return { logprob: likeliest?.logprob ?? 0, greedy: likeliest === tokens[0], exact: false };
}

function mayBegin(word: string, token: string): boolean {
  // Servers list part of a character as U+FFFD, and special tokens such as <|im_end|> without any text.
  if (token.includes("\uFFFD")) return /\P{ASCII}/u.test(word);
  return token === "" ? /^[<[]|\P{ASCII}/u.test(word) : word.startsWith(token);
}
