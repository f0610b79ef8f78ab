import { existsSync } from "node:fs";
import type { Control } from "../../support/progress.js";
import { BYTES_PER_VALUE, type WeightType } from "../convert/weight-types.js";
import { type Metadata, readMetadata } from "../memory-estimate.js";
import { askHub } from "./client.js";
import { openSnapshot, type Snapshot } from "./snapshot.js";
import { choose, conversionType, convertedPath, type HubModel, modelsAmong } from "./weights.js";

/** A model on the hub, as far as it is known before a download. */
export interface HubOffer {
  name: string;
  bytes: number;
  downloadBytes: number;
  metadata: () => Promise<Metadata | null>;
}

/** What `hf:org/repo`, `hf:org/repo:quant` or `hf:org/repo:*` stands for. */
export async function offersOnHub(reference: string, control: Control): Promise<HubOffer[]> {
  const [, name = "", ...rest] = reference.split(":");
  const quant = rest.join(":") || undefined;
  const repo = { type: "model", name } as const;
  const snapshot = await openSnapshot(repo, control);
  const models = modelsAmong(snapshot.files);
  if (models.length === 0) {
    const type = conversionType(name, quant === "*" ? undefined : quant);
    return [toConvert(quant === "*" ? `hf:${name}` : reference, name, snapshot, type)];
  }

  const offerOf = (label: string, { paths, bytes }: HubModel): HubOffer => ({
    name: label,
    bytes,
    downloadBytes: missingBytes(snapshot, paths),
    metadata: () => {
      const cached = snapshot.cached(paths[0]);
      if (cached) return readMetadata(cached);
      return readMetadata(snapshot.url(paths[0]), (url, init = {}) =>
        askHub(repo, String(url), init, control),
      );
    },
  });
  if (quant !== "*") return [offerOf(reference, choose(name, models, quant))];
  return models.map((model) => offerOf(`hf:${name}:${model.label}`, model));
}

/** Published weights have 16 bits as a rule. */
function toConvert(reference: string, name: string, snapshot: Snapshot, type: WeightType): HubOffer {
  const weights = snapshot.files.filter(({ path }) => /^model[^/]*\.safetensors$/.test(path));
  const converted = convertedPath(name, snapshot, type);
  const values = weights.reduce((sum, { size }) => sum + size, 0) / BYTES_PER_VALUE.F16;
  return {
    name: reference,
    bytes: Math.ceil(values * BYTES_PER_VALUE[type]),
    downloadBytes: existsSync(converted)
      ? 0
      : missingBytes(
          snapshot,
          weights.map(({ path }) => path),
        ),
    metadata: () => readMetadata(converted),
  };
}

function missingBytes(snapshot: Snapshot, paths: readonly string[]): number {
  const missing = snapshot.files.filter(({ path }) => paths.includes(path) && !snapshot.cached(path));
  return missing.reduce((sum, { size }) => sum + size, 0);
}
