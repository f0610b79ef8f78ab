import type { TopList } from "../../models/likelihood/source.js";
import { unloadFully } from "../../models/unload.js";
import { withRetries } from "../../scoring/retry.js";
import { InputError, SetupError } from "../../support/errors.js";
import type { Comparison, Material, Passage, Predictions, QuantSubject, Text } from "./comparison.js";
import { leastKlDivergence } from "./divergence.js";
import type { Answer } from "./record.js";
import { jobOf, loadIfUnknown } from "./subjects.js";

/** A server shows no tokenizer, so a chunk is measured in bytes. Most tokens have more than this. */
export const BYTES_PER_TOKEN = 3;
const BYTES_OF_A_LIST = 2000;

/** Asks each server for its likeliest tokens, one request for each position. */
export class BoundedComparison implements Comparison {
  readonly #reference: QuantSubject;
  readonly #signal: AbortSignal | undefined;
  #loaded: { subject: QuantSubject; top: (prompt: string) => Promise<TopList> } | undefined;

  constructor(reference: QuantSubject, signal: AbortSignal | undefined) {
    this.#reference = reference;
    this.#signal = signal;
  }

  async passagesOf(material: Material): Promise<Passage[]> {
    const answers = "text" in material ? chunksOf(material.text) : material.answers;
    return answers.map((answer) => ({ id: answer.id, predict: () => this.#predict(answer) }));
  }

  async release(): Promise<void> {
    const subject = this.#loaded?.subject;
    this.#loaded = undefined;
    if (subject) await unloadFully(subject.model);
  }

  async list(subject: QuantSubject, prompt: string): Promise<TopList> {
    if (this.#loaded?.subject !== subject) {
      await this.release();
      this.#loaded = { subject, top: await this.#open(subject) };
    }
    const { top } = this.#loaded;
    const list = await withRetries(() => top(prompt), this.#signal);
    if (list.tokens.length > 0 && !list.tokens.some(({ logprob }) => Number.isNaN(logprob))) return list;
    throw noLists(subject, "the server left out its log-probabilities");
  }

  async #open(subject: QuantSubject): Promise<(prompt: string) => Promise<TopList>> {
    const job = jobOf(subject, this.#signal);
    await loadIfUnknown(subject, this.#signal);
    const { top, prepare, probe } = subject.model.likelihoods().find((source) => source.top) ?? {};
    await prepare?.(job);
    const objection = await withRetries(async () => probe?.(job), this.#signal);
    if (!top || objection) throw noLists(subject, objection ?? "the server lists no tokens");
    return (prompt) => top(prompt, job);
  }

  async #predict({ prompt, answer }: Answer): Promise<Predictions> {
    const expected: { length: number; tokens: TopList["tokens"] }[] = [];
    for (let length = 0; length <= answer.length; ) {
      const { tokens } = await this.list(this.#reference, prompt + answer.slice(0, length));
      expected.push({ length, tokens });
      length += nextPiece(answer.slice(length), tokens).length || 1;
    }
    return {
      bytes: expected.length * BYTES_OF_A_LIST,
      compare: async (subject) => {
        const score = { kl: [] as number[], same_top: 0 };
        for (const { length, tokens } of expected) {
          const list = await this.list(subject, prompt + answer.slice(0, length));
          score.kl.push(leastKlDivergence(tokens, list.tokens));
          if (tokens[0]?.text === list.tokens[0]?.text) score.same_top += 1;
        }
        return score;
      },
    };
  }
}

/** The likeliest token that the text goes on with. If none is listed, a whole word, whose end is sure to split. */
function nextPiece(rest: string, tokens: TopList["tokens"]): string {
  const listed = tokens.find(({ text }) => text !== "" && rest.startsWith(text))?.text;
  return listed ?? /^\s*(?:\p{Script=Latin}+|\S)|^\s+/u.exec(rest)?.[0] ?? "";
}

/** Each chunk's first half is its prompt. Cuts fall before a space, where the text has spaces. */
function chunksOf({ path, content, context, chunks }: Text): Answer[] {
  const halves = [""];
  let bytes = 0;
  for (const [word] of content.matchAll(/\s*\S{1,24}/gu)) {
    if (halves.length > 2 * (chunks ?? Number.POSITIVE_INFINITY)) break;
    halves[halves.length - 1] += word;
    bytes += Buffer.byteLength(word);
    if (bytes < (context * BYTES_PER_TOKEN) / 2) continue;
    halves.push("");
    bytes = 0;
  }
  const count = Math.floor((halves.length - 1) / 2);
  if (count === 0)
    throw new InputError(`${path} is shorter than one chunk.`, "Give a longer text, or a smaller --context.");
  return Array.from({ length: count }, (_, index) => ({
    id: `chunk ${index + 1}`,
    prompt: halves[2 * index] ?? "",
    answer: halves[2 * index + 1] ?? "",
  }));
}

function noLists({ model }: QuantSubject, cause: string): SetupError {
  return new SetupError(
    `The predictions of ${model.identity.name} cannot be read, because ${cause}.`,
    "Name its GGUF file instead.",
  );
}
