import { Unconvertible } from "./unconvertible.js";
import { BYTES_PER_VALUE, Q8_BLOCK, type TensorType } from "./weight-types.js";

const LARGEST_BYTE = 127;
const LARGEST_HALF = 65504;
const SMALLEST_NORMAL_HALF = 2 ** -14;

export const SOURCE_WIDTHS = { F32: 4, F16: 2, BF16: 2 } as const;
export type SourceType = keyof typeof SOURCE_WIDTHS;

export function toSingles(bytes: ArrayBuffer, type: SourceType): Float32Array {
  if (type === "F32") return new Float32Array(bytes);
  const source = new Uint16Array(bytes);
  const singles = new Float32Array(source.length);
  const bits = new Uint32Array(singles.buffer);
  for (let i = 0; i < source.length; i++) {
    if (type === "BF16") bits[i] = (source[i] ?? 0) << 16;
    else singles[i] = halfToNumber(source[i] ?? 0);
  }
  return singles;
}

const ENCODERS: Record<TensorType, (singles: Float32Array) => ArrayBufferView> = {
  F32: (singles) => singles,
  F16: toHalves,
  BF16: toBrainFloats,
  Q8_0: toScaledBytes,
};

/** The bytes that stand for the values in a GGUF file. */
export function encode(singles: Float32Array, type: TensorType): Uint8Array {
  return new Uint8Array(ENCODERS[type](singles).buffer);
}

/** IEEE half precision, rounded to the nearest and ties to even. */
export function toHalves(singles: Float32Array): Uint16Array {
  const halves = new Uint16Array(singles.length);
  const words = new Uint32Array(singles.buffer, singles.byteOffset, singles.length);
  for (let i = 0; i < singles.length; i++) {
    const size = Math.abs(singles[i] ?? 0);
    const word = words[i] ?? 0;
    if (!(size <= LARGEST_HALF)) throw new Unconvertible(`the weight ${singles[i]} does not fit in 16 bits`);
    halves[i] = ((word >>> 16) & 0x8000) | (size < SMALLEST_NORMAL_HALF ? subnormal(size) : normal(word));
  }
  return halves;
}

/** The upper half of each value, rounded to the nearest and ties to even. */
function toBrainFloats(singles: Float32Array): Uint16Array {
  const words = new Uint32Array(singles.buffer, singles.byteOffset, singles.length);
  const halves = new Uint16Array(singles.length);
  for (let i = 0; i < singles.length; i++) {
    const word = words[i] ?? 0;
    if (!Number.isFinite(singles[i])) throw new Unconvertible(`one of its weights is ${singles[i]}`);
    halves[i] = (word + 0x7fff + ((word >>> 16) & 1)) >>> 16;
  }
  return halves;
}

/** Rounds in float32 at each step, and ties away from zero, to give the bytes that llama-quantize gives. */
function toScaledBytes(singles: Float32Array): DataView {
  const blocks = new DataView(new ArrayBuffer(singles.length * BYTES_PER_VALUE.Q8_0));
  const scales = new Float32Array(singles.length / Q8_BLOCK);
  for (let i = 0; i < singles.length; i++) {
    const block = Math.floor(i / Q8_BLOCK);
    scales[block] = Math.max(scales[block] ?? 0, Math.abs(singles[i] ?? 0) / LARGEST_BYTE);
  }
  for (const [block, half] of toHalves(scales).entries()) {
    const start = block * (2 + Q8_BLOCK);
    const inverse = Math.fround(1 / (scales[block] || Infinity));
    blocks.setUint16(start, half, true);
    for (let i = 0; i < Q8_BLOCK; i++) {
      const scaled = Math.fround((singles[block * Q8_BLOCK + i] ?? 0) * inverse);
      blocks.setInt8(start + 2 + i, Math.sign(scaled) * Math.round(Math.abs(scaled)));
    }
  }
  return blocks;
}

function normal(word: number): number {
  const rebased = (word & 0x7fffffff) - ((127 - 15) << 23);
  return (rebased + 0xfff + ((rebased >>> 13) & 1)) >>> 13;
}

function subnormal(size: number): number {
  // Doubles this large have no fraction, so the addition itself rounds ties to even.
  return size * 2 ** 24 + 2 ** 52 - 2 ** 52;
}

function halfToNumber(half: number): number {
  const exponent = (half >>> 10) & 0x1f;
  const fraction = half & 0x3ff;
  if (exponent === 0x1f) return Number.NaN;
  const steps = exponent === 0 ? fraction : (0x400 + fraction) * (1 << (exponent - 1));
  return (half & 0x8000 ? -steps : steps) / 0x1000000;
}
