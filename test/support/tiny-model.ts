import { toHalves } from "../../src/models/convert/floats.js";
import { writeGguf } from "../../src/models/convert/gguf-writer.js";
import { seededIndices } from "../../src/stats/random.js";

const WIDTH = 64;
const HEAD = 32;
const LAYERS = 2;
const CONVOLVED_TOKENS = 3;
const END = "<|end|>";

const printable = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
const BYTES = Array.from({ length: 256 }, (_, byte) => byte);
const UNPRINTABLE = BYTES.filter((byte) => !printable(byte));
const letterOf = (byte) => String.fromCharCode(printable(byte) ? byte : 256 + UNPRINTABLE.indexOf(byte));

/** A byte-level vocabulary in which each byte of text is one token, whose id is the byte. */
const BYTE_TOKENS = [...BYTES.map(letterOf), END];

export function randomValues(seed) {
  const below = seededIndices(seed);
  return (count, size) => Float32Array.from({ length: count }, () => (below(2001) / 1000 - 1) * size);
}

/**
 * Random weights. With `window`, a Gemma 3 whose layers attend to that many tokens only.
 * With `hybrid`, an LFM2 whose first layer is recurrent.
 */
export function writeTinyModel(
  path,
  { seed = 1, window, hybrid, metadata, change = (_name, values) => values } = {},
) {
  const random = randomValues(seed);
  const fill = (name, count) => change(name, name.endsWith("norm") ? ones(count) : random(count, 0.3));
  return write(path, { tokens: BYTE_TOKENS, window, hybrid, metadata, fill });
}

/** A model that answers any prompt with these pieces, one token each, and then ends. */
export function writeScriptedModel(path, pieces, template) {
  const script = pieces.map((piece) => [...Buffer.from(piece)].map(letterOf).join(""));
  const tokens = [...new Set([...BYTE_TOKENS, ...script])];
  const ids = [...script, END].map((token) => tokens.indexOf(token));
  // With empty layers a token's embedding alone decides the next: step n of the script is axis n.
  const fill = (name, count) => {
    const values = name.endsWith("norm") ? ones(count) : new Float32Array(count);
    if (name === "token_embd") for (const id of tokens.keys()) values[id * WIDTH + ids.indexOf(id) + 1] = 1;
    if (name === "output") for (const [step, id] of ids.entries()) values[id * WIDTH + step] = 4;
    return values;
  };
  return write(path, { tokens, fill, metadata: template && { "tokenizer.chat_template": template } });
}

async function write(path, { tokens, window, hybrid, metadata, fill }) {
  const kind = (window && "gemma3") || (hybrid && "lfm2") || "llama";
  const norms = window ? ["post_attention_norm", "post_ffw_norm"] : [];
  const layer = [
    ...["attn_norm", "ffn_norm", ...norms].map((name) => [name, [WIDTH]]),
    ...(window || hybrid ? ["attn_q_norm", "attn_k_norm"] : []).map((name) => [name, [HEAD]]),
    ...["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"].map((name) => [
      name,
      [WIDTH, WIDTH],
    ]),
  ];
  const recurrentLayer = [
    ...layer.filter(([name]) => /^(ffn_|attn_norm)/.test(name)),
    ["shortconv.conv", [WIDTH, CONVOLVED_TOKENS]],
    ["shortconv.in_proj", [3 * WIDTH, WIDTH]],
    ["shortconv.out_proj", [WIDTH, WIDTH]],
  ];
  const shapes = [
    ["token_embd", [tokens.length, WIDTH]],
    ["output", [tokens.length, WIDTH]],
    [hybrid ? "token_embd_norm" : "output_norm", [WIDTH]],
    ...Array.from({ length: LAYERS }, (_, n) =>
      (hybrid && n === 0 ? recurrentLayer : layer).map(([name, shape]) => [`blk.${n}.${name}`, shape]),
    ).flat(),
  ];
  const tensors = shapes.map(([name, shape]) => ({
    name: `${name}.weight`,
    shape,
    type: "F32",
    bytes: () => [
      new Uint8Array(
        fill(
          name,
          shape.reduce((a, b) => a * b),
        ).buffer,
      ),
    ],
  }));
  const fields = {
    "general.architecture": kind,
    "general.file_type": 0,
    [`${kind}.block_count`]: LAYERS,
    [`${kind}.context_length`]: 32768,
    [`${kind}.embedding_length`]: WIDTH,
    [`${kind}.feed_forward_length`]: WIDTH,
    [`${kind}.attention.head_count`]: WIDTH / HEAD,
    [`${kind}.attention.head_count_kv`]: WIDTH / HEAD,
    [`${kind}.attention.layer_norm_rms_epsilon`]: { float: 1e-5 },
    ...(window && { "gemma3.attention.sliding_window": window }),
    ...(hybrid && {
      "lfm2.attention.head_count_kv": Int32Array.of(0, WIDTH / HEAD),
      "lfm2.shortconv.l_cache": CONVOLVED_TOKENS,
    }),
    "tokenizer.ggml.model": "gpt2",
    "tokenizer.ggml.pre": "gpt-2",
    "tokenizer.ggml.tokens": tokens,
    "tokenizer.ggml.token_type": Int32Array.from(tokens, (token) => (token === END ? 3 : 1)),
    "tokenizer.ggml.merges": ["ÿ þ"],
    "tokenizer.ggml.bos_token_id": 256,
    "tokenizer.ggml.eos_token_id": 256,
    "tokenizer.ggml.add_bos_token": false,
  };
  await writeGguf(path, { ...fields, ...metadata }, tensors);
  return path;
}

