import { DistributionReader } from "../../models/embedded/distributions.js";
import type { DistributionsTask, NextTokens } from "../../models/embedded/protocol.js";
import type { Job } from "../../models/likelihood/source.js";
import { InputError, SetupError } from "../../support/errors.js";
import { countOf } from "../../support/text.js";
import type { Comparison, Material, Passage, Predictions, QuantSubject, Text } from "./comparison.js";
import { klDivergence } from "./divergence.js";
import type { Answer } from "./record.js";

type Tokens = DistributionsTask & { id: string };

/** Feeds the reference's tokens to each file in the embedded engine, and reads the whole vocabulary. */
export class ExactComparison implements Comparison {
  readonly #reference: QuantSubject;
  readonly #job: Job;
  #loaded: { subject: QuantSubject; reader: DistributionReader } | undefined;

  constructor(reference: QuantSubject, job: Job) {
    this.#reference = reference;
    this.#job = job;
  }

  async passagesOf(material: Material): Promise<Passage[]> {
    const reader = await this.#readerOf(this.#reference);
    const all =
      "text" in material ? await chunksOf(material.text, reader) : await tokensOf(material.answers, reader);
    return all.map(({ id, ...task }) => ({ id, predict: () => this.#predict(task) }));
  }

  async release(): Promise<void> {
    await this.#loaded?.reader.close();
    this.#loaded = undefined;
  }

  async #predict(task: DistributionsTask): Promise<Predictions> {
    const expected: NextTokens[] = [];
    for await (const next of this.#read(this.#reference, task)) expected.push(next);
    const targets = expected.map(({ tokens }) => tokens);
    return {
      bytes: expected.reduce((sum, { tokens, logprobs }) => sum + tokens.byteLength + logprobs.byteLength, 0),
      compare: async (subject) => {
        const score = { kl: [] as number[], same_top: 0 };
        for await (const next of this.#read(subject, { ...task, targets })) {
          const { likeliest, logprobs } = expected[score.kl.length] as NextTokens;
          score.kl.push(klDivergence(logprobs, next.logprobs));
          if (likeliest === next.likeliest) score.same_top += 1;
        }
        return score;
      },
    };
  }

  async *#read(subject: QuantSubject, task: DistributionsTask): AsyncIterable<NextTokens> {
    for await (const next of (await this.#readerOf(subject)).read(task)) {
      if (next.logprobs.length === 0 || !next.logprobs.every(Number.isFinite)) {
        throw new SetupError(
          `${subject.model.identity.name} gives probabilities that are not numbers.`,
          "The file is probably damaged: make or download it again.",
        );
      }
      yield next;
    }
  }

  async #readerOf(subject: QuantSubject): Promise<DistributionReader> {
    if (this.#loaded?.subject !== subject) {
      await this.release();
      const { weightsPath, threads } = subject.model;
      this.#loaded = { subject, reader: new DistributionReader(weightsPath ?? "", threads, this.#job) };
    }
    return this.#loaded.reader;
  }
}

/** A position before each token of the answer, and one after it, where the reference chose to stop. */
async function tokensOf(answers: readonly Answer[], reader: DistributionReader): Promise<Tokens[]> {
  const window = await reader.window();
  const all: Tokens[] = [];
  for (const { id, prompt, answer } of answers) {
    const [before = [], whole = []] = await reader.tokenize([prompt, prompt + answer]);
    // The prompt's last token can merge with the answer's first.
    const merged = before.findIndex((token, index) => token !== whole[index]);
    const from = Math.max(0, (merged < 0 ? before.length : merged) - 1);
    if (from >= window)
      throw new InputError(`The prompt of ${id} does not fit ${window} tokens.`, "Raise --context.");
    all.push({ id, tokens: whole.slice(0, window), from });
  }
  return all;
}

/** As llama-perplexity cuts a text: BOS replaces each chunk's first token, and the second half is scored. */
async function chunksOf(text: Text, reader: DistributionReader): Promise<Tokens[]> {
  const { path, content, context, chunks } = text;
  const window = await reader.window();
  if (window < context)
    throw new InputError(`The reference was trained on ${countOf(window, "token")}.`, "Lower --context.");
  const { tokens: own, bos } = await reader.plainTokens(content.replace(/\n$/, ""));
  const tokens = bos === null ? own : [bos, ...own];
  const count = Math.min(Math.floor(tokens.length / context), chunks ?? Number.POSITIVE_INFINITY);
  if (count === 0) {
    throw new InputError(
      `${path} has ${countOf(tokens.length, "token")}, fewer than one chunk of ${context}.`,
      "Give a longer text, or a smaller --context.",
    );
  }
  return Array.from({ length: count }, (_, index) => {
    // The chunk's last token is only ever predicted.
    const chunk = tokens.slice(index * context, (index + 1) * context - 1);
    const id = `chunk ${index + 1}`;
    return { id, tokens: bos === null ? chunk : chunk.with(0, bos), from: Math.floor(context / 2) };
  });
}
