import { z } from "zod";
import { encode } from "./floats.js";
import type { Metadata, Tensor } from "./gguf-writer.js";
import type { StoredTensor } from "./safetensors.js";
import { Unconvertible } from "./unconvertible.js";
import { Q8_BLOCK, type TensorType, type WeightType } from "./weight-types.js";

const VALUES_PER_BLOCK = 1 << 18;
const size = z.uint32().positive();

/** Defaults are those of transformers' LlamaConfig. */
export const configSchema = z.object({
  architectures: z.tuple([z.literal("LlamaForCausalLM")]),
  hidden_act: z.literal("silu").optional(),
  attention_bias: z.literal(false).optional(),
  mlp_bias: z.literal(false).optional(),
  quantization_config: z.null().optional(),
  auto_map: z.null().optional(),
  rope_scaling: z.null().optional(),
  rope_parameters: z.strictObject({ rope_type: z.literal("default"), rope_theta: z.number() }).nullish(),
  rope_theta: z.number().default(10_000),
  rms_norm_eps: z.number().default(1e-6),
  tie_word_embeddings: z.boolean().default(false),
  max_position_embeddings: size,
  vocab_size: size.max(1_000_000),
  hidden_size: size,
  intermediate_size: size,
  num_hidden_layers: size.max(512),
  num_attention_heads: size,
  num_key_value_heads: size.nullish(),
  head_dim: size.nullish(),
});
export type Config = z.infer<typeof configSchema>;

interface Slot {
  source: string;
  name: string;
  shape: number[];
  rotary?: boolean;
}

export function llamaMetadata(config: Config): Metadata {
  return {
    "general.architecture": "llama",
    "llama.block_count": config.num_hidden_layers,
    "llama.context_length": config.max_position_embeddings,
    "llama.embedding_length": config.hidden_size,
    "llama.feed_forward_length": config.intermediate_size,
    "llama.vocab_size": config.vocab_size,
    "llama.attention.head_count": config.num_attention_heads,
    "llama.attention.head_count_kv": keyHeads(config),
    "llama.attention.key_length": headSize(config),
    "llama.attention.value_length": headSize(config),
    "llama.attention.layer_norm_rms_epsilon": { float: config.rms_norm_eps },
    "llama.rope.dimension_count": headSize(config),
    "llama.rope.freq_base": { float: config.rope_parameters?.rope_theta ?? config.rope_theta },
  };
}

/** Every stored tensor must have its place and every place its tensor. */
export function llamaTensors(config: Config, stored: readonly StoredTensor[], wanted: WeightType): Tensor[] {
  if (headSize(config) % 2 !== 0) throw new Unconvertible("the size of its attention heads is not even");
  const unplaced = new Map(stored.map((tensor) => [tensor.name, tensor]));
  const tensors = slots(config).map((slot): Tensor => {
    const source = unplaced.get(`${slot.source}.weight`);
    if (String(source?.shape) !== String(slot.shape) || !source) {
      throw new Unconvertible(`the tensor ${slot.source} is missing or has the wrong shape`);
    }
    unplaced.delete(source.name);
    const type = typeOf(slot, wanted);
    const bytes = (): AsyncIterable<Uint8Array> => blocks(source, type, slot.rotary ? headSize(config) : 0);
    return { name: `${slot.name}.weight`, shape: slot.shape, type, bytes };
  });
  // Older checkpoints store the rotary frequencies, which follow from the configuration.
  const extra = [...unplaced.keys()].find((name) => !name.endsWith("rotary_emb.inv_freq"));
  if (extra) throw new Unconvertible(`the tensor ${extra} has no place in a Llama model`);
  return tensors;
}

/** Norms keep every digit, and a row that does not divide into blocks cannot be quantized. */
function typeOf({ shape: [, columns] }: Slot, wanted: WeightType): TensorType {
  if (columns === undefined) return "F32";
  return wanted === "Q8_0" && columns % Q8_BLOCK !== 0 ? "F16" : wanted;
}

function slots(config: Config): Slot[] {
  const { hidden_size: width, intermediate_size: inner, vocab_size: vocabulary } = config;
  const queries = config.num_attention_heads * headSize(config);
  const keys = keyHeads(config) * headSize(config);
  const layer: Slot[] = [
    { source: "input_layernorm", name: "attn_norm", shape: [width] },
    { source: "self_attn.q_proj", name: "attn_q", shape: [queries, width], rotary: true },
    { source: "self_attn.k_proj", name: "attn_k", shape: [keys, width], rotary: true },
    { source: "self_attn.v_proj", name: "attn_v", shape: [keys, width] },
    { source: "self_attn.o_proj", name: "attn_output", shape: [width, queries] },
    { source: "post_attention_layernorm", name: "ffn_norm", shape: [width] },
    { source: "mlp.gate_proj", name: "ffn_gate", shape: [inner, width] },
    { source: "mlp.up_proj", name: "ffn_up", shape: [inner, width] },
    { source: "mlp.down_proj", name: "ffn_down", shape: [width, inner] },
  ];
  const layers = Array.from({ length: config.num_hidden_layers }, (_, n) =>
    layer.map((slot) => ({
      ...slot,
      source: `model.layers.${n}.${slot.source}`,
      name: `blk.${n}.${slot.name}`,
    })),
  );
  return [
    { source: "model.embed_tokens", name: "token_embd", shape: [vocabulary, width] },
    ...layers.flat(),
    { source: "model.norm", name: "output_norm", shape: [width] },
    ...(config.tie_word_embeddings
      ? []
      : [{ source: "lm_head", name: "output", shape: [vocabulary, width] }]),
  ];
}

/** A block at a time, so that memory does not grow with the model. A rotary block is one head. */
async function* blocks(source: StoredTensor, type: TensorType, headRows: number): AsyncIterable<Uint8Array> {
  const total = source.shape.reduce((a, b) => a * b);
  const step = headRows * (source.shape[1] ?? 0) || VALUES_PER_BLOCK;
  for (let first = 0; first < total; first += step) {
    const read = await source.read(first, Math.min(step, total - first));
    const values = headRows > 0 ? interleaveHalves(read, headRows) : read;
    yield encode(values, type);
  }
}

/** transformers rotates row i of a head with row i + rows/2; llama.cpp rotates neighbours. */
function interleaveHalves(head: Float32Array, rows: number): Float32Array {
  const width = head.length / rows;
  const interleaved = new Float32Array(head.length);
  for (let row = 0; row < rows; row++) {
    const from = (row >> 1) + (row % 2) * (rows / 2);
    interleaved.set(head.subarray(from * width, (from + 1) * width), row * width);
  }
  return interleaved;
}

function headSize(config: Config): number {
  return config.head_dim ?? config.hidden_size / config.num_attention_heads;
}

function keyHeads(config: Config): number {
  return config.num_key_value_heads ?? config.num_attention_heads;
}
