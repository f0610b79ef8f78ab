import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import {
  getLlama,
  InsufficientMemoryError,
  type Llama,
  type LlamaContextSequence,
  LlamaLogLevel,
  type LlamaModel,
  type Token,
} from "node-llama-cpp";
import { sum } from "../../../support/collections.js";
import { messageOf } from "../../../support/errors.js";
import { MEBIBYTE } from "../../../support/limits.js";
import { damagedRemedy } from "../../hub/damaged.js";
import { ModelError } from "../../model.js";
import { INSTALL_REMEDY } from "../install.js";
import type { EngineFacts, Setup } from "../protocol.js";

const CPU_QUOTA = "/sys/fs/cgroup/cpu.max";

let library: Promise<Llama> | undefined;
/** llama.cpp logs why a load failed, and the binding throws only that it did. */
const loggedErrors: string[] = [];

/** A loaded model and its one sequence. Every change to the prompt cache goes through here. */
export class Session {
  readonly setup: Setup;
  readonly sequence: LlamaContextSequence;
  readonly model: LlamaModel;
  /** The tokens that fit: what was asked for, up to what the model was trained on. */
  readonly window: number;

  private constructor(setup: Setup, sequence: LlamaContextSequence, window: number) {
    this.setup = setup;
    this.sequence = sequence;
    this.model = sequence.model;
    this.window = window;
  }

  static async open(setup: Setup): Promise<Session> {
    library ??= openLibrary();
    const llama = await library;
    const scoring = setup.purpose === "score";
    loggedErrors.length = 0;
    let model: LlamaModel | undefined;
    try {
      model = await llama.loadModel({
        modelPath: setup.path,
        gpuLayers: { fitContext: { contextSize: setup.context } },
        // Weights that are not numbers would otherwise be graded as a model that talks nonsense.
        checkTensors: true,
        // With flash attention, a score depends on what happened to be cached.
        defaultContextFlashAttention: scoring ? false : "auto",
        defaultContextSwaFullCache: scoring,
      });
      const window = Math.min(setup.context, model.trainContextSize || setup.context);
      const context = await model.createContext({
        // node-llama-cpp keeps the last cell free.
        contextSize: window + 1,
        threads: setup.threads ?? usableCores(llama.cpuMathCores),
        failedCreationRemedy: false,
      });
      return new Session(setup, context.getSequence({ contextShift: { strategy: refuseToShift } }), window);
    } catch (error) {
      await model?.dispose();
      throw loadFailure(setup, error, model !== undefined);
    }
  }

  facts(): EngineFacts {
    const { model, sequence } = this;
    const bytes = sum([model, sequence.context].map(({ memoryUsage }) => memoryUsage.ram + memoryUsage.vram));
    return {
      context: this.window,
      gpuShare: model.llama.gpu ? Math.min(1, model.gpuLayers / model.fileInsights.totalLayers) : 0,
      reportedMb: Math.round(bytes / MEBIBYTE),
    };
  }

  /** What stands for an empty prompt, as in lm-evaluation-harness. */
  get startToken(): Token {
    const token = this.model.tokens.bos ?? this.model.tokens.eos;
    if (token === null) throw new ModelError("rejected", "This model cannot continue an empty prompt.");
    return token;
  }

  /** As transformers does it: special tokens are read as such, and BOS is added if the model wants it. */
  tokenize(text: string): Token[] {
    const tokens = this.model.tokenize(text, true);
    const { bos, shouldPrependBosToken } = this.model.tokens;
    return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  }

  /** The tokens of a prompt that leaves room for at least one more. */
  promptTokens(text: string): Token[] {
    const tokens = this.tokenize(text);
    if (tokens.length === 0) return [this.startToken];
    if (tokens.length < this.window) return tokens;
    throw new ModelError(
      "context_overflow",
      `The prompt has ${tokens.length} tokens and does not fit the context of ${this.window}.`,
      this.window < this.model.trainContextSize
        ? "Raise it with --context."
        : "That is the most this model was trained for: shorten the prompt.",
    );
  }

  /** Keeps as much of the cache as agrees with `prefix`, and returns how many tokens that is. */
  async rewind(prefix: Token[]): Promise<number> {
    // A sliding-window cache has already dropped cells that an earlier position needs.
    const forgets = Boolean(this.model.fileInsights.swaSize) && !this.model.defaultContextSwaFullCache;
    // `false` forbids shifting cells into place: they were computed after other tokens.
    await this.sequence.adaptStateToTokens(forgets ? [] : prefix, false);
    return this.sequence.nextTokenIndex;
  }

  /** Cuts work at the batch size, so that it can be cancelled between batches. */
  *batches<T>(items: readonly T[], signal: AbortSignal): Iterable<T[]> {
    const { batchSize } = this.sequence.context;
    for (let start = 0; start < items.length; start += batchSize) {
      signal.throwIfAborted();
      yield items.slice(start, start + batchSize);
    }
  }
}

async function openLibrary(): Promise<Llama> {
  return getLlama({
    build: "never",
    skipDownload: true,
    progressLogs: false,
    maxThreads: 0,
    logLevel: LlamaLogLevel.error,
    logger: (_level, message) => loggedErrors.push(message.trim()),
  }).catch((error: unknown) => {
    throw new ModelError("rejected", `node-llama-cpp cannot start here: ${messageOf(error)}`, INSTALL_REMEDY);
  });
}

function refuseToShift(): never {
  throw new ModelError("context_overflow", "The input outgrew the context.", "Raise it with --context.");
}

function loadFailure({ path, context }: Setup, error: unknown, weightsLoaded: boolean): ModelError {
  const cause = (loggedErrors[0] ?? messageOf(error)).split("\n")[0]?.replace(/\.$/, "");
  const remedy =
    weightsLoaded || error instanceof InsufficientMemoryError
      ? `Use a smaller model, or a --context below ${context}.`
      : `The file is damaged, or newer than this engine. ${damagedRemedy(path)} Or serve it with llama-server.`;
  return new ModelError("rejected", `Cannot load ${path}: ${cause}.`, remedy);
}

/** llama.cpp runs a hundred times slower with more threads than cores, and Node 20 ignores a container's quota. */
function usableCores(physical: number): number {
  const [quota, period] = existsSync(CPU_QUOTA) ? readFileSync(CPU_QUOTA, "utf8").split(" ") : [];
  const share = Number(quota) / Number(period) || Infinity;
  return Math.max(1, Math.min(physical, availableParallelism(), Math.floor(share)));
}
