import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { parseGGUFQuantLabel, parseGgufShardFilename } from "@huggingface/gguf";
import { groupBy, sum } from "../../support/collections.js";
import { InputError } from "../../support/errors.js";
import type { Control } from "../../support/progress.js";
import { WEIGHT_TYPES, type WeightType } from "../convert/weight-types.js";
import { openSnapshot, type Snapshot } from "./snapshot.js";

/** Q4_K_M is what Ollama and llama.cpp take from a repository when no quantization is named. */
const PREFERRED = ["Q4_K_M", "Q4_0", "Q8_0", "F16", "BF16"];
/** Companions of a model, which cannot answer by themselves. */
const HELPER = /mmproj|imatrix|(^|[^a-z\d])(mtp|eagle3|dflash|dspark)-/i;
/** Repositories also put these words into the names of whole models, though never at the start. */
const SURELY_HELPER = /mmproj|^(imatrix|(mtp|eagle3|dflash|dspark)-)|imatrix\.gguf$/i;

/** One model among a repository's GGUF files. */
export interface HubModel {
  /** What names it after `hf:org/repo:`: its quantization, or its path where that is not unique. */
  label: string;
  /** Its shards in order, or its one file. */
  paths: [string, ...string[]];
  bytes: number;
}

/** The parts of `org/repo[:quant]`, with or without `hf:` before it. */
export function readReference(reference: string): { name: string; quant: string | undefined } {
  const [name = "", ...rest] = reference.replace(/^hf:/, "").split(":");
  return { name, quant: rest.join(":") || undefined };
}

/** The local GGUF file for a reference, downloaded or converted on first use. */
export async function hubWeights(reference: string, control: Control): Promise<string> {
  const { name, quant } = readReference(reference);
  const snapshot = await openSnapshot({ type: "model", name }, control);
  const models = modelsAmong(snapshot.files);
  if (models.length === 0) {
    const type = conversionType(name, quant);
    const path = convertedPath(name, snapshot, type);
    if (existsSync(path)) return path;
    const { convert } = await import("../convert/convert.js");
    await convert(name, snapshot, { path, type }, control);
    return path;
  }
  const [first, ...others] = choose(name, models, quant).paths;
  for (const shard of others) await snapshot.download(shard);
  return snapshot.download(first);
}

/** The models that these files make up, in a repository or a folder. */
export function modelsAmong(files: readonly { path: string; size: number }[]): HubModel[] {
  const ggufs = files.filter(({ path }) => path.endsWith(".gguf") && !SURELY_HELPER.test(basename(path)));
  const plain = ggufs.filter(({ path }) => !HELPER.test(basename(path)));
  const shards = groupBy(
    plain.length > 0 ? plain : ggufs,
    ({ path }) => parseGgufShardFilename(path)?.prefix ?? path,
  );
  const models = [...shards.values()].map((members): Omit<HubModel, "label"> => {
    const [first = "", ...others] = members.map(({ path }) => path).sort();
    return { paths: [first, ...others], bytes: sum(members.map(({ size }) => size)) };
  });
  return models.map((model) => {
    const isUnique = models.filter((other) => isOf(quantOf(model), other)).length === 1;
    return { label: isUnique ? quantOf(model) : model.paths[0], ...model };
  });
}

function quantOf({ paths: [path] }: Pick<HubModel, "paths">): string {
  return parseGGUFQuantLabel(basename(path)) ?? path;
}

function isOf(quant: string, model: Pick<HubModel, "paths">): boolean {
  return model.paths[0] === quant || quantOf(model).toUpperCase() === quant.toUpperCase();
}

export function choose(name: string, models: readonly HubModel[], quant: string | undefined): HubModel {
  const named = (wanted: string): HubModel[] => models.filter((model) => isOf(wanted, model));
  const found = quant ? named(quant) : (PREFERRED.map(named).find((some) => some.length > 0) ?? models);
  if (found.length === 1 && found[0]) return found[0];
  throw new InputError(
    found.length === 0 ? `${name} has no ${quant} file.` : `${name} has several models.`,
    `Write hf:${name}: followed by one of ${models.map(({ label }) => label).join(", ")}.`,
  );
}

/** What a repository without GGUF files is converted to. */
export function conversionType(name: string, quant: string | undefined): WeightType {
  const type = quant ? WEIGHT_TYPES.find((known) => known === quant.toUpperCase()) : WEIGHT_TYPES[0];
  if (type) return type;
  throw new InputError(
    `${name} has no GGUF files, and swapgate converts only to ${WEIGHT_TYPES.join(", ")}.`,
    `Leave out ":${quant}", or name a repository of GGUF files.`,
  );
}

export function convertedPath(name: string, { derived }: Snapshot, type: WeightType): string {
  return join(derived, `${basename(name)}-${type}.gguf`);
}
