import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import {
  buildGgufHeader,
  GGMLQuantizationType,
  type GGUFTypedMetadata,
  GGUFValueType,
} from "@huggingface/gguf";
import { draftOf, removeAbandonedDrafts } from "../../support/files/drafts.js";
import { BYTES_PER_VALUE, type TensorType } from "./weight-types.js";

const ALIGNMENT = 32;

export interface Tensor {
  name: string;
  /** Outermost dimension first, as in PyTorch. */
  shape: readonly number[];
  type: TensorType;
  bytes(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

/** A plain number is an unsigned integer. */
export type Metadata = Record<string, string | boolean | number | { float: number } | string[] | Int32Array>;

/** Streams the tensors into a GGUF file, which appears only once it is whole. */
export async function writeGguf(
  path: string,
  metadata: Metadata,
  tensors: readonly Tensor[],
  signal?: AbortSignal,
): Promise<void> {
  removeAbandonedDrafts(path);
  const partial = draftOf(path);
  async function* content(): AsyncIterable<Uint8Array> {
    yield await header(metadata, tensors);
    for (const tensor of tensors) {
      yield* tensor.bytes();
      yield new Uint8Array(paddedSize(tensor) - sizeOf(tensor));
    }
  }
  try {
    await pipeline(content, createWriteStream(partial), { signal });
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

async function header(metadata: Metadata, tensors: readonly Tensor[]): Promise<Uint8Array> {
  const entries = Object.entries(metadata).map(([key, value]) => [key, typed(value)]);
  const fields = {
    version: typed(3),
    tensor_count: { type: GGUFValueType.UINT64, value: BigInt(tensors.length) },
    ...Object.fromEntries(entries),
  } as GGUFTypedMetadata;
  const table = tensorTable(tensors);
  const built = await buildGgufHeader(new Blob([table]), fields, {
    littleEndian: true,
    tensorInfoByteRange: [0, table.length],
    alignment: ALIGNMENT,
  });
  return new Uint8Array(await built.arrayBuffer());
}

function typed(value: Metadata[string]): { type: GGUFValueType; subType?: GGUFValueType; value: unknown } {
  const { ARRAY, BOOL, FLOAT32, INT32, STRING, UINT32 } = GGUFValueType;
  if (typeof value === "string") return { type: STRING, value };
  if (typeof value === "boolean") return { type: BOOL, value };
  if (typeof value === "number") return { type: UINT32, value };
  if ("float" in value) return { type: FLOAT32, value: value.float };
  return { type: ARRAY, subType: Array.isArray(value) ? STRING : INT32, value: [...value] };
}

function tensorTable(tensors: readonly Tensor[]): Buffer {
  const u32 = (value: number): Uint8Array => new Uint8Array(Uint32Array.of(value).buffer);
  const u64 = (value: number): Uint8Array => new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);
  const parts = [];
  let offset = 0;
  for (const tensor of tensors) {
    const name = Buffer.from(tensor.name);
    parts.push(u64(name.length), name, u32(tensor.shape.length), ...tensor.shape.toReversed().map(u64));
    parts.push(u32(GGMLQuantizationType[tensor.type]), u64(offset));
    offset += paddedSize(tensor);
  }
  return Buffer.concat(parts);
}

function sizeOf({ shape, type }: Tensor): number {
  return shape.reduce((size, length) => size * length, BYTES_PER_VALUE[type]);
}

function paddedSize(tensor: Tensor): number {
  return Math.ceil(sizeOf(tensor) / ALIGNMENT) * ALIGNMENT;
}
