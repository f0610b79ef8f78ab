import { readFileSync } from "node:fs";
import { GGMLFileQuantizationType } from "@huggingface/gguf";
import { InputError, messageOf, SetupError, SwapgateError } from "../../support/errors.js";
import type { Control } from "../../support/progress.js";
import type { Snapshot } from "../hub/snapshot.js";
import { type Metadata, type Tensor, writeGguf } from "./gguf-writer.js";
import { type Config, configSchema, llamaMetadata, llamaTensors } from "./llama.js";
import { listTensors } from "./safetensors.js";
import { tokenizerConfigSchema, tokenizerMetadata, tokenizerSchema } from "./tokenizer.js";
import { readSupported, Unconvertible } from "./unconvertible.js";
import { WEIGHTS_FILE, type WeightType } from "./weight-types.js";

type Source = Pick<Snapshot, "paths" | "download">;

const TEMPLATE = "chat_template.jinja";

/** Writes a GGUF of a Llama safetensors repository. The same source always gives the same bytes. */
export async function convert(
  name: string,
  source: Source,
  target: { path: string; type: WeightType },
  control: Control,
): Promise<void> {
  const weights = source.paths.filter((path) => WEIGHTS_FILE.test(path));
  try {
    if (weights.length === 0) throw new Unconvertible("it has no safetensors");
    // The small files come first, so that a refusal does not cost the download of the weights.
    const config = readSupported(configSchema, await required(source, "config.json"));
    const metadata = await describe(name, source, config, target.type);
    const stored = [];
    for (const path of weights) stored.push(...(await listTensors(await source.download(path))));
    const tensors = withProgress(llamaTensors(config, stored, target.type), control);
    await writeGguf(target.path, metadata, tensors, control.signal);
  } catch (error) {
    control.signal?.throwIfAborted();
    if (error instanceof SwapgateError) throw error;
    if (error instanceof Unconvertible) {
      throw new InputError(
        `${name} has no GGUF file, and swapgate cannot convert it because ${error.message}.`,
        "Name a repository of GGUF files, or convert it with llama.cpp and pass the file.",
      );
    }
    throw new SetupError(`Cannot convert ${name}: ${messageOf(error)}.`, "Check the space under HF_HOME.");
  }
}

async function describe(name: string, source: Source, config: Config, type: WeightType): Promise<Metadata> {
  const tokenizer = readSupported(tokenizerSchema, await required(source, "tokenizer.json"));
  const settings = readSupported(tokenizerConfigSchema, await required(source, "tokenizer_config.json"));
  if (source.paths.includes(TEMPLATE)) {
    settings.chat_template = readFileSync(await source.download(TEMPLATE), "utf8");
  }
  return {
    ...llamaMetadata(config),
    "general.name": name,
    "general.file_type": GGMLFileQuantizationType[type],
    ...tokenizerMetadata(tokenizer, settings, config.vocab_size),
  };
}

function required(source: Source, path: string): Promise<string> {
  if (!source.paths.includes(path)) throw new Unconvertible(`it has no ${path}`);
  return source.download(path);
}

function withProgress(tensors: readonly Tensor[], { onProgress }: Control): Tensor[] {
  return tensors.map((tensor, index) => ({
    ...tensor,
    async *bytes(): AsyncIterable<Uint8Array> {
      yield* tensor.bytes();
      onProgress?.({ type: "advance", label: "Converting to GGUF", done: index + 1, total: tensors.length });
    },
  }));
}
