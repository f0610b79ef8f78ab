import { InputError, messageOf } from "../../support/errors.js";
import { damagedRemedy } from "../hub/damaged.js";

/** The text of every token of a GGUF file, by id. Only its header is read. */
export async function readVocabulary(path: string): Promise<string[]> {
  const { gguf } = await import("@huggingface/gguf");
  const { metadata } = await gguf(path, { allowLocalFile: true }).catch((error: unknown) => {
    throw new InputError(`Cannot read the vocabulary of ${path}: ${messageOf(error)}.`, damagedRemedy(path));
  });
  const fields: Record<string, unknown> = { ...metadata };
  const tokens = fields["tokenizer.ggml.tokens"];
  return Array.isArray(tokens) ? tokens.map(String) : [];
}
