import { sum } from "../support/collections.js";
import { MEBIBYTE } from "../support/limits.js";

/** The key-value pairs at the head of a GGUF file. */
export type Metadata = Record<string, unknown>;

export interface MemoryEstimate {
  likelyMb: number;
  /** What it takes even where everything turns out in its favour. */
  leastMb: number;
}

/** The engine's own process and its compute buffer, for a small batch. */
const OVERHEAD_MB = 150;
/** Mapped weights are resident only once they are read, and most rows of an embedding table never are. */
const LEAST_OF_WEIGHTS = 0.75;
/** A server may keep the cache in Q4_0, at 18 bytes for 32 values in place of 64. */
const LEAST_OF_CACHE = 18 / 64;
const F16_BYTES = 2;
/** Where a header has a sliding window and no pattern, this is the smallest cache known: Gemma 3's. */
const LAYERS_FOR_A_FULL_ONE = 6;
const MICRO_BATCH = 512;

/** Weights, attention cache and overhead. Without `metadata`, the cache is left out. */
export function estimateMemory(bytes: number, metadata: Metadata | null, context: number): MemoryEstimate {
  const [weightsMb, cacheMb] = [bytes / MEBIBYTE, metadata ? cacheBytes(metadata, context) / MEBIBYTE : 0];
  return {
    likelyMb: Math.round(weightsMb + cacheMb + OVERHEAD_MB),
    leastMb: Math.round(weightsMb * LEAST_OF_WEIGHTS + cacheMb * LEAST_OF_CACHE),
  };
}

/** Null where the header cannot be read, which only makes the estimate rougher. */
export async function readMetadata(
  source: string,
  fetch?: typeof globalThis.fetch,
): Promise<Metadata | null> {
  const { gguf } = await import("@huggingface/gguf");
  return gguf(source, fetch ? { fetch } : { allowLocalFile: true }).then(
    ({ metadata }) => ({ ...metadata }),
    () => null,
  );
}

function cacheBytes(metadata: Metadata, context: number): number {
  const field = (name: string): unknown => metadata[`${metadata["general.architecture"]}.${name}`];
  const number = (name: string, layer = 0): number => {
    const value = field(name);
    return Number(Array.isArray(value) ? value[layer] : value) || 0;
  };
  const cells = Math.min(context, number("context_length") || context);
  const window = number("attention.sliding_window");

  function valuesPerCell(layer: number): number {
    // DeepSeek's attention keeps one compressed key, and no values.
    if (number("attention.kv_lora_rank"))
      return number("attention.kv_lora_rank") + number("rope.dimension_count");
    const heads = number("attention.head_count", layer);
    const width = heads && number("embedding_length") / heads;
    const keptHeads =
      field("attention.head_count_kv") === undefined ? heads : number("attention.head_count_kv", layer);
    return (
      keptHeads * ((number("attention.key_length") || width) + (number("attention.value_length") || width))
    );
  }

  function cellsIn(layer: number): number {
    const isLastOf = (period: number): boolean => (layer + 1) % period === 0;
    // The other layers of a hybrid model keep a state that does not grow.
    if (!isLastOf(number("full_attention_interval") || 1)) return 0;
    const pattern = field("attention.sliding_window_pattern");
    const isLocal = Array.isArray(pattern)
      ? Boolean(pattern[layer])
      : !isLastOf(Number(pattern) || LAYERS_FOR_A_FULL_ONE);
    return window > 0 && isLocal ? Math.min(cells, window + MICRO_BATCH) : cells;
  }

  const layers = Math.min(number("block_count") - number("attention.shared_kv_layers"), 10_000);
  const values = Array.from({ length: layers }, (_, layer) => valuesPerCell(layer) * cellsIn(layer));
  return sum(values) * F16_BYTES;
}
