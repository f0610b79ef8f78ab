import { isAbsolute, join } from "node:path";
import { z } from "zod";
import { localSocket } from "../../machine/local-host.js";
import { folderOfServer } from "../../machine/memory/serving.js";
import { sha256 } from "../../support/hash.js";
import type { Control } from "../../support/progress.js";
import { weightsBytes, weightsFacts } from "../embedded/weights-file.js";
import type { HttpClient } from "../http/client.js";
import { type ModelIdentity, orNull, UNKNOWN_WEIGHTS } from "../model.js";

const metaSchema = z.object({ size: z.number(), n_vocab: z.int().default(0) });
const listSchema = z.object({
  data: z.array(z.object({ id: z.string().optional(), meta: metaSchema.nullish() })),
});
const adaptersSchema = z.array(z.object({ scale: z.number() }));

/** What a GGUF file holds beside its tensors, the vocabulary above all, stays under this. */
const LARGEST_HEADER_BYTES = 32 * 1024 * 1024;

type FileIdentity = Pick<ModelIdentity, keyof typeof UNKNOWN_WEIGHTS>;

export interface WeightsFile {
  /** As it can be opened from here. */
  path: string;
  /** Of all its shards. */
  bytes: number;
}

/** The file behind a path that a server on this machine gave, which is relative if it was typed so. */
export async function findWeights(
  host: string,
  given: string | undefined,
  pid: number | null = null,
): Promise<WeightsFile | null> {
  if (given === undefined || !(await localSocket(host))) return null;
  const folder = isAbsolute(given) ? "" : await folderOfServer(host, pid);
  if (folder === null) return null;
  const path = join(folder, given);
  return weightsBytes(path).then(
    (bytes) => ({ path, bytes }),
    () => null,
  );
}

export async function identifyFile(file: WeightsFile | null, control: Control): Promise<FileIdentity> {
  const facts = file && (await orNull(weightsFacts(file.path, control)));
  if (!facts) return UNKNOWN_WEIGHTS;
  const { quantization, template } = facts;
  return { digest: `sha256:${facts.sha256}`, quantization, template_hash: template && sha256(template) };
}

/** llama-server gives only a path. That identifies the weights if the same file can be read from here. */
export async function identifyLoaded(
  client: HttpClient,
  name: string,
  file: WeightsFile | null,
  control: Control,
): Promise<FileIdentity> {
  const { signal } = control;
  const meta = file && (await orNull(describeLoaded(client, name, signal)));
  if (!meta) return UNKNOWN_WEIGHTS;
  // Inside a container, the same path can be another file.
  const header = file.bytes - meta.size;
  if (header < 0 || header > LARGEST_HEADER_BYTES) return UNKNOWN_WEIGHTS;
  const identity = await identifyFile(file, control);
  // Under a LoRA adapter the file is only part of the weights, and its digest would name another model.
  const adapters = await orNull(client.json("/lora-adapters", adaptersSchema, { signal }));
  return adapters?.every(({ scale }) => scale === 0) ? identity : { ...identity, digest: null };
}

/** A router lists all its models, and a server with one lists it under a name of its own. */
export async function describeLoaded(
  client: HttpClient,
  name: string,
  signal: AbortSignal | undefined,
): Promise<z.infer<typeof metaSchema>> {
  const { data } = await client.json("/v1/models", listSchema, { signal });
  const meta = data.find(({ id }) => id === name || data.length === 1)?.meta;
  if (!meta) throw client.unexpected(JSON.stringify(data));
  return meta;
}
