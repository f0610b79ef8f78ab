import { z } from "zod";
import { isObject, type JsonObject } from "../../support/json.js";
import type { Metadata } from "./gguf-writer.js";
import { Unconvertible } from "./unconvertible.js";

const TOKEN_TYPES = { normal: 1, control: 3, userDefined: 4, unused: 5 };

const byteLevel = z.object({
  type: z.literal("ByteLevel"),
  add_prefix_space: z.literal(false),
  use_regex: z.literal(true).optional(),
});
const singleDigits = z.object({ type: z.literal("Digits"), individual_digits: z.literal(true) });

/** llama.cpp has its splitting rules built in, and a file can only name one. */
const splitting = z.union([
  byteLevel.transform(() => "gpt-2"),
  z.object({ pretokenizers: z.tuple([singleDigits, byteLevel]) }).transform(() => "smollm"),
]);

const addsNoTokens = z.union([
  z.object({ type: z.literal("ByteLevel") }),
  z.object({ single: z.tuple([z.object({ Sequence: z.object({}) })]) }),
]);

export const tokenizerSchema = z.object({
  normalizer: z.null(),
  pre_tokenizer: splitting,
  post_processor: addsNoTokens.nullable(),
  added_tokens: z.array(
    z.object({
      id: z.int().min(0),
      content: z.string(),
      special: z.boolean(),
      lstrip: z.literal(false),
      rstrip: z.literal(false),
      single_word: z.literal(false),
    }),
  ),
  model: z.object({
    type: z.literal("BPE"),
    byte_fallback: z.literal(false).optional(),
    ignore_merges: z.literal(false).optional(),
    // `z.record` would drop a token that is spelt `__proto__`.
    vocab: z
      .custom<JsonObject>(isObject)
      .transform(Object.entries)
      .pipe(z.array(z.tuple([z.string(), z.int().min(0)]))),
    merges: z.array(z.union([z.string(), z.array(z.string()).transform((pair) => pair.join(" "))])),
  }),
});

const namedToken = z.union([z.string(), z.object({ content: z.string() }).transform((t) => t.content)]);

export const tokenizerConfigSchema = z.object({
  add_bos_token: z.literal(false).nullish(),
  add_eos_token: z.literal(false).nullish(),
  add_prefix_space: z.literal(false).nullish(),
  bos_token: namedToken.nullish(),
  eos_token: namedToken,
  chat_template: z.string().nullish(),
});

export function tokenizerMetadata(
  tokenizer: z.infer<typeof tokenizerSchema>,
  config: z.infer<typeof tokenizerConfigSchema>,
  vocabularySize: number,
): Metadata {
  // The embedding table is often padded beyond the last real token.
  const tokens = Array.from({ length: vocabularySize }, (_, id) => `[PAD${id}]`);
  const types = new Int32Array(vocabularySize).fill(TOKEN_TYPES.unused);

  function define(id: number, text: string, type: number): void {
    if (id >= vocabularySize) throw new Unconvertible("its tokenizer has more tokens than its weights");
    tokens[id] = text;
    types[id] = type;
  }

  function idOf(text: string): number {
    if (!tokens.includes(text)) throw new Unconvertible(`its vocabulary lacks the token ${text}`);
    return tokens.indexOf(text);
  }

  for (const [text, id] of tokenizer.model.vocab) define(id, text, TOKEN_TYPES.normal);
  for (const { id, content, special } of tokenizer.added_tokens) {
    define(id, content, special ? TOKEN_TYPES.control : TOKEN_TYPES.userDefined);
  }
  return {
    "tokenizer.ggml.model": "gpt2",
    "tokenizer.ggml.pre": tokenizer.pre_tokenizer,
    "tokenizer.ggml.tokens": tokens,
    "tokenizer.ggml.token_type": types,
    "tokenizer.ggml.merges": tokenizer.model.merges,
    "tokenizer.ggml.bos_token_id": idOf(config.bos_token ?? config.eos_token),
    "tokenizer.ggml.eos_token_id": idOf(config.eos_token),
    "tokenizer.ggml.add_bos_token": false,
    ...(config.chat_template ? { "tokenizer.chat_template": config.chat_template } : {}),
  };
}
