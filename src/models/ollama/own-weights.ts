import { accessSync, constants } from "node:fs";
import { sum } from "../../support/collections.js";
import { SwapgateError } from "../../support/errors.js";
import { Engine } from "../embedded/engine.js";
import { requireEngine, threadCount } from "../embedded/install.js";
import { ENGINE_BUILD, EngineScorer } from "../embedded/likelihood.js";
import { overTokens } from "../likelihood/over-tokens.js";
import type { ListTop } from "../likelihood/over-top-list.js";
import type { Job, LikelihoodSource, TopList } from "../likelihood/source.js";
import { type Model, ModelError } from "../model.js";
import type { OllamaFacts } from "./api.js";

/** Prose, code, digits and other scripts, so that a difference of tokenizer shows as well. */
export const PROBES = [
  "The capital of France is",
  "Question: Which gas do plants take in?\nA. Oxygen\nB. Carbon dioxide\nC. Helium\nD. Neon\nAnswer:",
  "def area(radius):\n    return 3.14159 *",
  "She didn't open the door at 10:45, because the",
  "Café, naïve, Zürich, 東京. The last of these is a",
  "A man is standing in a kitchen. He picks up a knife and",
];

/** Twice the noise between two llama.cpp builds on quantized weights; benchmarks/ollama-probe.mjs measures it. */
const TOLERANCE = 0.1;

/** Scores the file that Ollama holds in the embedded engine. Only one of the two has it loaded at a time. */
export function ownWeightsSource(model: Model, listTop: ListTop, facts: OllamaFacts): LikelihoodSource {
  const engine = new Engine();
  const scorer = new EngineScorer(engine, model.weightsPath ?? "", threadCount(facts.threads));

  async function prepare(job: Job): Promise<void> {
    if (!(await model.unload())) {
      throw new ModelError(
        "busy",
        "Ollama keeps the model loaded, and exact scoring would hold a second copy.",
        "Stop its other clients, or use --scoring bounded.",
      );
    }
    await scorer.load(job);
  }

  async function probe(job: Job): Promise<string | undefined> {
    const theirs = await listAll(listTop, job);
    if (theirs.some(({ tokens }) => tokens.length === 0))
      return "this Ollama shows no log-probabilities to check its weights against";
    const refusal = await prepare(job).catch(onlyOllamaReads);
    if (refusal) return refusal;
    const ours = await listAll((prompt) => scorer.top(prompt, job), job);
    if (theirs.some(({ promptTokens }, index) => promptTokens !== ours[index]?.promptTokens)) {
      return "Ollama and the embedded engine split text into different tokens";
    }
    const gap = disagreement(theirs, ours);
    if (gap <= TOLERANCE) return undefined;
    return `the embedded engine disagrees with Ollama about these weights (by ${gap.toFixed(2)}, where ${TOLERANCE} is allowed)`;
  }

  return {
    ...overTokens(scorer),
    method: "exact",
    name: "the embedded engine, on Ollama's own weights",
    build: ENGINE_BUILD,
    remote: false,
    obstacle: () => obstacleTo(model.weightsPath, facts),
    probe,
    prepare,
    release: () => engine.stop(),
  };
}

/** The share of probability that the lists place differently (total variation), averaged over prompts. */
export function disagreement(theirs: readonly TopList[], ours: readonly TopList[]): number {
  const gaps = theirs.map(({ tokens }, index) => {
    const other = ours[index]?.tokens ?? [];
    const differences = tokens.map(({ text, logprob }) => {
      const match = other.find((token) => token.text === text) ?? {
        logprob: Math.min(logprob, other.at(-1)?.logprob ?? -Infinity),
      };
      // End tokens and parts of characters have no text to be matched by.
      return /^$|\uFFFD/.test(text) ? 0 : Math.abs(Math.exp(logprob) - Math.exp(match.logprob));
    });
    return sum(differences) / 2 / sum(tokens.map(({ logprob }) => Math.exp(logprob)));
  });
  return sum(gaps) / gaps.length;
}

/**
 * The file is not damaged, since Ollama has just answered from it. Ollama converts some of its own files as it
 * loads them, gpt-oss among them.
 */
function onlyOllamaReads(error: unknown): string {
  if (!(error instanceof ModelError && error.remedy?.includes("damaged"))) throw error;
  return "only Ollama reads this file (for exact scores, name a standard GGUF of the model, as in --model hf:ORG/REPO-GGUF)";
}

function obstacleTo(path: string | null, { isLocal, details }: OllamaFacts): string | undefined {
  if (!isLocal) return "Ollama is on another machine";
  if (path === null) return "Ollama does not hold this model as a GGUF file";
  if (/^ADAPTER /m.test(details.modelfile)) return "Ollama applies an adapter to these weights";
  try {
    requireEngine();
    accessSync(path, constants.R_OK);
    return undefined;
  } catch (error) {
    return error instanceof SwapgateError
      ? "node-llama-cpp is not installed"
      : `Ollama's weights cannot be read at ${path}`;
  }
}

async function listAll(listTop: ListTop, job: Job): Promise<TopList[]> {
  const lists = [];
  for (const prompt of PROBES) lists.push(await listTop(prompt, job));
  return lists;
}
