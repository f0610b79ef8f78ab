import type { Job } from "../likelihood/source.js";
import { Engine } from "./engine.js";
import { threadCount } from "./install.js";
import type { DistributionsTask, NextTokens, Order, Tasks } from "./protocol.js";

/** Reads next-token distributions from a GGUF file. It is loaded on the first call, and until `close`. */
export class DistributionReader {
  readonly #engine = new Engine();
  readonly #setup: Order["setup"];
  readonly #signal: AbortSignal | undefined;

  constructor(path: string, threads: number | undefined, { settings, signal }: Job) {
    this.#setup = { path, threads: threadCount(threads), context: settings.context, purpose: "score" };
    this.#signal = signal;
  }

  /** The most tokens that one reading can have. */
  async window(): Promise<number> {
    return (await this.#ask("limits", null)).window;
  }

  /** As for a prompt: special tokens are read as such, and BOS is added if the model wants it. */
  tokenize(texts: readonly string[]): Promise<number[][]> {
    return this.#ask("tokenize", texts);
  }

  plainTokens(text: string): Promise<Tasks["plainTokens"]["output"]> {
    return this.#ask("plainTokens", text);
  }

  async *read(input: DistributionsTask): AsyncIterable<NextTokens> {
    const order = { name: "distributions", setup: this.#setup, input } as const;
    for await (const batch of this.#engine.stream(order, this.#signal)) yield* batch;
  }

  close(): Promise<void> {
    return this.#engine.stop();
  }

  #ask<Name extends keyof Tasks>(name: Name, input: Tasks[Name]["input"]): Promise<Tasks[Name]["output"]> {
    return this.#engine.ask({ name, setup: this.#setup, input }, this.#signal);
  }
}
