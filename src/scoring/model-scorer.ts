import type { Job, LikelihoodSource } from "../models/likelihood/source.js";
import type { Message } from "../models/message.js";
import { type Model, ModelError } from "../models/model.js";
import { sum } from "../support/collections.js";
import { SetupError } from "../support/errors.js";
import type { Cache } from "./cache.js";
import { contextInForce } from "./context.js";
import { type Dispatch, Dispatcher, type Unit } from "./dispatcher.js";
import { generateUntil } from "./generate-until.js";
import { questionsOf } from "./questions.js";
import { withRetries } from "./retry.js";
import type {
  Generation,
  Likelihood,
  LikelihoodRequest,
  Outcome,
  Prompt,
  Rolling,
  Scorer,
  ScorerOptions,
  Scoring,
  Usage,
  Watch,
} from "./scorer.js";

const CERTAIN: Likelihood = { logprob: 0, exact: true, greedy: true, truncated: false, promptTokens: 0 };

export class ModelScorer implements Scorer {
  readonly scoring: Scoring;
  readonly #model: Model;
  readonly #source: LikelihoodSource | undefined;
  readonly #cache: Cache;
  readonly #options: ScorerOptions;
  readonly #dispatcher: Dispatcher;

  constructor(
    model: Model,
    scoring: Scoring,
    source: LikelihoodSource | undefined,
    cache: Cache,
    options: ScorerOptions,
  ) {
    this.scoring = scoring;
    this.#model = model;
    this.#source = source;
    this.#cache = cache;
    this.#options = options;
    this.#dispatcher = new Dispatcher(cache, options.settings);
  }

  async loglikelihood(
    pairs: readonly LikelihoodRequest[],
    watch: Watch<Likelihood> = {},
  ): Promise<Outcome<Likelihood>[]> {
    const source = this.#source;
    if (!source) throw this.#unavailable("Log-likelihoods need exact or bounded scoring");
    const { outcomes, deliver } = this.#collect(watch);
    const asked = [...pairs.entries()].filter(([, { continuation }]) => continuation !== "");
    for (const [index, { continuation }] of pairs.entries()) {
      if (continuation === "") deliver(index, { value: CERTAIN, cached: false });
    }
    const units = questionsOf(asked).map(({ context, continuations }): Unit<Likelihood[]> => {
      const texts = continuations.map(({ text }) => text);
      return {
        key: ["loglikelihood", source.name, context, texts],
        requests: sum(continuations.map(({ indexes }) => indexes.length)),
        compute: async (job) => (await source.score(context, texts, job)).map(finite),
        deliver: (outcome) => {
          for (const [place, { indexes }] of continuations.entries()) {
            const own =
              "error" in outcome ? outcome : { ...outcome, value: outcome.value[place] as Likelihood };
            for (const index of indexes) deliver(index, own);
          }
        },
      };
    });
    await this.#dispatcher.run(units, this.#onSource(source, watch));
    return outcomes;
  }

  async loglikelihoodRolling(
    texts: readonly string[],
    watch: Watch<Rolling> = {},
  ): Promise<Outcome<Rolling>[]> {
    const source = this.#source;
    const rolling = source?.rolling;
    if (!rolling) throw this.#unavailable("Perplexity needs exact scoring with the model's tokenizer");
    const { outcomes, deliver } = this.#collect(watch);
    const units = texts.map(
      (text, index): Unit<Rolling> => ({
        key: ["rolling", source.name, text],
        requests: 1,
        compute: async (job) => finite({ ...(await rolling(text, job)), truncated: false }),
        deliver: (outcome) => deliver(index, outcome),
      }),
    );
    await this.#dispatcher.run(units, this.#onSource(source, watch));
    return outcomes;
  }