const ones = (count) => new Float32Array(count).fill(1);

/** The files of a Llama repository with random weights: grouped-query attention, in two shards. */
export function tinyRepository({ config, tokenizer, tensors: changeTensors = (all) => all } = {}) {
  const random = randomValues(7);
  const layer = (n) => ({
    [`model.layers.${n}.input_layernorm`]: [WIDTH],
    [`model.layers.${n}.post_attention_layernorm`]: [WIDTH],
    [`model.layers.${n}.self_attn.q_proj`]: [WIDTH, WIDTH],
    [`model.layers.${n}.self_attn.k_proj`]: [HEAD, WIDTH],
    [`model.layers.${n}.self_attn.v_proj`]: [HEAD, WIDTH],
    [`model.layers.${n}.self_attn.o_proj`]: [WIDTH, WIDTH],
    [`model.layers.${n}.mlp.gate_proj`]: [96, WIDTH],
    [`model.layers.${n}.mlp.up_proj`]: [96, WIDTH],
    [`model.layers.${n}.mlp.down_proj`]: [WIDTH, 96],
  });
  const shapes = {
    "model.embed_tokens": [260, WIDTH],
    ...layer(0),
    ...layer(1),
    "model.norm": [WIDTH],
    lm_head: [260, WIDTH],
  };
  const tensors = changeTensors(
    Object.entries(shapes).map(([name, shape]) => ({
      name: `${name}.weight`,
      shape,
      values: random(
        shape.reduce((a, b) => a * b),
        shape.length === 1 ? 1 : 0.3,
      ),
    })),
  );
  const shards = {
    "model-00001-of-00002.safetensors": tensors.slice(0, 9),
    "model-00002-of-00002.safetensors": tensors.slice(9),
  };
  const placed = Object.entries(shards).flatMap(([file, held]) => held.map(({ name }) => [name, file]));
  const json = {
    "config.json": {
      architectures: ["LlamaForCausalLM"],
      model_type: "llama",
      vocab_size: 260,
      hidden_size: WIDTH,
      intermediate_size: 96,
      num_hidden_layers: LAYERS,
      num_attention_heads: 2,
      num_key_value_heads: 1,
      max_position_embeddings: 512,
      ...config,
    },
    "model.safetensors.index.json": { metadata: {}, weight_map: Object.fromEntries(placed) },
    "tokenizer_config.json": { eos_token: END, tokenizer_class: "PreTrainedTokenizerFast" },
    "tokenizer.json": {
      normalizer: null,
      pre_tokenizer: { type: "ByteLevel", add_prefix_space: false, trim_offsets: true, use_regex: true },
      post_processor: null,
      added_tokens: [
        {
          id: 257,
          content: END,
          special: true,
          lstrip: false,
          rstrip: false,
          single_word: false,
          normalized: false,
        },
      ],
      model: {
        type: "BPE",
        vocab: Object.fromEntries([...BYTES.map(letterOf), "th"].map((token, id) => [token, id])),
        merges: [["t", "h"]],
      },
      ...tokenizer,
    },
  };
  return {
    ...Object.fromEntries(Object.entries(json).map(([name, value]) => [name, JSON.stringify(value)])),
    ...Object.fromEntries(
      Object.entries(shards).map(([name, held], n) => [name, safetensors(held, n ? "F16" : "F32")]),
    ),
  };
}

function safetensors(tensors, dtype) {
  const header = { __metadata__: { format: "pt" } };
  const data = [];
  let end = 0;
  for (const { name, shape, values } of tensors) {
    const bytes = Buffer.from((dtype === "F16" ? toHalves(values) : values).buffer);
    header[name] = { dtype, shape, data_offsets: [end, end + bytes.length] };
    end += bytes.length;
    data.push(bytes);
  }
  const text = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer), text, ...data]);
}
