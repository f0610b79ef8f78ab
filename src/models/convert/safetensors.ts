import { open, stat } from "node:fs/promises";
import { basename } from "node:path";
import { z } from "zod";
import { isObject, parseJson } from "../../support/json.js";
import { LIMITS } from "../../support/limits.js";
import { SOURCE_WIDTHS, toSingles } from "./floats.js";
import { supported, Unconvertible } from "./unconvertible.js";

export interface StoredTensor {
  name: string;
  shape: number[];
  /** `count` values from the `first`, in row-major order. */
  read(first: number, count: number): Promise<Float32Array>;
}

const LENGTH_BYTES = 8;
const headerSchema = z.record(
  z.string(),
  z.object({
    dtype: z.enum(["F32", "F16", "BF16"]),
    shape: z.array(z.int().positive()),
    data_offsets: z.tuple([z.int().min(0), z.int()]),
  }),
);

export async function listTensors(path: string): Promise<StoredTensor[]> {
  const damaged = new Unconvertible(`${basename(path)} is damaged`);
  const { size } = await stat(path);
  const length = Number(new DataView(await readBytes(path, 0, LENGTH_BYTES)).getBigUint64(0, true));
  if (length > Math.min(size, LIMITS.fileBytes)) throw damaged;
  const header = parseJson(Buffer.from(await readBytes(path, LENGTH_BYTES, length)).toString());
  if (!isObject(header)) throw damaged;
  const { __metadata__, ...entries } = header;

  return Object.entries(supported(headerSchema, entries, basename(path))).map(([name, entry]) => {
    const { dtype, shape, data_offsets } = entry;
    const width = SOURCE_WIDTHS[dtype];
    const start = LENGTH_BYTES + length + data_offsets[0];
    const bytes = data_offsets[1] - data_offsets[0];
    if (start + bytes > size || bytes !== shape.reduce((a, b) => a * b, width)) throw damaged;
    return {
      name,
      shape,
      read: async (first, count) =>
        toSingles(await readBytes(path, start + first * width, count * width), dtype),
    };
  });
}

async function readBytes(path: string, position: number, length: number): Promise<ArrayBuffer> {
  const file = await open(path);
  try {
    const bytes = new Uint8Array(length);
    await file.read(bytes, 0, length, position);
    return bytes.buffer;
  } finally {
    await file.close();
  }
}
