import type { LlamaModel, Token } from "node-llama-cpp";
import { byteLevelBytes } from "../../likelihood/vocabulary.js";

/**
 * The bytes that a token stands for. `detokenize` will not do: it loses halves of characters, and for
 * Llama 3 and others it tidies spaces before punctuation, which turns `find . -name` into `find. -name`.
 */
export function tokenBytes(model: LlamaModel, token: Token): Uint8Array {
  const vocabulary = model.fileInfo.metadata.tokenizer.ggml;
  const text = vocabulary.tokens[token] ?? "";
  const { byte, normal, control, userDefined } = model.getTokenAttributes(token);
  if (byte) return Uint8Array.of(Number(text.slice(1, -1)));
  if (control || userDefined) return Buffer.from(text);
  if (normal && vocabulary.model === "gpt2") return byteLevelBytes(text);
  // Without a token before it, SentencePiece drops the leading space.
  return Buffer.from(model.detokenize([token], false, [token]));
}
