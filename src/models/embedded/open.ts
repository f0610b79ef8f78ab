import { resolve } from "node:path";
import { sha256 } from "../../support/hash.js";
import { withRoundedNumbers } from "../../support/json.js";
import type { Control } from "../../support/progress.js";
import type { Model } from "../model.js";
import type { Settings } from "../settings.js";
import { ChatTemplate } from "./chat-template.js";
import { Engine } from "./engine.js";
import { ENGINE_VERSION, requireEngine, threadCount } from "./install.js";
import { EngineScorer, engineLikelihoods } from "./likelihood.js";
import type { EngineFacts, Setup } from "./protocol.js";
import { watchWeights, weightsFacts } from "./weights-file.js";

/** `name` is a GGUF file or `hf:org/repo[:quant]`, which is downloaded here if it is not cached. */
export async function openEmbedded(name: string, options: { threads?: number } & Control): Promise<Model> {
  requireEngine();
  const threads = threadCount(options.threads);
  const path = await locate(name, options);
  const hasChanged = await watchWeights(path);
  const facts = await weightsFacts(path, options);
  const template = new ChatTemplate(facts);
  const engine = new Engine();
  const setupFor = ({ context }: Settings): Setup => ({ path, threads, context, purpose: "generate" });
  let loaded: EngineFacts | undefined;

  return {
    identity: {
      name,
      served: name,
      digest: `sha256:${facts.sha256}`,
      quantization: facts.quantization,
      template_hash: facts.template && sha256(facts.template),
    },
    server: { kind: "embedded", version: `node-llama-cpp ${ENGINE_VERSION}`, host: null },
    weightsPath: path,
    threads,
    coldCache: "switch",
    stopsAnswerOnly: true,

    load: async (settings, control) => {
      loaded = await engine.ask({ name: "load", setup: setupFor(settings), input: null }, control?.signal);
      return {
        context: loaded.context,
        canThink: template.canThink,
        hasChatTemplate: facts.template !== null,
      };
    },
    stream: async function* (request) {
      const { settings, format, cold = false, signal } = request;
      const input = { ...template.prepare(request), settings, format: withRoundedNumbers(format), cold };
      yield* engine.stream({ name: "generate", setup: setupFor(settings), input }, signal);
    },
    renderChat: async (request) => template.prepare(request).prompt,
    likelihoods: () => engineLikelihoods(new EngineScorer(engine, path, threads)),
    placement: async () => {
      const held = engine.pid === null ? undefined : loaded;
      return { gpuShare: held?.gpuShare ?? null, reportedMb: held?.reportedMb ?? null, pid: engine.pid };
    },
    unload: () => engine.stop().then(() => true),
    isReplaced: hasChanged,
    close: () => engine.stop(),
  };
}

async function locate(name: string, control: Control): Promise<string> {
  if (!name.startsWith("hf:")) return resolve(name);
  const { hubWeights } = await import("../hub/weights.js");
  return hubWeights(name, control);
}
