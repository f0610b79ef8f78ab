import { stat } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { z } from "zod";
import { localSocket } from "../../machine/local-host.js";
import { SwapgateError } from "../../support/errors.js";
import type { Control } from "../../support/progress.js";
import { weightsFacts } from "../embedded/weights-file.js";
import type { HttpClient } from "../http/client.js";
import type { ModelIdentity } from "../model.js";

const listSchema = z.object({ data: z.tuple([z.object({ meta: z.object({ size: z.number() }) })]) });
const adaptersSchema = z.array(z.object({ scale: z.number() }));

/** What a GGUF file holds beside its tensors, the vocabulary above all, stays under this. */
const LARGEST_HEADER_BYTES = 32 * 1024 * 1024;
const UNKNOWN = { digest: null, quantization: null };

/** llama-server gives only a path. That identifies the weights if the same file can be read from here. */
export async function identifyWeights(
  client: HttpClient,
  path: string,
  control: Control,
): Promise<Pick<ModelIdentity, "digest" | "quantization">> {
  const file = isAbsolute(path) && (await localSocket(client.host)) && (await stat(path).catch(() => null));
  if (!file) return UNKNOWN;
  try {
    // Inside a container, the same path can be another file.
    const { data } = await client.json("/v1/models", listSchema, { signal: control.signal });
    const header = file.size - data[0].meta.size;
    if (header < 0 || header > LARGEST_HEADER_BYTES) return UNKNOWN;
    const { sha256, quantization } = await weightsFacts(path, control);
    // Under a LoRA adapter the file is only part of the weights, and its digest would name another model.
    const adapters = await client.json("/lora-adapters", adaptersSchema, { signal: control.signal });
    return { digest: adapters.some(({ scale }) => scale !== 0) ? null : `sha256:${sha256}`, quantization };
  } catch (error) {
    if (error instanceof SwapgateError) return UNKNOWN;
    throw error;
  }
}
