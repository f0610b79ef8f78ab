import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { sum } from "../../support/collections.js";
import { isObject, parseJson } from "../../support/json.js";
import type { Control } from "../../support/progress.js";
import { BYTES_PER_VALUE, WEIGHTS_FILE, type WeightType } from "../convert/weight-types.js";
import { type Metadata, readMetadata } from "../memory-estimate.js";
import { askHub } from "./client.js";
import { openSnapshot, type Snapshot } from "./snapshot.js";
import {
  choose,
  conversionType,
  convertedPath,
  type HubModel,
  modelsAmong,
  readReference,
} from "./weights.js";

const CONFIG = "config.json";

/** A model on the hub, as far as it is known before a download. */
export interface HubOffer {
  name: string;
  bytes: number;
  downloadBytes: number;
  metadata: () => Promise<Metadata | null>;
}

/** What `hf:org/repo`, `hf:org/repo:quant` or `hf:org/repo:*` stands for. */
export async function offersOnHub(reference: string, control: Control): Promise<HubOffer[]> {
  const { name, quant } = readReference(reference);
  const repo = { type: "model", name } as const;
  const snapshot = await openSnapshot(repo, control);
  const models = modelsAmong(snapshot.files);
  if (models.length === 0) {
    const type = conversionType(name, quant === "*" ? undefined : quant);
    return [await toConvert(quant === "*" ? `hf:${name}` : reference, name, snapshot, type)];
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

async function toConvert(
  reference: string,
  name: string,
  snapshot: Snapshot,
  type: WeightType,
): Promise<HubOffer> {
  const weights = snapshot.files.filter(({ path }) => WEIGHTS_FILE.test(path));
  const paths = weights.map(({ path }) => path);
  const converted = convertedPath(name, snapshot, type);
  const values = sum(weights.map(({ size }) => size)) / (await publishedBytesPerValue(snapshot));
  return {
    name: reference,
    bytes: Math.ceil(values * BYTES_PER_VALUE[type]),
    downloadBytes: existsSync(converted) ? 0 : missingBytes(snapshot, paths),
    metadata: () => readMetadata(converted),
  };
}

async function publishedBytesPerValue(snapshot: Snapshot): Promise<number> {
  const text = snapshot.paths.includes(CONFIG) ? await readFile(await snapshot.download(CONFIG), "utf8") : "";
  const config = parseJson(text);
  return isObject(config) && (config.dtype ?? config.torch_dtype) === "float32" ? 4 : 2;
}

function missingBytes(snapshot: Snapshot, paths: readonly string[]): number {
  const missing = snapshot.files.filter(({ path }) => paths.includes(path) && !snapshot.cached(path));
  return sum(missing.map(({ size }) => size));
}
