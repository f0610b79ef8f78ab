import { overTokens, type TokenLimits, type TokenModel } from "../likelihood/over-tokens.js";
import { overTopList } from "../likelihood/over-top-list.js";
import { type Job, type LikelihoodSource, TOP_LIST_SIZE, type TopList } from "../likelihood/source.js";
import type { Engine } from "./engine.js";
import { ENGINE_VERSION } from "./install.js";
import type { RankedScore, Tasks } from "./protocol.js";

export const ENGINE_BUILD = `node-llama-cpp ${ENGINE_VERSION} ${process.platform}-${process.arch}`;

export function engineLikelihoods(scorer: EngineScorer): LikelihoodSource[] {
  const shared = { build: ENGINE_BUILD, remote: false, prepare: (job: Job) => scorer.load(job) };
  const { method, score, top } = overTopList((prompt, job) => scorer.top(prompt, job));
  return [
    { ...shared, ...overTokens(scorer), method: "exact", name: "the embedded engine" },
    { ...shared, method, score, top, name: `the embedded engine's top ${TOP_LIST_SIZE} tokens` },
  ];
}

/** The scoring tasks of the child, for one file of weights. */
export class EngineScorer implements TokenModel {
  readonly #engine: Engine;
  readonly #weights: { path: string; threads: number | undefined };

  constructor(engine: Engine, path: string, threads: number | undefined) {
    this.#engine = engine;
    this.#weights = { path, threads };
  }

  async load(job: Job): Promise<void> {
    await this.#ask("load", null, job);
  }

  limits(job: Job): Promise<TokenLimits> {
    return this.#ask("limits", null, job);
  }

  tokenize(texts: readonly string[], job: Job): Promise<number[][]> {
    return this.#ask("tokenize", texts, job);
  }

  async score(context: number[], continuations: number[][], job: Job): Promise<RankedScore[][]> {
    const { result, evaluated } = await this.#ask("score", { context, continuations }, job);
    job.spend(evaluated);
    return result;
  }

  async top(prompt: string, job: Job): Promise<TopList> {
    const { result, evaluated } = await this.#ask("top", prompt, job);
    job.spend(evaluated);
    return result;
  }

  #ask<Name extends keyof Tasks>(
    name: Name,
    input: Tasks[Name]["input"],
    { settings, signal }: Job,
  ): Promise<Tasks[Name]["output"]> {
    const setup = { ...this.#weights, context: settings.context, purpose: "score" } as const;
    return this.#engine.ask({ name, setup, input }, signal);
  }
}
