import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Config } from "../../config/config.js";
import { isEmbedded, type Target } from "../../models/connect.js";
import { shardsOf } from "../../models/embedded/weights-file.js";
import { offersOnHub } from "../../models/hub/offers.js";
import { modelsAmong } from "../../models/hub/weights.js";
import { takeInventory } from "../../models/inventory.js";
import { type Metadata, readMetadata } from "../../models/memory-estimate.js";
import type { OfferedModel } from "../../models/server.js";
import { sum } from "../../support/collections.js";
import { InputError } from "../../support/errors.js";
import { unreadable } from "../../support/files/text.js";
import type { Control } from "../../support/progress.js";

export interface Candidate {
  /** As `--model` takes it. */
  name: string;
  bytes: number | null;
  downloadBytes: number;
  /** Reads the head of its weights, without a download. A server's model has none until it is opened. */
  metadata?: () => Promise<Metadata | null>;
}

/** A server lists embedding and ranking models too, which answer no prompt. */
const NOT_FOR_CHAT = /embed|rerank|minilm|(^|\/)bge-/i;

/** No names mean the configured models, else all of the server's. */
export function namesOrDefault(given: readonly string[], config: Config): readonly string[] {
  return [given, Object.keys(config.models ?? {})].find(({ length }) => length > 0) ?? ["*"];
}

/** The models that the names stand for, smallest first. */
export async function findCandidates(
  names: readonly string[],
  targetOf: (model: string) => Target,
  control: Control,
): Promise<Candidate[]> {
  const inventories = new Map<string | undefined, Promise<OfferedModel[]>>();
  function offeredAt(target: Target): Promise<OfferedModel[]> {
    const models = inventories.get(target.host) ?? takeInventory(target, control).then((each) => each.models);
    inventories.set(target.host, models);
    return models;
  }

  async function expand(name: string): Promise<Candidate[]> {
    const target = targetOf(name);
    const { model = name } = target;
    if (target.alias === undefined && (await isFolder(name))) return inFolder(name);
    const found = model.startsWith("hf:")
      ? await offersOnHub(model, control)
      : isEmbedded(target)
        ? [await inFile(model)]
        : onServer(model, await offeredAt(target));
    if (target.alias === undefined) return found;
    if (found.length === 1 && !model.endsWith("*")) return found.map((each) => ({ ...each, name }));
    throw new InputError(
      `The entry "${name}" under models: is not one model.`,
      `Give ${model} to pick itself.`,
    );
  }

  const candidates = new Map<string, Candidate>();
  for (const name of names) for (const each of await expand(name)) candidates.set(each.name, each);
  return [...candidates.values()].sort(
    (a, b) => (a.bytes ?? Number.MAX_VALUE) - (b.bytes ?? Number.MAX_VALUE),
  );
}

function onServer(name: string, offered: OfferedModel[]): Candidate[] {
  const lower = name.toLowerCase();
  if (!name.endsWith("*")) {
    const listed = offered.find((each) => [lower, `${lower}:latest`].includes(each.name.toLowerCase()));
    return [{ name, bytes: listed?.bytes ?? null, downloadBytes: 0 }];
  }
  const found = offered.filter(
    (each) => each.name.toLowerCase().startsWith(lower.slice(0, -1)) && !NOT_FOR_CHAT.test(each.name),
  );
  if (found.length > 0) return found.map((each) => ({ ...each, downloadBytes: 0 }));
  throw new InputError(
    `The server has no chat model${name === "*" ? "" : ` that matches ${name}`}.`,
    offered.length > 0
      ? `It has ${offered.map((each) => each.name).join(", ")}.`
      : "Install some, or name GGUF files or hf:org/repo:*.",
  );
}

/** A bare word is a model's name, even where a folder has that name too. */
async function isFolder(name: string): Promise<boolean> {
  const stats = await stat(name).catch(() => undefined);
  if (!stats?.isDirectory()) return false;
  return /[/\\]|^\.+$/.test(name) || (await readdir(name)).some((file) => /\.gguf$/i.test(file));
}

async function inFolder(folder: string): Promise<Candidate[]> {
  const paths = await readdir(folder, { recursive: true }).catch((error: unknown) =>
    Promise.reject(unreadable(folder, error)),
  );
  const models = modelsAmong(paths.sort().map((path) => ({ path, size: 0 })));
  if (models.length === 0)
    throw new InputError(`${folder} holds no GGUF model.`, "Name a folder of .gguf files.");
  // A name without a slash could be taken for one on a server.
  const pathOf = (path: string): string => join(folder, path).replace(/^[^/\\]*$/, "./$&");
  return Promise.all(models.map(({ paths: [first] }) => inFile(pathOf(first))));
}

async function inFile(name: string): Promise<Candidate> {
  const sizeOf = (path: string): Promise<number> =>
    stat(path).then(
      ({ size }) => size,
      (error: unknown) => Promise.reject(unreadable(path, error)),
    );
  const sizes = await Promise.all(shardsOf(name).map(sizeOf));
  return {
    name,
    bytes: sum(sizes),
    downloadBytes: 0,
    metadata: () => readMetadata(name),
  };
}
