import { capabilitiesOf } from "../../models/capabilities.js";
import { readVocabulary } from "../../models/embedded/vocabulary.js";
import { weightsBytes } from "../../models/embedded/weights-file.js";
import type { Job, LikelihoodSource } from "../../models/likelihood/source.js";
import { type Model, ModelError } from "../../models/model.js";
import { DEFAULT_SETTINGS } from "../../models/settings.js";
import { unloadFully } from "../../models/unload.js";
import { rounded } from "../../stats/percentile.js";
import { InputError } from "../../support/errors.js";
import { MEBIBYTE } from "../../support/limits.js";
import { countOf } from "../../support/text.js";
import type { QuantSubject } from "./comparison.js";

export const SAME_VOCABULARY =
  "Probabilities can be compared only over one vocabulary: name quantizations of one model. To compare others, use swapgate compare.";

export function jobOf({ settings }: QuantSubject, signal?: AbortSignal): Job {
  return { settings: { ...DEFAULT_SETTINGS, ...settings }, signal, spend: () => {} };
}

/** Some servers say which weights they hold, and how they can be scored, only once these are loaded. */
export async function loadIfUnknown({ model, settings }: QuantSubject, signal?: AbortSignal): Promise<void> {
  if (model.identity.digest === null || !capabilitiesOf(model).setsContext)
    await model.load({ ...DEFAULT_SETTINGS, ...settings }, { signal });
}

/** Why the embedded engine cannot stand in for this model's backend; null if it can. */
export async function obstacleToExact(subject: QuantSubject, signal?: AbortSignal): Promise<string | null> {
  const source = engineSourceOf(subject.model);
  if (!source) return "its server shows only the likeliest tokens";
  try {
    return source.obstacle?.() ?? (await source.probe?.(jobOf(subject, signal))) ?? null;
  } catch (error) {
    if (!(error instanceof ModelError && error.fault === "rejected")) throw error;
    return error.message.replace(/\.$/, "");
  } finally {
    await source.release?.();
    await unloadFully(subject.model);
  }
}

export async function sizeOf({ model }: QuantSubject): Promise<number | null> {
  const path = readableWeights(model);
  return path === null ? null : rounded((await weightsBytes(path)) / MEBIBYTE);
}

/** Compares the tokens in the files. Returns the models for which one of the two files cannot be read. */
export async function assertSameTokens(
  reference: QuantSubject,
  others: readonly QuantSubject[],
): Promise<QuantSubject[]> {
  const referencePath = readableWeights(reference.model);
  if (referencePath === null) return [...others];
  const expected = await readVocabulary(referencePath);
  for (const { model } of others) {
    const path = readableWeights(model);
    const difference = path && differenceOf(await readVocabulary(path), expected);
    if (difference) {
      throw new InputError(
        `${model.identity.name} has another vocabulary than ${reference.model.identity.name}: ${difference}.`,
        SAME_VOCABULARY,
      );
    }
  }
  return others.filter(({ model }) => readableWeights(model) === null);
}

function differenceOf(tokens: readonly string[], expected: readonly string[]): string | undefined {
  if (tokens.length !== expected.length)
    return `${countOf(tokens.length, "token")} against ${countOf(expected.length, "token")}`;
  const id = tokens.findIndex((token, index) => token !== expected[index]);
  if (id < 0) return undefined;
  return `token ${id} is ${JSON.stringify(tokens[id])} against ${JSON.stringify(expected[id])}`;
}

function engineSourceOf(model: Model): LikelihoodSource | undefined {
  return model.likelihoods().find(({ method, remote }) => method === "exact" && !remote);
}

/** A server that the engine does not stand in for has a digest only if its file was found here. */
function readableWeights(model: Model): string | null {
  const source = engineSourceOf(model);
  const isReadable = source ? source.obstacle?.() === undefined : model.identity.digest !== null;
  return isReadable ? model.weightsPath : null;
}
