import { capabilitiesOf } from "../models/capabilities.js";
import type { LikelihoodSource } from "../models/likelihood/source.js";
import type { Model } from "../models/model.js";
import { assertSameWeights } from "../models/replaced-weights.js";
import { type Cache, NO_CACHE, openCache } from "./cache.js";
import { chooseScoring } from "./choose.js";
import { ModelScorer } from "./model-scorer.js";
import type { ScorerOptions } from "./scorer.js";

export async function openScorer(model: Model, options: ScorerOptions): Promise<ModelScorer> {
  const { settings, signal, method } = options;
  // Some servers say which weights they hold, and how they can be scored, only once these are loaded.
  if (model.identity.digest === null || !capabilitiesOf(model).setsContext)
    await model.load(settings, options);
  const sources = model.likelihoods();
  const cache = cacheFor(model, sources, options);
  try {
    const scoring = await chooseScoring(sources, method, cache, { settings, signal, spend: () => {} });
    const source = sources.find(({ name }) => name === scoring.source);
    return new ModelScorer(model, scoring, source, cache, options);
  } catch (error) {
    for (const source of sources) await source.release?.();
    throw error;
  }
}

function cacheFor(model: Model, sources: readonly LikelihoodSource[], options: ScorerOptions): Cache {
  const { digest, template_hash, additions_hash } = model.identity;
  if (options.cache === false) return NO_CACHE;
  if (digest === null) {
    options.onProgress?.({
      type: "warning",
      text: "Nothing is cached: the server does not say which weights it holds.",
    });
    return NO_CACHE;
  }
  const { kind, version } = model.server;
  const builds = sources.map(({ build }) => build);
  const { context } = options.settings;
  const cache = openCache({ digest, template_hash, additions_hash, kind, version, builds, context }, options);
  return {
    get: cache.get,
    put: async (request, result) => {
      await assertSameWeights(model);
      await cache.put(request, result);
    },
  };
}
