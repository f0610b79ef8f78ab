import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { parseGGUFQuantLabel, parseGgufShardFilename } from "@huggingface/gguf";
import { InputError } from "../../support/errors.js";
import type { Control } from "../../support/progress.js";
import { openSnapshot, type Snapshot } from "./snapshot.js";

/** Q4_K_M is what Ollama and llama.cpp take from a repository when no quantization is named. */
const PREFERRED = ["Q4_K_M", "Q4_0", "Q8_0", "F16", "BF16"];
/** Companions of a model, which cannot answer by themselves. */
const NOT_A_MODEL = /mmproj|imatrix/i;

/** The local GGUF file for `org/repo[:quant]`, downloaded or converted on first use. */
export async function hubWeights(reference: string, control: Control): Promise<string> {
  const [name = "", ...rest] = reference.split(":");
  const quant = rest.join(":") || undefined;
  const snapshot = await openSnapshot({ type: "model", name }, control);
  const models = snapshot.paths.filter(isModel);
  if (models.length === 0) return converted(name, quant, snapshot, control);

  const chosen = choose(name, models, quant);
  const prefix = parseGgufShardFilename(chosen)?.prefix;
  const shards = prefix
    ? snapshot.paths.filter((path) => parseGgufShardFilename(path)?.prefix === prefix)
    : [];
  for (const shard of shards) await snapshot.download(shard);
  return snapshot.download(chosen);
}

function isModel(path: string): boolean {
  const isFirstShard = Number(parseGgufShardFilename(path)?.shard ?? 1) === 1;
  return path.endsWith(".gguf") && isFirstShard && !NOT_A_MODEL.test(basename(path));
}

function choose(name: string, models: readonly string[], quant: string | undefined): string {
  const labelOf = (path: string): string => parseGGUFQuantLabel(basename(path)) ?? path;
  const named = (wanted: string): string[] =>
    models.filter((path) => path === wanted || labelOf(path).toUpperCase() === wanted.toUpperCase());
  const found = quant ? named(quant) : (PREFERRED.map(named).find((paths) => paths.length > 0) ?? models);
  if (found.length === 1 && found[0]) return found[0];
  const choices = models.map((path) => (named(labelOf(path)).length === 1 ? labelOf(path) : path));
  throw new InputError(
    found.length === 0 ? `${name} has no ${quant} file.` : `${name} has several models.`,
    `Write hf:${name}: followed by one of ${choices.join(", ")}.`,
  );
}

async function converted(
  name: string,
  quant: string | undefined,
  snapshot: Snapshot,
  control: Control,
): Promise<string> {
  if (quant && quant.toUpperCase() !== "F16") {
    throw new InputError(
      `${name} has no GGUF files, and swapgate converts only to F16.`,
      `Leave out ":${quant}", or name a repository of GGUF files.`,
    );
  }
  const target = join(snapshot.derived, `${basename(name)}-F16.gguf`);
  if (existsSync(target)) return target;
  const { convert } = await import("../convert/convert.js");
  await convert(name, snapshot, target, control);
  return target;
}
