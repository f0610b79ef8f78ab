import { realpath, stat } from "node:fs/promises";
import { z } from "zod";
import { readCache } from "../../machine/files.js";
import { sum } from "../../support/collections.js";
import { codeOf, InputError, messageOf } from "../../support/errors.js";
import { unreadable } from "../../support/files/text.js";
import { writeCache } from "../../support/files/write.js";
import { sha256, sha256OfFile, sha256OfJson } from "../../support/hash.js";
import { cachePath } from "../../support/paths.js";
import type { Control } from "../../support/progress.js";
import { damagedRemedy } from "../hub/damaged.js";

const factsSchema = z.object({
  sha256: z.string(),
  quantization: z.string().nullable(),
  template: z.string().nullable(),
  bos: z.string(),
  eos: z.string(),
});
export type WeightsFacts = z.infer<typeof factsSchema>;

const SHARD = /-\d{5}-of-(\d{5})\.gguf$/;

/** Remembered by path, inode, size and modification time, because hashing a large model takes a minute. */
export async function weightsFacts(path: string, control: Control): Promise<WeightsFacts> {
  const shards = shardsOf(path);
  const stamps = await Promise.all(shards.map(stampOf));
  const memo = cachePath("weights", `${sha256OfJson(stamps)}.json`);
  const known = readCache(memo, factsSchema);
  if (known) return known;

  const header = await readHeader(path);
  control.onProgress?.({ type: "status", text: `Hashing ${path}` });
  const hashes = await Promise.all(shards.map((shard) => sha256OfFile(shard, control.signal)));
  const facts = { ...header, sha256: hashes.length > 1 ? sha256(hashes.join("")) : hashes.join("") };
  writeCache(memo, JSON.stringify(facts));
  return facts;
}

/** Returns a test of whether the file has been written to, or another put in its place, since this call. */
export async function watchWeights(path: string): Promise<() => Promise<boolean>> {
  const stamp = async (): Promise<string> => sha256OfJson(await Promise.all(shardsOf(path).map(stampOf)));
  const first = await stamp();
  return async () => (await stamp()) !== first;
}

export async function weightsBytes(path: string): Promise<number> {
  const shards = await Promise.all(shardsOf(path).map((shard) => stat(shard)));
  return sum(shards.map(({ size }) => size));
}

export function shardsOf(path: string): string[] {
  const total = SHARD.exec(path)?.[1];
  if (!total) return [path];
  return Array.from({ length: Number(total) }, (_, index) =>
    path.replace(SHARD, `-${String(index + 1).padStart(5, "0")}-of-${total}.gguf`),
  );
}

async function stampOf(path: string): Promise<unknown> {
  const stats = await stat(path).catch((error: unknown) => Promise.reject(unreadable(path, error)));
  if (!stats.isFile()) throw new InputError(`${path} is not a file.`, "Name a GGUF file.");
  return [await realpath(path), stats.size, stats.mtimeMs, stats.ino];
}

async function readHeader(path: string): Promise<Omit<WeightsFacts, "sha256">> {
  const { gguf, GGMLFileQuantizationType } = await import("@huggingface/gguf");
  try {
    const { metadata, tensorInfos, tensorDataOffset } = await gguf(path, { allowLocalFile: true });
    const { size } = await stat(path);
    if (tensorInfos.some(({ offset }) => tensorDataOffset + offset >= size))
      throw new Error("it is cut short");
    const fields: Record<string, unknown> = { ...metadata };
    if (typeof fields["general.architecture"] !== "string") throw new Error("it names no architecture");
    const tokens = fields["tokenizer.ggml.tokens"];
    const tokenText = (role: string): string =>
      Array.isArray(tokens) ? String(tokens[Number(fields[`tokenizer.ggml.${role}_token_id`])] ?? "") : "";
    const template = fields["tokenizer.chat_template"];
    return {
      quantization: GGMLFileQuantizationType[Number(fields["general.file_type"])] ?? null,
      template: typeof template === "string" && template ? template : null,
      bos: tokenText("bos"),
      eos: tokenText("eos"),
    };
  } catch (error) {
    if (codeOf(error) === "EACCES") throw unreadable(path, error);
    throw new InputError(
      `${path} is damaged or is not a GGUF model: ${messageOf(error).replace("not a valid gguf file: ", "")}.`,
      damagedRemedy(path),
    );
  }
}