  async generateUntil(
    prompts: readonly Prompt[],
    watch: Watch<Generation> = {},
  ): Promise<Outcome<Generation>[]> {
    const { outcomes, deliver } = this.#collect(watch);
    const units = prompts.map(({ input, settings: own }, index): Unit<Generation> => {
      const settings = { ...this.#options.settings, ...own };
      return {
        key: settings.temperature === 0 ? ["generate", settings, input] : undefined,
        requests: 1,
        compute: async (job) => {
          const generation = await generateUntil(this.#model, input, { ...job, settings });
          this.#dispatcher.usage.outputTokens += generation.outputTokens ?? 0;
          return generation;
        },
        deliver: (outcome) => deliver(index, outcome),
      };
    });
    const signal = watch.signal ?? this.#options.signal;
    const prepare = async ({ settings }: Job): Promise<void> => {
      await this.#source?.release?.();
      await this.#model.load(settings, { signal });
    };
    await this.#dispatcher.run(units, { signal, prepare, concurrency: this.#options.concurrency ?? 1 });
    return outcomes;
  }

  /** The context in force, in tokens; null where the server does not say. */
  async context(): Promise<number | null> {
    const { settings, signal, onProgress } = this.#options;
    const job = { settings, signal, spend: (): void => {} };
    const size = await contextInForce(this.#model, this.#source, this.#cache, job);
    if (size !== null && size < settings.context) {
      const text = `The context is ${size} tokens, not ${settings.context}: the server or the model fixes it.`;
      onProgress?.({ type: "warning", text });
    }
    return size;
  }

  async applyChatTemplate(messages: readonly Message[], addGenerationPrompt = true): Promise<string> {
    const prompt = await this.#render(messages);
    if (addGenerationPrompt) return prompt;
    const final = messages.at(-1)?.content ?? "";
    // Templates often trim a message.
    const written = [final, final.trim()].find((text) => text !== "" && prompt.includes(text));
    if (written) return prompt.slice(0, prompt.lastIndexOf(written) + written.length);
    throw new SetupError("The chat template leaves out the message to be continued.", "Score without it.");
  }

  usage(): Usage {
    return { ...this.#dispatcher.usage };
  }

  async close(): Promise<void> {
    await this.#source?.release?.();
  }

  async #render(input: readonly Message[]): Promise<string> {
    const { settings, signal } = this.#options;
    const render = (): Promise<string> => this.#model.renderChat({ input, settings, signal });
    if (this.#model.server.host === null) return render();
    // A server may have to load the model to answer, which a cached rerun must not make it do.
    const key = ["render", settings.think, input];
    const known = await this.#cache.get<string>(key);
    if (known !== undefined) return known;
    await this.#source?.release?.();
    const prompt = await withRetries(render, signal);
    await this.#cache.put(key, prompt);
    return prompt;
  }

  #onSource(source: LikelihoodSource, { signal = this.#options.signal }: { signal?: AbortSignal }): Dispatch {
    const concurrency = source.remote ? (this.#options.concurrency ?? 1) : 1;
    return { signal, concurrency, prepare: async (job) => source.prepare?.(job) };
  }

  #collect<T extends { truncated: boolean }>({
    onOutcome,
  }: Watch<T>): { outcomes: Outcome<T>[]; deliver(index: number, outcome: Outcome<T>): void } {
    const outcomes: Outcome<T>[] = [];
    const deliver = (index: number, outcome: Outcome<T>): void => {
      outcomes[index] = outcome;
      if ("value" in outcome && outcome.value.truncated) this.#dispatcher.usage.truncated += 1;
      onOutcome?.(index, outcome);
    };
    return { outcomes, deliver };
  }

  #unavailable(need: string): SetupError {
    const { method, reason } = this.scoring;
    const found = method === "exact" ? "this server shows no tokenizer." : `scoring is ${method}. ${reason}`;
    return new SetupError(
      `${need}, but ${found}`,
      "Score the model's GGUF file, or serve it with llama-server.",
    );
  }
}

function finite<T extends { logprob: number }>(reading: T): T {
  if (Number.isFinite(reading.logprob)) return reading;
  throw new ModelError(
    "rejected",
    `The model gave a log-likelihood of ${reading.logprob}.`,
    "Check its weights for damage.",
  );
}
